/*
 * A call with a bad argument is refused: it warns through the log hooks, sets its outputs to null or zero, and changes
 * nothing. Handles are checked, so a disposed one is such an argument. Any other pointer is null or good for the size
 * that the call implies, and none is kept after the call.
 *
 * One thread draws. Others may create, fill, read, clone and dispose resources and effects at the same time.
 */

#include <stdint.h>

#define FNA3DAPI
#ifdef _WIN32
#define FNA3DCALL __cdecl
#else
#define FNA3DCALL
#endif

#ifdef _MSC_VER
#define FNA3DDEPRECATED(msg) __declspec(deprecated(msg))
#else
#define FNA3DDEPRECATED(msg) __attribute__((deprecated(msg)))
#endif

#ifndef FNA3DNAMELESS
#ifdef __GNUC__
#define FNA3DNAMELESS __extension__
#else
#define FNA3DNAMELESS
#endif
#endif

/* fnavk_effect.h has their fields, as does mojoshader.h. */
#ifndef _INCL_MOJOSHADER_H_
typedef struct MOJOSHADER_effect MOJOSHADER_effect;
typedef struct MOJOSHADER_effectTechnique MOJOSHADER_effectTechnique;
typedef struct MOJOSHADER_effectStateChanges MOJOSHADER_effectStateChanges;
#endif
