/* Run with no Vulkan driver: the error names the cause and the way out. */

#include "support.h"

int main(void) {
    FNA3D_HookLogFunctions(hear_info, hear_warning, hear_error);
    FNA3D_PresentationParameters presentation = {.backBufferWidth = 8, .backBufferHeight = 8};
    CHECK(FNA3D_CreateDevice(&presentation, 0) == NULL);
    CHECK(heard.errors == 1);
    CHECK(strstr(heard.text, "Vulkan") && strstr(heard.text, "driver") && strstr(heard.text, "mesa-vulkan-drivers"));
    fputs(heard.text, stdout);
}
