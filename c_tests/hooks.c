/* Log hooks may call back into the library: with good calls, with bad ones, and to replace the hooks. */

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

static void refuse_an_effect(void) {
    uint8_t code[16] = {0};
    FNA3D_Effect *effect;
    MOJOSHADER_effect *reflection;
    FNA3D_CreateEffect(scene.device, code, sizeof code, &effect, &reflection);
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

    FNA3D_HookLogFunctions(hear_info, hear_warning, destroy_from_hook);
    refuse_an_effect();
    CHECK(heard.errors == 1 && heard.warnings == 1);
    FNA3D_SwapBuffers(scene.device, NULL, NULL, NULL);
    CHECK(heard.warnings == 2 && strstr(heard.text, "FNA3D_SwapBuffers"));
}
