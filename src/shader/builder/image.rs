//! Declares and samples textures.
//!
//! Each is a combined image sampler, because Direct3D 9 binds a texture and its sampler state to the same slot.

use super::{Builder, Float, Float4, Id};
use crate::xna::TextureKind;
use spirv::{Dim, ImageFormat, ImageOperands, Op, StorageClass};

#[derive(Clone, Copy)]
pub struct Sampler {
    variable: Id,
    ty: Id,
    kind: TextureKind,
}

/// How the mip level is chosen.
#[derive(Clone, Copy)]
pub enum Lod {
    Implicit,
    Bias(Float),
    Explicit(Float),
    Gradients([Float4; 2]),
}

impl Builder {
    pub fn sampler(&mut self, set: u32, binding: u32, kind: TextureKind) -> Sampler {
        let dimension = match kind {
            TextureKind::Flat => Dim::Dim2D,
            TextureKind::Cube => Dim::DimCube,
            TextureKind::Volume => Dim::Dim3D,
        };
        let (float, [depth, arrayed, multisampled, sampled]) = (self.type_of::<f32, 1>(), [0, 0, 0, 1]);
        let operands = [float, dimension as u32, depth, arrayed, multisampled, sampled, ImageFormat::Unknown as u32];
        let image = self.intern(Op::TypeImage, None, &operands);
        let ty = self.intern(Op::TypeSampledImage, None, &[image]);
        Sampler { variable: self.bound_resource(ty, StorageClass::UniformConstant, set, binding), ty, kind }
    }

    /// Components that the kind of texture has no use for are ignored.
    pub fn sample(&mut self, sampler: Sampler, coordinates: Float4, level: Lod) -> Float4 {
        let image = self.instruction(Op::Load, sampler.ty, &[sampler.variable]);
        let mut fit = |vector| match sampler.kind {
            TextureKind::Flat => self.leading::<f32, 2>(vector).id,
            TextureKind::Cube | TextureKind::Volume => self.leading::<f32, 3>(vector).id,
        };
        let at = fit(coordinates);
        let (op, operands): (Op, &[u32]) = match level {
            Lod::Implicit => (Op::ImageSampleImplicitLod, &[image, at]),
            Lod::Bias(bias) => (Op::ImageSampleImplicitLod, &[image, at, ImageOperands::BIAS.bits(), bias.id]),
            Lod::Explicit(lod) => (Op::ImageSampleExplicitLod, &[image, at, ImageOperands::LOD.bits(), lod.id]),
            Lod::Gradients([x, y]) => {
                (Op::ImageSampleExplicitLod, &[image, at, ImageOperands::GRAD.bits(), fit(x), fit(y)])
            }
        };
        self.value(op, operands)
    }
}
