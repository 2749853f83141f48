/* Log hooks may call back into the library: with good calls, with bad ones, and to replace the hooks. */

#include <setjmp.h>

#include "support.h"

static Scene scene;
static int right_frames, depth, deepest;

static void draw_from_hook(const char *message) {
    hear_warning(message);
    right_frames += frame_is_right(&scene);
}

static void misbehave_from_hook(const char *message) {
    hear_warning(message);
    deepest = ++depth > deepest ? depth : deepest;
    FNA3D_SetViewport(scene.device, NULL);
    depth--;
}

static void unhook_from_hook(const char *message) {
    (void)message;
    FNA3D_HookLogFunctions(hear_info, hear_warning, hear_error);
}

static void destroy_from_hook(const char *message) {
    hear_error(message);
    FNA3D_DestroyDevice(scene.device);
}

static MOJOSHADER_effect *refuse_an_effect(void) {
    uint8_t code[16] = {0};
    FNA3D_Effect *effect;
    MOJOSHADER_effect *reflection;
    FNA3D_CreateEffect(scene.device, code, sizeof code, &effect, &reflection);
    return reflection;
}

static void fail_again_from_hook(const char *message) {
    char copy[256] = {0};
    strncpy(copy, message, sizeof copy - 1);
    hear_error(message);
    if (depth++ == 0) {
        uint8_t other_code[8] = {'M', 'G', 'F', 'X'};
        FNA3D_Effect *effect;
        MOJOSHADER_effect *reflection;
        FNA3D_CreateEffect(scene.device, other_code, sizeof other_code, &effect, &reflection);
        CHECK(strncmp(copy, message, sizeof copy - 1) == 0);
    }
}

static jmp_buf outside;

/* Mono's exceptions leave a hook in this way, without running the destructors of the frames that they cross. */
static void jump_from_hook(const char *message) {
    hear_warning(message);
    longjmp(outside, 1);
}

static void warn_from_depth(int frames) {
    volatile char room[4096];
    room[0] = (char)frames;
    if (frames > 0) {
        warn_from_depth(frames - 1);
    } else {
        FNA3D_AddDisposeQuery(scene.device, NULL);
    }
    room[1] = room[0];
}

static void jump_out_of_a_warning(int frames) {
    if (setjmp(outside) == 0) {
        warn_from_depth(frames);
    }
}

int main(void) {
    scene = open_scene(NULL);

    FNA3D_HookLogFunctions(hear_info, draw_from_hook, draw_from_hook);
    FNA3D_AddDisposeTexture(scene.device, NULL);
    refuse_an_effect();
    CHECK(heard.warnings == 2 && right_frames == 2);

    /* Each warning causes another, until the limit on repeats ends the chain. */
    forget_log();
    FNA3D_HookLogFunctions(hear_info, misbehave_from_hook, hear_error);
    FNA3D_SetViewport(scene.device, NULL);
    CHECK(deepest == 1 && heard.warnings == 16);

    forget_log();
    FNA3D_HookLogFunctions(hear_info, unhook_from_hook, hear_error);
    FNA3D_SetScissorRect(scene.device, NULL);
    FNA3D_SetScissorRect(scene.device, NULL);
    CHECK(heard.warnings == 1);

    /* A host's text is never a format string, and neither is ours. */
    FNA3D_SetStringMarker(scene.device, "%s%n%s");
    CHECK(frame_is_right(&scene) && heard.warnings == 1);

    /* An error inside the error hook takes neither the first error's text nor its reflection. */
    forget_log();
    FNA3D_HookLogFunctions(hear_info, hear_warning, fail_again_from_hook);
    const MOJOSHADER_effect *refused = refuse_an_effect();
    CHECK(heard.errors == 2 && refused->error_count == 1);
    CHECK(strstr(heard.text, refused->errors[0].error) == heard.text + strlen("FNA3D_CreateEffect: "));

    forget_log();
    FNA3D_HookLogFunctions(hear_info, jump_from_hook, hear_error);
    for (int round = 0; round < 4; round++) {
        jump_out_of_a_warning(round % 2 * 20);
        CHECK(heard.warnings == round + 1);
    }

    forget_log();
    FNA3D_HookLogFunctions(hear_info, hear_warning, destroy_from_hook);
    refuse_an_effect();
    CHECK(heard.errors == 1 && heard.warnings == 0);
    FNA3D_SwapBuffers(scene.device, NULL, NULL, NULL);
    CHECK(heard.warnings == 1 && strstr(heard.text, "FNA3D_SwapBuffers"));
}
