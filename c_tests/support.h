/* What the tests share: checks, a record of the log, and a small scene whose every pixel is known. */

#ifndef SUPPORT_H
#define SUPPORT_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <FNA3D.h>
#include <FNA3D_Image.h>
#include <fnavk.h>
#include <fnavk_effect.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

void fail(const char *file, int line, const char *condition);

/* The warnings and errors since forget_log, a line each. Validation messages are among the warnings. */
typedef struct Log {
    int warnings, errors;
    char text[8192];
} Log;

extern Log heard;
void hear_info(const char *message);
void hear_warning(const char *message);
void hear_error(const char *message);
void forget_log(void);

typedef struct Bytes {
    uint8_t *data;
    uint32_t length;
} Bytes;

/* Returns when `work` has run on a new thread. */
void on_another_thread(void (*work)(void *), void *data);

Bytes read_file(const char *path);
MOJOSHADER_effectValue *find_parameter(MOJOSHADER_effect *reflection, const char *name);

enum { SCENE_WIDTH = 16, SCENE_HEIGHT = 8, TEXTURE_SIDE = 4, VERTEX_STRIDE = 20, VERTEX_COUNT = 10, INDEX_COUNT = 6 };

/* A texture on two squares. The left is six vertices; the right is indexed, and tinted so that it has no green. */
typedef struct Scene {
    FNA3D_PresentationParameters presentation;
    FNA3D_Device *device;
    FNA3D_Effect *effect;
    MOJOSHADER_effect *reflection;
    FNA3D_Texture *texture;
    FNA3D_Buffer *vertices, *indices;
} Scene;

/* Makes a device in debug mode, hooks the log and binds the scene. `window` may be null. */
Scene open_scene(void *window);
void close_scene(Scene *scene);
FNA3D_VertexBufferBinding scene_binding(Scene *scene);
void fill_scene(Scene *scene);
void bind_scene(Scene *scene);

/* These set no state, so they show whatever a call in between has disturbed. */
void begin_frame(Scene *scene);
/* Draws the right square, checks every pixel and presents. */
bool finish_frame(Scene *scene);
bool frame_is_right(Scene *scene);

#ifdef __cplusplus
}
#endif

#endif
