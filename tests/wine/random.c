/* bcryptprimitives.dll, which Rust's standard library imports. Windows 10 has it, and Wine 8.0 does not. */

#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *data, SIZE_T length) {
    return RtlGenRandom(data, (ULONG)length);
}
