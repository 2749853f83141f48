#include <FNA3D.h>

int main(void) {
    return FNA3D_LinkedVersion() == FNA3D_COMPILED_VERSION ? 0 : 1;
}
