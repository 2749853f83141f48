//! Direct3D 9 shaders: parsing, translation, and their results on the GPU.

mod parsing;
mod programs;
mod random;
mod translation;
