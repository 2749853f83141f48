/* A libFNA3D that is ours but for draw number LOSE, which it loses or, with CRASH set, dies in. LOSE_ALL loses all,
 * and LOSE_TOO those from its number on. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

typedef void Draw(void *device, int32_t type, int32_t start, int32_t count);

void FNA3D_DrawPrimitives(void *device, int32_t type, int32_t start, int32_t count)
{
	static int draws;
	const char *lost = getenv("LOSE");
	const char *also = getenv("LOSE_TOO");
	int draw = draws++;
	if (draw != (lost ? atoi(lost) : 6) && !(also && draw >= atoi(also)) && !getenv("LOSE_ALL"))
		((Draw *) dlsym(RTLD_NEXT, "FNA3D_DrawPrimitives"))(device, type, start, count);
	else if (getenv("CRASH"))
		_Exit(70);
}
