//! A Direct3D 9 shader assembler and `fx_2_0` effect writer.
