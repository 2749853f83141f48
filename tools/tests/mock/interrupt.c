/* For LD_PRELOAD. It counts the calls that change files, and kills the process just before number KILL_AT_STEP, or
 * makes number FAIL_AT_STEP fail as on a full disk. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int is_step(const char *variable, int step) {
    return getenv(variable) && atoi(getenv(variable)) == step;
}

static int fails(void) {
    static int step;
    step++;
    if (!is_step("KILL_AT_STEP", step) && !is_step("FAIL_AT_STEP", step)) {
        return 0;
    }
    fputs("interrupted\n", stderr);
    if (is_step("KILL_AT_STEP", step)) {
        raise(SIGKILL);
    }
    errno = ENOSPC;
    return 1;
}

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

ssize_t write(int file, const void *data, size_t size) {
    return file > STDERR_FILENO && fails() ? -1 : NEXT(write)(file, data, size);
}

int fchmod(int file, mode_t mode) { return fails() ? -1 : NEXT(fchmod)(file, mode); }
int fsync(int file) { return fails() ? -1 : NEXT(fsync)(file); }
int rename(const char *from, const char *to) { return fails() ? -1 : NEXT(rename)(from, to); }
int symlink(const char *target, const char *path) { return fails() ? -1 : NEXT(symlink)(target, path); }
int unlink(const char *path) { return fails() ? -1 : NEXT(unlink)(path); }
