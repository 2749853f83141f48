/* A row of the table is one good call whose arguments list their bad values. It is run once for each of those. */

#ifndef BAD_CALLS_H
#define BAD_CALLS_H

#include <limits.h>
#include <math.h>

#include <FNA3D_SysRenderer.h>

#include "support.h"

typedef enum Verdict {
    /* A warning names the function, the outputs are zero, and the frame around the call is right. */
    REFUSED,
    /* The same, through the error hook. */
    FATAL,
    /* The value has a meaning or is ignored: no message, and once the state is set again, the next frame is right. */
    ACCEPTED,
} Verdict;

/* Returns `good`, unless it is the turn of one of `values`. */
intptr_t vary(Verdict verdict, intptr_t good, const intptr_t *values, size_t count);
/* Room for an output, full of rubbish that a refusal must replace with zeros: where `mask`, if any, is not zero. */
void *output(size_t size, const void *mask);
void result(intptr_t value);

#define VARY(verdict, good, ...) \
    vary(verdict, (intptr_t)(good), (intptr_t[]){__VA_ARGS__}, LENGTH(((intptr_t[]){__VA_ARGS__})))
#define BAD(good, ...) VARY(REFUSED, good, __VA_ARGS__)
#define ODD(good, ...) VARY(ACCEPTED, good, __VA_ARGS__)

#define RANGE(good, first_too_large) BAD(good, -1, INT_MIN, first_too_large, INT_MAX)
#define SIDE(good) BAD(good, 0, -1, INT_MIN, 1 << 20, INT_MAX)
#define NATURAL(good) BAD(ODD(good, INT_MAX), -1, INT_MIN)
#define DATA_LENGTH(good) BAD(NATURAL(good), (good) - 1)
#define ANY(good) ODD(good, -1, INT_MIN, INT_MAX)
#define FLAG(good) ODD(good, 255)
/* The integers that vary are indices in these. */
#define FLOATS(index, good) ((float[]){good, NAN, INFINITY, -INFINITY, -1e30f, 1e30f}[index])
#define FINITE(good) FLOATS(BAD(ODD(0, 4, 5), 1, 2, 3), good)
#define NUMBER(good) FLOATS(BAD(ODD(0, 2, 3, 4, 5), 1), good)

#define POINTER(...) ((void *)BAD((__VA_ARGS__), 0))
#define MASKED_OUT(type, mask) (BAD(1, 0) ? output(sizeof(type), mask) : NULL)
#define OUT(type) MASKED_OUT(type, NULL)
#define RESULT(call) result((intptr_t)(call))
/* A handle that has been disposed, one of another kind, and one that never was. */
#define OPTIONAL_HANDLE(good, stale, other) ((void *)BAD(good, (intptr_t)(stale), (intptr_t)(other), -2))
#define HANDLE(good, stale, other) POINTER(OPTIONAL_HANDLE(good, stale, other))
/* A live resource of another device. */
#define OWN(good, foreign) BAD(good, (intptr_t)(foreign))

/* What the rows use. Each row has a new device. */
typedef struct Fixtures {
    Scene scene;
    FNA3D_Texture *volume, *cube, *target, *planes[3];
    FNA3D_Renderbuffer *depth;
    FNA3D_Query *query;
    FNAVK_NativeWindow native;
    void *window;
    Bytes effect_code;
    struct {
        FNA3D_Device *device;
        FNA3D_Texture *texture;
        FNA3D_Buffer *vertices, *indices;
        FNA3D_Renderbuffer *renderbuffer;
        FNA3D_Effect *effect;
        FNA3D_Query *query;
        void *window;
    } stale;
    struct {
        Scene scene;
        FNA3D_Renderbuffer *renderbuffer;
        FNA3D_Query *query;
    } foreign;
} Fixtures;

extern Fixtures the;

typedef struct Row {
    const char *function;
    void (*call)(void);
} Row;

/* Ends with an empty row. */
extern const Row table[];

#endif
