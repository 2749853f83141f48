//! Direct3D 9 shader bytecode: parsed, disassembled and translated to SPIR-V.
