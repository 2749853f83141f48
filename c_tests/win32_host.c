/* A host with a window of its own, on a driver that sends it a message from every swapchain function. It needs the
 * vulkan-1.dll of tests/wine. */

#include "../tests/wine/driver_message.h"
#include "support.h"

static Scene scene;
static int messages[CALL_COUNT], exclusive_swapchains, paints;
static bool is_in_library;
/* How many more of the driver's messages are answered by drawing, as FNA answers WM_PAINT. */
static int redraws_left;

static void swap(void) {
    FNA3D_SwapBuffers(scene.device, NULL, NULL, NULL);
}

static LRESULT CALLBACK on_message(HWND window, UINT id, WPARAM call, LPARAM may_be_exclusive) {
    if (id == WM_PAINT) {
        CHECK(!is_in_library);
        paints++;
    } else if (id == DRIVER_MESSAGE) {
        messages[call]++;
        exclusive_swapchains += may_be_exclusive != 0;
        if (redraws_left > 0) {
            redraws_left--;
            CHECK(frame_is_right(&scene));
        }
    }
    return DefWindowProcW(window, id, call, may_be_exclusive);
}

static void pump(void) {
    MSG message;
    while (PeekMessageW(&message, NULL, 0, 0, PM_REMOVE)) {
        DispatchMessageW(&message);
    }
}

/* None of these pumps messages, so each ends only if the library answers the driver. */
static void every_wait_ends(HWND window) {
    for (int frame = 0; frame < 8; frame++) {
        swap();
    }
    CHECK(messages[CALL_CREATE] > 0 && messages[CALL_ACQUIRE] >= 6 && messages[CALL_PRESENT] >= 6);

    swap();
    CHECK(frame_is_right(&scene));
    FNA3D_Color texel;
    FNA3D_GetTextureData2D(scene.device, scene.texture, 0, 0, 1, 1, 0, &texel, sizeof texel);
    CHECK(texel.r == 40);

    FNA3D_Query *query = FNA3D_CreateQuery(scene.device);
    swap();
    FNA3D_QueryBegin(scene.device, query);
    begin_frame(&scene);
    FNA3D_QueryEnd(scene.device, query);
    while (!FNA3D_QueryComplete(scene.device, query)) {
        Sleep(1);
    }

    int destroyed = messages[CALL_DESTROY];
    SetWindowPos(window, NULL, 0, 0, 320, 160, SWP_NOZORDER);
    FNAVK_SetWindowSize(scene.presentation.deviceWindowHandle, 320, 160);
    swap();
    scene.presentation.presentationInterval = FNA3D_PRESENTINTERVAL_IMMEDIATE;
    FNA3D_ResetBackbuffer(scene.device, &scene.presentation);
    bind_scene(&scene);
    CHECK(frame_is_right(&scene));
    FNAVK_PresentInfo info;
    CHECK(FNAVK_GetPresentInfo(scene.device, scene.presentation.deviceWindowHandle, &info));
    CHECK(info.width == 320 && info.height == 160 && messages[CALL_DESTROY] > destroyed);
}

static void the_frame_reaches_the_screen(void) {
    HDC screen = GetDC(NULL);
    /* The scene's first texel on the left, and without its green on the right. */
    for (int tries = 0; GetPixel(screen, 5, 5) != RGB(40, 250, 10) || GetPixel(screen, 180, 5) != RGB(40, 0, 10); tries++) {
        CHECK(tries < 500 && frame_is_right(&scene));
        pump();
        Sleep(10);
    }
    ReleaseDC(NULL, screen);
}

static void the_host_can_draw_while_it_answers(void) {
    /* From the host's own message loop. */
    redraws_left = 1;
    swap();
    while (redraws_left > 0) {
        pump();
    }
    /* From inside our waits, and nested. */
    redraws_left = 4;
    while (redraws_left > 0) {
        swap();
    }
    CHECK(frame_is_right(&scene));
}

static DWORD WINAPI paint_now(void *window) {
    return RedrawWindow(window, NULL, NULL, RDW_INVALIDATE) && SendMessageW(window, WM_PAINT, 0, 0) == 0;
}

static void painting_waits_for_the_hosts_own_loop(HWND window) {
    pump();
    paints = 0;
    is_in_library = true;
    HANDLE painter = CreateThread(NULL, 0, paint_now, window, 0, NULL);
    while (WaitForSingleObject(painter, 0) == WAIT_TIMEOUT) {
        CHECK(frame_is_right(&scene));
    }
    is_in_library = false;
    pump();
    CHECK(paints == 1);
}

int main(void) {
    WNDCLASSW kind = {.lpfnWndProc = on_message, .hInstance = GetModuleHandleW(NULL), .lpszClassName = L"host"};
    CHECK(RegisterClassW(&kind));
    HWND window = CreateWindowW(L"host", L"fnavk", WS_POPUP | WS_VISIBLE, 0, 0, 160, 80, NULL, NULL, kind.hInstance, NULL);
    FNAVK_NativeWindow native = {FNAVK_WINDOW_WIN32, kind.hInstance, (uintptr_t)window, 160, 80};
    void *handle = FNAVK_CreateWindow(&native);
    scene = open_scene(handle);

    every_wait_ends(window);
    the_frame_reaches_the_screen();
    the_host_can_draw_while_it_answers();
    painting_waits_for_the_hosts_own_loop(window);
    CHECK(heard.warnings + heard.errors == 0);

    swap();
    close_scene(&scene);
    CHECK(messages[CALL_DESTROY] == messages[CALL_CREATE]);

    scene = open_scene(handle);
    swap();
    FNAVK_DestroyWindow(handle);
    CHECK(messages[CALL_DESTROY] == messages[CALL_CREATE]);
    close_scene(&scene);
    CHECK(exclusive_swapchains == 0);
}
