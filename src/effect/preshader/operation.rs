//! The preshader instruction set.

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
}

pub const NOISE: u32 = 0x502;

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
            (0x70E, 4 | 6 | 8) => Self::DotSwiz,
            _ => return None,
        })
    }

    /// One lane's result. The code comes out of shaders, so it keeps their arithmetic.
    #[inline]
    pub fn apply(self, sources: usize, source: impl Fn(usize) -> f64) -> f64 {
        let first = source(0);
        match self {
            Self::Mov => first,
            Self::Neg => -first,
            Self::Rcp => first.recip(),
            Self::Frc => first - first.floor(),
            // Direct3D's base is 2. FNA3D's is e, and games' parameters have been tuned on that.
            Self::Exp => first.exp(),
            Self::Log => first.abs().ln(),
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
            Self::Div => {
                if first == 0.0 {
                    0.0
                } else {
                    first / source(1)
                }
            }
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
