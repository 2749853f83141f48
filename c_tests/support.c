#include "support.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <pthread.h>
#endif

Log heard;

void fail(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: failed: %s\n%s", file, line, condition, heard.text);
    exit(EXIT_FAILURE);
}

static void keep(const char *message) {
    size_t used = strlen(heard.text);
    snprintf(heard.text + used, sizeof heard.text - used, "%s\n", message);
}

void hear_info(const char *message) {
    (void)message;
}

void hear_warning(const char *message) {
    heard.warnings++;
    keep(message);
}

void hear_error(const char *message) {
    heard.errors++;
    keep(message);
}

void forget_log(void) {
    memset(&heard, 0, sizeof heard);
}

typedef struct Job {
    void (*work)(void *);
    void *data;
} Job;

#ifdef _WIN32
static DWORD WINAPI run_job(void *job) {
#else
static void *run_job(void *job) {
#endif
    ((Job *)job)->work(((Job *)job)->data);
    return 0;
}

void on_another_thread(void (*work)(void *), void *data) {
    Job job = {work, data};
#ifdef _WIN32
    HANDLE thread = CreateThread(NULL, 0, run_job, &job, 0, NULL);
    CHECK(thread && WaitForSingleObject(thread, INFINITE) == WAIT_OBJECT_0 && CloseHandle(thread));
#else
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run_job, &job) == 0 && pthread_join(thread, NULL) == 0);
#endif
}

Bytes read_file(const char *path) {
    enum { MOST = 1 << 16 };
    FILE *file = fopen(path, "rb");
    Bytes bytes = {malloc(MOST), 0};
    CHECK(file && bytes.data);
    bytes.length = (uint32_t)fread(bytes.data, 1, MOST, file);
    CHECK(feof(file));
    fclose(file);
    return bytes;
}

MOJOSHADER_effectValue *find_parameter(MOJOSHADER_effect *reflection, const char *name) {
    int index = 0;
    while (index < reflection->param_count && strcmp(reflection->params[index].value.name, name) != 0) {
        index++;
    }
    CHECK(index < reflection->param_count);
    return &reflection->params[index].value;
}

static FNA3D_Color texel(int x, int y) {
    return (FNA3D_Color){(uint8_t)(40 + 60 * x), (uint8_t)(250 - 50 * y), (uint8_t)(10 + 15 * (x + 4 * y)), 255};
}

void fill_scene(Scene *scene) {
    FNA3D_Color texels[TEXTURE_SIDE * TEXTURE_SIDE];
    for (int index = 0; index < (int)LENGTH(texels); index++) {
        texels[index] = texel(index % TEXTURE_SIDE, index / TEXTURE_SIDE);
    }
    const FNA3D_Color white = {255, 255, 255, 255}, magenta = {255, 0, 255, 255};
    struct {
        float x, y;
        FNA3D_Color color;
        float u, v;
    } vertices[VERTEX_COUNT] = {
        {-1, 1, white, 0, 0},  {0, 1, white, 1, 0},   {-1, -1, white, 0, 1},
        {0, 1, white, 1, 0},   {0, -1, white, 1, 1},  {-1, -1, white, 0, 1},
        {0, 1, magenta, 0, 0}, {1, 1, magenta, 1, 0}, {0, -1, magenta, 0, 1}, {1, -1, magenta, 1, 1},
    };
    uint16_t indices[INDEX_COUNT] = {6, 7, 8, 7, 9, 8};

    FNA3D_Device *device = scene->device;
    FNA3D_SetTextureData2D(device, scene->texture, 0, 0, TEXTURE_SIDE, TEXTURE_SIDE, 0, texels, sizeof texels);
    FNA3D_SetVertexBufferData(device, scene->vertices, 0, vertices, VERTEX_COUNT, VERTEX_STRIDE, VERTEX_STRIDE,
                              FNA3D_SETDATAOPTIONS_NONE);
    FNA3D_SetIndexBufferData(device, scene->indices, 0, indices, sizeof indices, FNA3D_SETDATAOPTIONS_NONE);
}

Scene open_scene(void *window) {
    Scene scene = {.presentation = {
        .backBufferWidth = SCENE_WIDTH,
        .backBufferHeight = SCENE_HEIGHT,
        .deviceWindowHandle = window,
        .depthStencilFormat = FNA3D_DEPTHFORMAT_D24S8,
    }};
    FNA3D_HookLogFunctions(hear_info, hear_warning, hear_error);
    scene.device = FNA3D_CreateDevice(&scene.presentation, 1);
    CHECK(scene.device);
    /* Debug mode may have said that there is no validation layer. */
    forget_log();

    Bytes code = read_file("sprite.fxb");
    FNA3D_CreateEffect(scene.device, code.data, code.length, &scene.effect, &scene.reflection);
    free(code.data);
    scene.texture = FNA3D_CreateTexture2D(scene.device, FNA3D_SURFACEFORMAT_COLOR, TEXTURE_SIDE, TEXTURE_SIDE, 1, 0);
    scene.vertices = FNA3D_GenVertexBuffer(scene.device, 0, FNA3D_BUFFERUSAGE_NONE, VERTEX_COUNT * VERTEX_STRIDE);
    scene.indices = FNA3D_GenIndexBuffer(scene.device, 0, FNA3D_BUFFERUSAGE_NONE, INDEX_COUNT * sizeof(uint16_t));
    fill_scene(&scene);
    bind_scene(&scene);
    CHECK(heard.warnings + heard.errors == 0);
    return scene;
}

void close_scene(Scene *scene) {
    forget_log();
    FNA3D_DestroyDevice(scene->device);
    CHECK(heard.warnings + heard.errors == 0);
}

FNA3D_VertexBufferBinding scene_binding(Scene *scene) {
    static FNA3D_VertexElement elements[] = {
        {0, FNA3D_VERTEXELEMENTFORMAT_VECTOR2, FNA3D_VERTEXELEMENTUSAGE_POSITION, 0},
        {8, FNA3D_VERTEXELEMENTFORMAT_COLOR, FNA3D_VERTEXELEMENTUSAGE_COLOR, 0},
        {12, FNA3D_VERTEXELEMENTFORMAT_VECTOR2, FNA3D_VERTEXELEMENTUSAGE_TEXTURECOORDINATE, 0},
    };
    return (FNA3D_VertexBufferBinding){scene->vertices, {VERTEX_STRIDE, LENGTH(elements), elements}, 0, 0};
}

void bind_scene(Scene *scene) {
    FNA3D_Device *device = scene->device;
    FNA3D_SetRenderTargets(device, NULL, 0, NULL, FNA3D_DEPTHFORMAT_NONE, 0);
    FNA3D_SetViewport(device, &(FNA3D_Viewport){0, 0, SCENE_WIDTH, SCENE_HEIGHT, 0, 1});
    FNA3D_SetScissorRect(device, &(FNA3D_Rect){0, 0, SCENE_WIDTH, SCENE_HEIGHT});
    FNA3D_SetBlendState(device, &(FNA3D_BlendState){
        .colorDestinationBlend = FNA3D_BLEND_ZERO,
        .alphaDestinationBlend = FNA3D_BLEND_ZERO,
        .colorWriteEnable = FNA3D_COLORWRITECHANNELS_ALL,
        .multiSampleMask = -1,
    });
    FNA3D_SetDepthStencilState(device, &(FNA3D_DepthStencilState){0});
    FNA3D_ApplyRasterizerState(device, &(FNA3D_RasterizerState){.scissorTestEnable = 1, .multiSampleAntiAlias = 1});
    FNA3D_VerifySampler(device, 0, scene->texture, &(FNA3D_SamplerState){.filter = FNA3D_TEXTUREFILTER_POINT});

    MOJOSHADER_effectStateChanges changes;
    FNA3D_ApplyEffect(device, scene->effect, 0, &changes);
    FNA3D_VertexBufferBinding binding = scene_binding(scene);
    FNA3D_ApplyVertexBufferBindings(device, &binding, 1, 1, 0);
}

void begin_frame(Scene *scene) {
    FNA3D_Clear(scene->device, FNA3D_CLEAROPTIONS_TARGET, &(FNA3D_Vec4){0, 0, 0, 0}, 1, 0);
    FNA3D_DrawPrimitives(scene->device, FNA3D_PRIMITIVETYPE_TRIANGLELIST, 0, 2);
}

bool finish_frame(Scene *scene) {
    FNA3D_Color pixels[SCENE_HEIGHT][SCENE_WIDTH] = {0};
    FNA3D_DrawIndexedPrimitives(scene->device, FNA3D_PRIMITIVETYPE_TRIANGLELIST, 0, 6, 4, 0, 2, scene->indices,
                                FNA3D_INDEXELEMENTSIZE_16BIT);
    FNA3D_ReadBackbuffer(scene->device, 0, 0, SCENE_WIDTH, SCENE_HEIGHT, pixels, sizeof pixels);
    FNA3D_SwapBuffers(scene->device, NULL, NULL, scene->presentation.deviceWindowHandle);

    for (int y = 0; y < SCENE_HEIGHT; y++) {
        for (int x = 0; x < SCENE_WIDTH; x++) {
            FNA3D_Color got = pixels[y][x], wanted = texel(x / 2 % TEXTURE_SIDE, y / 2);
            wanted.g = x < SCENE_WIDTH / 2 ? wanted.g : 0;
            if (memcmp(&got, &wanted, sizeof got) != 0) {
                fprintf(stderr, "pixel %d, %d is %d %d %d %d, not %d %d %d %d\n", x, y, got.r, got.g, got.b, got.a,
                        wanted.r, wanted.g, wanted.b, wanted.a);
                return false;
            }
        }
    }
    return true;
}

bool frame_is_right(Scene *scene) {
    begin_frame(scene);
    return finish_frame(scene);
}
