/* An effect's parameters, techniques and passes. Include this or mojoshader.h, not both.
 * Part of fnavk, under the zlib licence. Generated from src/abi by scripts/headers: do not edit.
 */

#ifndef FNAVK_EFFECT_H
#define FNAVK_EFFECT_H

#include <stddef.h>

#include "FNA3D.h"

typedef enum MOJOSHADER_symbolClass {
    MOJOSHADER_SYMCLASS_SCALAR = 0,
    MOJOSHADER_SYMCLASS_VECTOR = 1,
    MOJOSHADER_SYMCLASS_MATRIX_ROWS = 2,
    MOJOSHADER_SYMCLASS_MATRIX_COLUMNS = 3,
    MOJOSHADER_SYMCLASS_OBJECT = 4,
    MOJOSHADER_SYMCLASS_STRUCT = 5,
} MOJOSHADER_symbolClass;

typedef enum MOJOSHADER_symbolType {
    MOJOSHADER_SYMTYPE_VOID = 0,
    MOJOSHADER_SYMTYPE_BOOL = 1,
    MOJOSHADER_SYMTYPE_INT = 2,
    MOJOSHADER_SYMTYPE_FLOAT = 3,
    MOJOSHADER_SYMTYPE_STRING = 4,
    MOJOSHADER_SYMTYPE_TEXTURE = 5,
    MOJOSHADER_SYMTYPE_TEXTURE1D = 6,
    MOJOSHADER_SYMTYPE_TEXTURE2D = 7,
    MOJOSHADER_SYMTYPE_TEXTURE3D = 8,
    MOJOSHADER_SYMTYPE_TEXTURECUBE = 9,
    MOJOSHADER_SYMTYPE_SAMPLER = 10,
    MOJOSHADER_SYMTYPE_SAMPLER1D = 11,
    MOJOSHADER_SYMTYPE_SAMPLER2D = 12,
    MOJOSHADER_SYMTYPE_SAMPLER3D = 13,
    MOJOSHADER_SYMTYPE_SAMPLERCUBE = 14,
    MOJOSHADER_SYMTYPE_PIXELSHADER = 15,
    MOJOSHADER_SYMTYPE_VERTEXSHADER = 16,
} MOJOSHADER_symbolType;

/**
 * A render state, by its number in a compiled effect.
 */
typedef int32_t MOJOSHADER_renderStateType;

typedef int32_t MOJOSHADER_samplerStateType;

typedef struct MOJOSHADER_symbolTypeInfo {
    enum MOJOSHADER_symbolClass parameter_class;
    enum MOJOSHADER_symbolType parameter_type;
    uint32_t rows;
    uint32_t columns;
    /**
     * Zero if it is not an array.
     */
    uint32_t elements;
    uint32_t member_count;
    struct MOJOSHADER_symbolStructMember *members;
} MOJOSHADER_symbolTypeInfo;

typedef struct MOJOSHADER_symbolStructMember {
    const char *name;
    struct MOJOSHADER_symbolTypeInfo info;
} MOJOSHADER_symbolStructMember;

typedef struct MOJOSHADER_error {
    const char *error;
    const char *filename;
    /**
     * A byte offset in the effect.
     */
    int32_t error_position;
} MOJOSHADER_error;

typedef struct MOJOSHADER_effectValue {
    const char *name;
    const char *semantic;
    struct MOJOSHADER_symbolTypeInfo type;
    uint32_t value_count;
    /**
     * To set a parameter, write here before FNA3D_ApplyEffect. Numbers are 32 bits wide, in rows of four whatever the
     * columns; a matrix has one row for each of its XNA columns. Strings, textures and shaders are indices in the
     * effect's objects.
     */
    FNA3DNAMELESS union {
        void *values;
        int32_t *valuesI;
        float *valuesF;
        struct MOJOSHADER_effectSamplerState *valuesSS;
    };
} MOJOSHADER_effectValue;

typedef struct MOJOSHADER_effectValue MOJOSHADER_effectAnnotation;

typedef struct MOJOSHADER_effectState {
    MOJOSHADER_renderStateType type;
    struct MOJOSHADER_effectValue value;
} MOJOSHADER_effectState;

typedef struct MOJOSHADER_effectSamplerState {
    MOJOSHADER_samplerStateType type;
    struct MOJOSHADER_effectValue value;
} MOJOSHADER_effectSamplerState;

typedef struct MOJOSHADER_effectParam {
    struct MOJOSHADER_effectValue value;
    uint32_t annotation_count;
    MOJOSHADER_effectAnnotation *annotations;
} MOJOSHADER_effectParam;

typedef struct MOJOSHADER_effectPass {
    const char *name;
    uint32_t state_count;
    struct MOJOSHADER_effectState *states;
    uint32_t annotation_count;
    MOJOSHADER_effectAnnotation *annotations;
} MOJOSHADER_effectPass;

typedef struct MOJOSHADER_effectTechnique {
    const char *name;
    uint32_t pass_count;
    struct MOJOSHADER_effectPass *passes;
    uint32_t annotation_count;
    MOJOSHADER_effectAnnotation *annotations;
} MOJOSHADER_effectTechnique;

/**
 * A shader shows only its type.
 */
typedef struct MOJOSHADER_effectShader {
    enum MOJOSHADER_symbolType type;
    uint32_t reserved_words[4];
    size_t reserved_pointers[6];
} MOJOSHADER_effectShader;

/**
 * What a sampler's texture state points to.
 */
typedef struct MOJOSHADER_effectSamplerMap {
    enum MOJOSHADER_symbolType type;
    /**
     * The texture parameter's name.
     */
    const char *name;
} MOJOSHADER_effectSamplerMap;

typedef struct MOJOSHADER_effectString {
    enum MOJOSHADER_symbolType type;
    const char *string;
} MOJOSHADER_effectString;

typedef union MOJOSHADER_effectObject {
    enum MOJOSHADER_symbolType type;
    struct MOJOSHADER_effectShader shader;
    struct MOJOSHADER_effectSamplerMap mapping;
    struct MOJOSHADER_effectString string;
} MOJOSHADER_effectObject;

typedef struct MOJOSHADER_samplerStateRegister {
    /**
     * The same pointer as the sampler parameter's name.
     */
    const char *sampler_name;
    uint32_t sampler_register;
    uint32_t sampler_state_count;
    const struct MOJOSHADER_effectSamplerState *sampler_states;
} MOJOSHADER_samplerStateRegister;

/**
 * The states that a pass asks the host to set. The lists live as long as the effect.
 */
typedef struct MOJOSHADER_effectStateChanges {
    uint32_t render_state_change_count;
    const struct MOJOSHADER_effectState *render_state_changes;
    uint32_t sampler_state_change_count;
    const struct MOJOSHADER_samplerStateRegister *sampler_state_changes;
    uint32_t vertex_sampler_state_change_count;
    const struct MOJOSHADER_samplerStateRegister *vertex_sampler_state_changes;
} MOJOSHADER_effectStateChanges;

/**
 * A refused effect has one error and nothing else.
 */
typedef struct MOJOSHADER_effect {
    int32_t error_count;
    struct MOJOSHADER_error *errors;
    int32_t param_count;
    struct MOJOSHADER_effectParam *params;
    int32_t technique_count;
    struct MOJOSHADER_effectTechnique *techniques;
    int32_t object_count;
    union MOJOSHADER_effectObject *objects;
    const struct MOJOSHADER_effectTechnique *current_technique;
} MOJOSHADER_effect;

#define MOJOSHADER_RS_VERTEXSHADER 146

#define MOJOSHADER_RS_PIXELSHADER 147

#define MOJOSHADER_SAMP_TEXTURE 4

#define MOJOSHADER_SAMP_ADDRESSU 5

#define MOJOSHADER_SAMP_ADDRESSV 6

#define MOJOSHADER_SAMP_ADDRESSW 7

#define MOJOSHADER_SAMP_BORDERCOLOR 8

#define MOJOSHADER_SAMP_MAGFILTER 9

#define MOJOSHADER_SAMP_MINFILTER 10

#define MOJOSHADER_SAMP_MIPFILTER 11

#define MOJOSHADER_SAMP_MIPMAPLODBIAS 12

#define MOJOSHADER_SAMP_MAXMIPLEVEL 13

#define MOJOSHADER_SAMP_MAXANISOTROPY 14

#define MOJOSHADER_SAMP_SRGBTEXTURE 15

#endif  /* FNAVK_EFFECT_H */
