/* Runs the rows of the table of bad calls for the functions that are named as arguments. */

#include "bad_calls.h"

Fixtures the;

static struct Trial {
    /* Bad values to pass over before one is taken. */
    long turn;
    bool is_varied;
    intptr_t value, result;
    Verdict verdict;
    struct {
        max_align_t room[64];
        size_t size;
        const uint8_t *mask;
    } outputs[4];
    size_t output_count;
} trial;

intptr_t vary(Verdict verdict, intptr_t good, const intptr_t *values, size_t count) {
    long turn = trial.turn;
    trial.turn -= (long)count;
    if (turn < 0 || trial.turn >= 0) {
        return good;
    }
    trial.is_varied = true;
    trial.verdict = verdict;
    return trial.value = values[turn];
}

void *output(size_t size, const void *mask) {
    CHECK(size <= sizeof trial.outputs[0].room && trial.output_count < LENGTH(trial.outputs));
    trial.outputs[trial.output_count].size = size;
    trial.outputs[trial.output_count].mask = mask;
    return memset(trial.outputs[trial.output_count++].room, 0xAB, size);
}

void result(intptr_t value) {
    trial.result = value;
}

static bool outputs_are_zero(void) {
    bool all = true;
    for (size_t index = 0; index < trial.output_count; index++) {
        const uint8_t *bytes = (uint8_t *)trial.outputs[index].room, *mask = trial.outputs[index].mask;
        for (size_t at = 0; at < trial.outputs[index].size; at++) {
            all &= bytes[at] == 0 || (mask && mask[at] == 0);
        }
    }
    return all;
}

/* Made and disposed first, so that the live resources take their slots. */
static void make_stale_handles(FNA3D_Device *device) {
    MOJOSHADER_effect *reflection;
    FNA3D_CloneEffect(device, the.scene.effect, &the.stale.effect, &reflection);
    FNA3D_AddDisposeEffect(device, the.stale.effect);
    FNA3D_AddDisposeTexture(device, the.stale.texture = FNA3D_CreateTexture2D(device, 0, 4, 4, 1, 0));
    FNA3D_AddDisposeVertexBuffer(device, the.stale.vertices = FNA3D_GenVertexBuffer(device, 0, 0, 256));
    FNA3D_AddDisposeIndexBuffer(device, the.stale.indices = FNA3D_GenIndexBuffer(device, 0, 0, 256));
    FNA3D_AddDisposeRenderbuffer(device, the.stale.renderbuffer = FNA3D_GenDepthStencilRenderbuffer(device, 4, 4, 1, 0));
    FNA3D_AddDisposeQuery(device, the.stale.query = FNA3D_CreateQuery(device));
    FNAVK_DestroyWindow(the.stale.window = FNAVK_CreateWindow(&the.native));
}

static void make_fixtures(void) {
    the.stale.device = the.scene.device;
    the.scene = open_scene(NULL);
    FNA3D_Device *device = the.scene.device;
    /* Nothing is presented to it, so its handles are never used. */
    the.native = (FNAVK_NativeWindow){FNAVK_WINDOW_XLIB, &the.native, 1, 8, 8};
    make_stale_handles(device);

    the.volume = FNA3D_CreateTexture3D(device, FNA3D_SURFACEFORMAT_COLOR, 4, 4, 4, 1);
    the.cube = FNA3D_CreateTextureCube(device, FNA3D_SURFACEFORMAT_COLOR, 4, 1, 1);
    for (int plane = 0; plane < 3; plane++) {
        the.planes[plane] = FNA3D_CreateTexture2D(device, FNA3D_SURFACEFORMAT_ALPHA8, 4, 4, 1, 0);
    }
    the.target = FNA3D_CreateTexture2D(device, FNA3D_SURFACEFORMAT_COLOR, 4, 4, 1, 1);
    the.depth = FNA3D_GenDepthStencilRenderbuffer(device, 4, 4, FNA3D_DEPTHFORMAT_D16, 0);
    the.query = FNA3D_CreateQuery(device);
    the.window = FNAVK_CreateWindow(&the.native);
    CHECK(heard.warnings + heard.errors == 0);
}

static void excuse(const char *start_of_warning) {
    if (heard.warnings == 1 && heard.errors == 0 && strstr(heard.text, start_of_warning) == heard.text) {
        forget_log();
    }
}

/* What is wrong with the trial that has just been run, or null. */
static const char *judge(const Row *row) {
    if (trial.verdict == ACCEPTED) {
        /* A draw takes the odd state to the driver. */
        begin_frame(&the.scene);
        FNA3D_SwapBuffers(the.scene.device, NULL, NULL, NULL);
        /* An odd binding may leave that draw no vertices, and an odd reset that swap no window. */
        excuse("FNA3D_DrawPrimitives: primitiveCount");
        excuse("FNA3D_SwapBuffers: the window");
        /* Validation need not be installed. */
        excuse("debug mode is on, but");
        FNA3D_HookLogFunctions(hear_info, hear_warning, hear_error);
        FNA3D_ResetBackbuffer(the.scene.device, &the.scene.presentation);
        fill_scene(&the.scene);
        bind_scene(&the.scene);
        begin_frame(&the.scene);
    } else if (heard.warnings != (trial.verdict == REFUSED) || heard.errors != (trial.verdict == FATAL)) {
        return "there was not exactly one message, through the right hook";
    } else if (strncmp(heard.text, row->function, strlen(row->function)) != 0) {
        return "the message does not name the function";
    } else if (trial.result != 0 || (trial.verdict == REFUSED && !outputs_are_zero())) {
        return "an output is not zero";
    } else {
        forget_log();
        /* After this refusal, draws go nowhere until the next good call. */
        if (strcmp(row->function, "FNA3D_SetRenderTargets") == 0) {
            FNA3D_SetRenderTargets(the.scene.device, NULL, 0, NULL, FNA3D_DEPTHFORMAT_NONE, 0);
        }
    }
    if (!finish_frame(&the.scene)) {
        return "the frame is wrong";
    }
    return heard.warnings + heard.errors ? "there was an unexpected message" : NULL;
}

static int trials, failures;

static void run_row(const Row *row) {
    const int earlier_trials = trials;
    make_fixtures();
    for (long turn = 0;; turn++) {
        forget_log();
        trial = (struct Trial){.turn = turn};
        begin_frame(&the.scene);
        row->call();
        if (!trial.is_varied) {
            break;
        }
        trials++;
        const char *fault = judge(row);
        if (fault) {
            failures++;
            printf("%s, turn %ld, value %jd: %s\n%s", row->function, turn, (intmax_t)trial.value, fault, heard.text);
        }
    }
    if (trials == earlier_trials) {
        failures++;
        printf("%s: its row varies nothing\n", row->function);
    }
    /* Otherwise the refusals could have had another cause than the one bad value. */
    if (heard.warnings + heard.errors) {
        failures++;
        printf("%s: the good call was refused\n%s", row->function, heard.text);
    }
    if (strcmp(row->function, "FNA3D_DestroyDevice") != 0) {
        close_scene(&the.scene);
    }
}

int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IONBF, 0);
    the.effect_code = read_file("sprite.fxb");
    the.foreign.scene = open_scene(NULL);
    the.foreign.renderbuffer = FNA3D_GenDepthStencilRenderbuffer(the.foreign.scene.device, 4, 4, FNA3D_DEPTHFORMAT_D16, 0);
    the.foreign.query = FNA3D_CreateQuery(the.foreign.scene.device);
    /* The first row's stale device. */
    the.scene = open_scene(NULL);
    close_scene(&the.scene);

    for (int index = 1; index < argc; index++) {
        const Row *row = table;
        while (row->function && strcmp(row->function, argv[index]) != 0) {
            row++;
        }
        if (!row->function) {
            failures++;
            printf("%s has no row in the table\n", argv[index]);
            continue;
        }
        run_row(row);
    }
    CHECK(frame_is_right(&the.foreign.scene));
    close_scene(&the.foreign.scene);
    printf("%d functions, %d calls, %d wrong\n", argc - 1, trials, failures);
    return failures || trials == 0;
}
