//! Shader models.
//!
//! Models that are encoded alike are not told apart, so a 2.0 shader may use what 2.x has.

use crate::xna::Stage;

bitflags::bitflags! {
    /// A set of shader models.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Models: u8 {
        const VS1 = 1;
        const VS2 = 1 << 1;
        const VS3 = 1 << 2;
        /// Pixel shaders 1.1 to 1.3.
        const PS11 = 1 << 3;
        const PS14 = 1 << 4;
        const PS2 = 1 << 5;
        const PS3 = 1 << 6;
    }
}

impl Models {
    pub const VS: Self = Self::VS1.union(Self::VS2).union(Self::VS3);
    pub const PS: Self = Self::VS.complement();
    /// Pixel shaders 1.1 to 1.4.
    pub const PS1X: Self = Self::PS11.union(Self::PS14);
    /// Both stages from model 2.0 on.
    pub const FROM_SM2: Self = Self::VS1.union(Self::PS1X).complement();
    pub const ALL: Self = Self::all();
}

#[derive(Clone, Copy, Debug)]
pub struct Version {
    pub stage: Stage,
    pub major: u8,
    pub minor: u8,
    model: Models,
}

impl Version {
    pub fn from_token(token: u32) -> Option<Self> {
        let (stage, model) = match token {
            0xfffe_0100..=0xfffe_0101 => (Stage::Vertex, Models::VS1),
            0xfffe_0200..=0xfffe_0201 => (Stage::Vertex, Models::VS2),
            0xfffe_0300 => (Stage::Vertex, Models::VS3),
            0xffff_0100..=0xffff_0103 => (Stage::Pixel, Models::PS11),
            0xffff_0104 => (Stage::Pixel, Models::PS14),
            0xffff_0200..=0xffff_0201 => (Stage::Pixel, Models::PS2),
            0xffff_0300 => (Stage::Pixel, Models::PS3),
            _ => return None,
        };
        Some(Self { stage, major: (token >> 8) as u8, minor: token as u8, model })
    }

    pub fn is(self, models: Models) -> bool {
        models.contains(self.model)
    }
}
