/* Makes headless Weston fit for the tests. It gets a seat, without which SDL 2.26 crashes, and exact screenshots.
 * The seat has a keyboard, on which SIGRTMIN types Super+Tab: only the user can restore a minimised window. */

#include <linux/input-event-codes.h>
#include <signal.h>
#include <stdio.h>

#include <libweston/version.h>
#include <weston.h>

/* libweston exports these for its back ends, but does not install their header. */
void weston_seat_init(struct weston_seat *seat, struct weston_compositor *compositor, const char *name);
int weston_seat_init_keyboard(struct weston_seat *seat, struct xkb_keymap *keymap);
void notify_key(struct weston_seat *seat, const struct timespec *time, uint32_t key, enum wl_keyboard_key_state state,
                enum weston_key_state_update update);

static struct weston_seat seat;

static void move_key(uint32_t key, enum wl_keyboard_key_state state) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    notify_key(&seat, &now, key, state, STATE_UPDATE_AUTOMATIC);
}

static int switch_windows(int signal_number, void *data) {
    (void)signal_number;
    (void)data;
    move_key(KEY_LEFTMETA, WL_KEYBOARD_KEY_STATE_PRESSED);
    move_key(KEY_TAB, WL_KEYBOARD_KEY_STATE_PRESSED);
    move_key(KEY_TAB, WL_KEYBOARD_KEY_STATE_RELEASED);
    move_key(KEY_LEFTMETA, WL_KEYBOARD_KEY_STATE_RELEASED);
    return 0;
}

WL_EXPORT int wet_module_init(struct weston_compositor *compositor, int *argc, char *argv[]) {
    (void)argc;
    (void)argv;
    weston_seat_init(&seat, compositor, "default");
    struct wl_event_loop *loop = wl_display_get_event_loop(compositor->wl_display);
    if (weston_seat_init_keyboard(&seat, NULL) < 0 || !wl_event_loop_add_signal(loop, SIGRTMIN, switch_windows, NULL)) {
        return -1;
    }
#if WESTON_VERSION_MAJOR <= 10
    /* Otherwise the screenshooter takes the screen's unused fourth byte for alpha, and divides the colours by it. */
    compositor->read_format = PIXMAN_a8r8g8b8;
#endif
    /* Modules are loaded once the socket is open. */
    puts("ready");
    return fflush(stdout);
}
