/* A libFNA3D that is ours but for draw number LOSE, which it loses or, with CRASH set, dies in. LOSE_ALL loses all. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

typedef void Draw(void *device, int32_t type, int32_t start, int32_t count);

void FNA3D_DrawPrimitives(void *device, int32_t type, int32_t start, int32_t count)
{
	static int draws;
	const char *lost = getenv("LOSE");
	if (draws++ != (lost ? atoi(lost) : 6) && !getenv("LOSE_ALL"))
		((Draw *) dlsym(RTLD_NEXT, "FNA3D_DrawPrimitives"))(device, type, start, count);
	else if (getenv("CRASH"))
		_Exit(70);
}
