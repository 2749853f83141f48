/* What vulkan.c sends to the window. wParam names the function, and lParam is 1 if a new swapchain may be exclusive. */

#include <windows.h>

enum { DRIVER_MESSAGE = WM_APP + 0x123 };
enum SwapchainCall { CALL_CREATE, CALL_DESTROY, CALL_ACQUIRE, CALL_PRESENT, CALL_COUNT };
