//! Translates a vertex shader's inputs and outputs.
//!
//! It is translated for a pixel shader's inputs, and writes exactly those, so the two interfaces always match.

use super::{MISSING, Translator, WHITE};
use crate::shader::Shader;
use crate::shader::builder::{Float4, Guard, Range, Slot};
use crate::shader::instruction::File;
use crate::shader::version::Models;
use crate::xna::{MAX_ATTRIBUTES, Semantic, Usage};
use spirv::BuiltIn;

/// How a vertex element reaches the shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum InputKind {
    /// There is no attribute, and the input reads (0, 0, 0, 1).
    #[default]
    Missing,
    Float,
    /// Integers, which become floats of the same value.
    Unsigned,
    Signed,
}

/// What a vertex shader's SPIR-V depends on besides the shader and its outputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct VertexVariant {
    /// In the order of [`Shader::inputs`].
    pub inputs: [InputKind; MAX_ATTRIBUTES],
    /// Whether points are drawn, which need a size.
    pub points: bool,
    /// Whether the driver folds a guarded product into one instruction.
    pub legacy_multiply: bool,
    /// Whether reads through `a0` go to a storage buffer. A constant cache serves one address at a time, and each vertex
    /// of a skinned mesh can ask for other bones.
    pub storage_constants: bool,
}

/// No vertex format has integers of more than 16 bits.
const LARGEST_INTEGER: f32 = 65536.0;

/// Translates `vertex`, which must be a vertex shader. `outputs` are the [`Shader::inputs`] of a pixel shader.
pub fn translate_vertex(vertex: &Shader, outputs: &[Semantic], variant: &VertexVariant) -> Vec<u32> {
    // A clamp would turn NaN into a number, and games hide a vertex by putting it at NaN.
    let guard = if variant.legacy_multiply { Guard::Native } else { Guard::Select };
    let mut translator = Translator::new(vertex, &[], guard);
    if variant.storage_constants && vertex.constants.is_read_through_address() {
        translator.indexed_block = Some(translator.spirv.storage_block(3, 0));
    }
    for (location, (element, kind)) in vertex.interface.inputs.iter().zip(variant.inputs).enumerate() {
        let (spirv, slot) = (&mut translator.spirv, Slot::Location(location));
        let value = match kind {
            InputKind::Missing => continue,
            InputKind::Float => spirv.input(slot),
            InputKind::Unsigned => {
                let integers = spirv.input(slot);
                spirv.unsigned_to_float(integers).within(Range::up_to(LARGEST_INTEGER))
            }
            InputKind::Signed => {
                let integers = spirv.input(slot);
                spirv.signed_to_float(integers).within(Range::up_to(LARGEST_INTEGER))
            }
        };
        translator.store(element.register, element.mask, value);
    }
    translator.finish(|translator| {
        let position = translator.vertex_output(Semantic::POSITION);
        translator.spirv.output(Slot::BuiltIn(BuiltIn::Position), position);
        for (location, &semantic) in outputs.iter().enumerate() {
            let value = translator.vertex_output(semantic);
            translator.spirv.output(Slot::Location(location), value);
        }
        if variant.points {
            translator.point_size();
        }
    })
}

impl Translator<'_> {
    fn vertex_output(&mut self, semantic: Semantic) -> Float4 {
        let is_diffuse = semantic == Semantic { usage: Usage::Color, index: 0 } && !self.shader.version.is(Models::VS3);
        let missing = self.spirv.constant(if is_diffuse { WHITE } else { MISSING });
        let Some(element) = self.shader.interface.output(semantic) else { return missing };
        let value = self.load(element.register);
        if element.register.file == File::VertexColor {
            self.spirv.clamp(value, 0.0, 1.0)
        } else {
            self.spirv.merge(element.mask, value, missing)
        }
    }

    fn point_size(&mut self) {
        let size = match self.shader.interface.output(Semantic { usage: Usage::PointSize, index: 0 }) {
            Some(element) => {
                let value = self.load(element.register);
                let size = self.spirv.component(value, element.mask.components().next().unwrap_or(0));
                // Vulkan leaves a size of zero or less undefined; Direct3D 9's default minimum is 1.
                let smallest = self.spirv.all(1.0);
                self.spirv.max(size, smallest)
            }
            None => self.spirv.all(1.0),
        };
        self.spirv.output(Slot::BuiltIn(BuiltIn::PointSize), size);
    }
}
