/* A C host finds an effect's parameters and sets them, without MojoShader. */

#include "support.h"

static void check_structure(MOJOSHADER_effect *lit) {
    CHECK(lit->error_count == 0 && lit->technique_count == 1 && lit->current_technique == lit->techniques);
    CHECK(strcmp(lit->techniques[0].name, "Lit") == 0 && strcmp(lit->techniques[0].passes[0].name, "Draw") == 0);
    CHECK(lit->techniques[0].passes[0].states[1].type == MOJOSHADER_RS_PIXELSHADER);

    MOJOSHADER_effectValue *direction = find_parameter(lit, "LightDirection");
    CHECK(direction->type.parameter_class == MOJOSHADER_SYMCLASS_VECTOR);
    CHECK(direction->type.parameter_type == MOJOSHADER_SYMTYPE_FLOAT);
    CHECK(direction->type.columns == 3 && direction->value_count == 4 && direction->valuesF[2] == -1);

    MOJOSHADER_effectSamplerState *state = find_parameter(lit, "TextureSampler")->valuesSS;
    CHECK(state->type == MOJOSHADER_SAMP_TEXTURE);
    CHECK(strcmp(lit->objects[state->value.valuesI[0]].mapping.name, "Texture") == 0);
}

/* With only ambient light, the first texel of the scene is multiplied by it. */
static FNA3D_Color draw_lit(Scene *scene, FNA3D_Effect *effect, MOJOSHADER_effect *lit) {
    MOJOSHADER_effectStateChanges changes;
    FNA3D_ApplyEffect(scene->device, effect, 0, &changes);
    CHECK(changes.sampler_state_change_count == 1 && changes.sampler_state_changes[0].sampler_register == 0);
    CHECK(changes.sampler_state_changes[0].sampler_name == find_parameter(lit, "TextureSampler")->name);

    /* Too late for this draw. */
    find_parameter(lit, "AmbientColor")->valuesF[0] = 0;
    begin_frame(scene);
    FNA3D_Color pixel;
    FNA3D_ReadBackbuffer(scene->device, 0, 0, 1, 1, &pixel, sizeof pixel);
    return pixel;
}

int main(void) {
    Scene scene = open_scene(NULL);
    FNA3D_Effect *effect, *clone;
    MOJOSHADER_effect *lit, *cloned;
    Bytes code = read_file("lit.fxb");
    FNA3D_CreateEffect(scene.device, code.data, code.length, &effect, &lit);
    free(code.data);
    check_structure(lit);

    memcpy(find_parameter(lit, "LightColor")->values, (float[]){0, 0, 0}, 3 * sizeof(float));
    memcpy(find_parameter(lit, "AmbientColor")->values, (float[]){0.5f, 0.2f, 1}, 3 * sizeof(float));
    FNA3D_CloneEffect(scene.device, effect, &clone, &cloned);
    find_parameter(cloned, "AmbientColor")->valuesF[1] = 1;

    FNA3D_Color pixel = draw_lit(&scene, effect, lit);
    CHECK(pixel.r == 20 && pixel.g == 50 && pixel.b == 10);
    FNA3D_AddDisposeEffect(scene.device, effect);
    pixel = draw_lit(&scene, clone, cloned);
    CHECK(pixel.r == 20 && pixel.g == 250 && pixel.b == 10);
    CHECK(heard.warnings + heard.errors == 0);

    uint8_t text[] = "technique NotCompiled {}";
    FNA3D_CreateEffect(scene.device, text, sizeof text, &effect, &lit);
    CHECK(heard.errors == 1 && lit->error_count == 1 && lit->param_count == 0 && lit->technique_count == 0);
    CHECK(strstr(heard.text, lit->errors[0].error));
    close_scene(&scene);
}
