//! The preshader instruction set.
//!
//! The compiler lifts this code out of shaders, so zero times anything is zero here as it is there. Otherwise the results
//! are those of D3DX.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Mov,
    Neg,
    Rcp,
    Frc,
    Exp,
    Log,
    Rsq,
    Sin,
    Cos,
    Asin,
    Acos,
    Atan,
    Min,
    Max,
    Lt,
    Ge,
    Add,
    Mul,
    Atan2,
    Div,
    Cmp,
    Movc,
    /// Sums its lanes into one component.
    Dot,
    /// A dot product of operands that are not consecutive: the first half of the sources with the second.
    DotSwiz,
    /// Takes its lanes as a point, and gives one component.
    Noise,
}

impl Operation {
    pub fn decode(code: u32, sources: u32) -> Option<Self> {
        Some(match (code, sources) {
            (0x100, 1) => Self::Mov,
            (0x101, 1) => Self::Neg,
            (0x103, 1) => Self::Rcp,
            (0x104, 1) => Self::Frc,
            (0x105, 1) => Self::Exp,
            (0x106, 1) => Self::Log,
            (0x107, 1) => Self::Rsq,
            (0x108, 1) => Self::Sin,
            (0x109, 1) => Self::Cos,
            (0x10A, 1) => Self::Asin,
            (0x10B, 1) => Self::Acos,
            (0x10C, 1) => Self::Atan,
            (0x200, 2) => Self::Min,
            (0x201, 2) => Self::Max,
            (0x202, 2) => Self::Lt,
            (0x203, 2) => Self::Ge,
            (0x204, 2) => Self::Add,
            (0x205, 2) => Self::Mul,
            (0x206, 2) => Self::Atan2,
            (0x208, 2) => Self::Div,
            (0x300, 3) => Self::Cmp,
            (0x301, 3) => Self::Movc,
            (0x500, 2) => Self::Dot,
            (0x502, 1) => Self::Noise,
            (0x70E, 4 | 6 | 8) => Self::DotSwiz,
            _ => return None,
        })
    }

    /// The function that combines the lanes into one component, if the operation gives only one. Unused lanes are zero.
    #[inline]
    pub fn reduction(self) -> Option<fn([f64; 4]) -> f64> {
        match self {
            Self::Dot => Some(|lanes| lanes.iter().sum()),
            Self::Noise => Some(noise),
            Self::Mov | Self::Neg | Self::Rcp | Self::Frc | Self::Exp | Self::Log | Self::Rsq => None,
            Self::Sin | Self::Cos | Self::Asin | Self::Acos | Self::Atan | Self::Atan2 => None,
            Self::Min | Self::Max | Self::Lt | Self::Ge | Self::Add | Self::Mul | Self::Div => None,
            Self::Cmp | Self::Movc | Self::DotSwiz => None,
        }
    }

    /// Returns one lane's result.
    #[inline]
    pub fn apply(self, sources: usize, mut source: impl FnMut(usize) -> f64) -> f64 {
        let first = source(0);
        match self {
            Self::Mov | Self::Noise => first,
            Self::Neg => -first,
            Self::Rcp => first.recip(),
            Self::Frc => first - first.floor(),
            Self::Exp => first.exp2(),
            // D3DX gives 0 here, where a shader gives the lowest float.
            Self::Log if first == 0.0 => 0.0,
            Self::Log => first.abs().log2(),
            Self::Rsq => first.abs().sqrt().recip(),
            Self::Sin => first.sin(),
            Self::Cos => first.cos(),
            Self::Asin => first.asin(),
            Self::Acos => first.acos(),
            Self::Atan => first.atan(),
            Self::Min => first.min(source(1)),
            Self::Max => first.max(source(1)),
            Self::Lt => u8::from(first < source(1)).into(),
            Self::Ge => u8::from(first >= source(1)).into(),
            Self::Add => first + source(1),
            Self::Mul | Self::Dot => multiply(first, source(1)),
            Self::Atan2 => first.atan2(source(1)),
            Self::Div if first == 0.0 => 0.0,
            Self::Div => first / source(1),
            Self::Cmp => source(if first >= 0.0 { 1 } else { 2 }),
            Self::Movc => source(if first != 0.0 { 1 } else { 2 }),
            Self::DotSwiz => (0..sources / 2).map(|term| multiply(source(term), source(term + sources / 2))).sum(),
        }
    }
}

/// Zero times anything is zero, infinity included.
fn multiply(left: f64, right: f64) -> f64 {
    if left == 0.0 || right == 0.0 { 0.0 } else { left * right }
}

/// Perlin noise, from -1 to 1: a smooth blend of random slopes through the whole-numbered points around `point`.
fn noise(point: [f64; 4]) -> f64 {
    let mix = |hash: u32| (hash ^ hash >> 15).wrapping_mul(0x9E37_79B1).wrapping_add(1).rotate_left(13);
    let from_corner = |corner: usize| {
        let location: [f64; 4] = std::array::from_fn(|axis| point[axis].floor() + (corner >> axis & 1) as f64);
        let slopes = location.iter().fold(1, |hash, &along| mix(mix(hash ^ along as i64 as u32))).to_le_bytes();
        let (mut height, mut weight) = (0.0, 1.0);
        for axis in 0..4 {
            let distance = point[axis] - location[axis];
            let nearness = 1.0 - distance.abs();
            height += distance * (f64::from(slopes[axis]) / 127.5 - 1.0);
            weight *= nearness * nearness * (3.0 - 2.0 * nearness);
        }
        height * weight
    };
    (0..16).map(from_corner).sum::<f64>().clamp(-1.0, 1.0)
}
