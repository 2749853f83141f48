/* What vulkan.c sends to the window. Its wParam says from which function. */

#include <windows.h>

enum { DRIVER_MESSAGE = WM_APP + 0x123 };
enum SwapchainCall { CALL_CREATE, CALL_DESTROY, CALL_ACQUIRE, CALL_PRESENT, CALL_COUNT };
