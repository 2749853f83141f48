/* Run with no Vulkan driver: the error names the cause and the way out. */

#include "support.h"

int main(void) {
    FNA3D_HookLogFunctions(hear_info, hear_warning, hear_error);
    FNA3D_PresentationParameters presentation = {.backBufferWidth = 8, .backBufferHeight = 8};
    CHECK(FNA3D_CreateDevice(&presentation, 0) == NULL);
    CHECK(heard.errors == 1);
    CHECK(strstr(heard.text, "Vulkan") && strstr(heard.text, "driver"));
    FILE *debian = fopen("/etc/debian_version", "r");
#ifdef _WIN32
    /* Wine shows a program the files of Linux. */
    debian = NULL;
#endif
    CHECK(!debian == !strstr(heard.text, "mesa-vulkan-drivers"));
    fputs(heard.text, stdout);
}
