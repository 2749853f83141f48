//! States whose values come from parameters or expressions.
//!
//! The file records the type of the expression, but a host reads the type that the state has in Direct3D. So every
//! computed value is converted by the state's number.

use super::types::Scalar;

/// The type in which a host reads a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateType {
    Scalar(Scalar),
    /// An integer, into which three or four floats are packed as a `D3DCOLOR`.
    Color,
}

impl StateType {
    /// `number` is the state's number in the file.
    pub fn of(number: u32) -> Self {
        match number {
            // These are the switches, from ZWriteEnable to SRGBTexture.
            3..=5
            | 12..=15
            | 21
            | 22
            | 47
            | 48
            | 51..=53
            | 62
            | 63
            | 67
            | 72
            | 78
            | 80
            | 87
            | 88
            | 97
            | 99
            | 145
            | 149
            | 157
            | 175 => Self::Scalar(Scalar::Bool),
            // These are fog distances, point sizes, tweening, the biases and tessellation.
            18..=20 | 60 | 61 | 64..=66 | 71 | 74 | 79 | 81..=86 | 98 | 121 | 172 => Self::Scalar(Scalar::Float),
            // These are bump mapping, transforms, materials, lights and float shader constants.
            112..=115 | 117 | 118 | 123..=131 | 133..=144 | 148 | 151..=156 | 159..=163 => Self::Scalar(Scalar::Float),
            // These are FogColor, TextureFactor, Ambient, BlendFactor, a texture stage's Constant and BorderColor.
            16 | 30 | 49 | 96 | 120 | 168 => Self::Color,
            _ => Self::Scalar(Scalar::Int),
        }
    }

    pub fn scalar(self) -> Scalar {
        match self {
            Self::Scalar(scalar) => scalar,
            Self::Color => Scalar::Int,
        }
    }
}

/// A state whose value is worked out again at each apply.
#[derive(Debug)]
pub struct ComputedState {
    /// Where each of its components lies in the array of values.
    pub words: Vec<usize>,
    pub state_type: StateType,
    pub from: Computation,
}

#[derive(Debug)]
pub enum Computation {
    /// The components of a parameter. A selector moves them on to a later element of its array.
    Copy {
        words: Vec<usize>,
        scalar: Scalar,
        selector: Option<Selector>,
    },
    Expression(usize),
}

/// An expression that chooses an element of an array.
#[derive(Clone, Copy, Debug)]
pub struct Selector {
    pub expression: usize,
    pub elements: usize,
    /// The words of one element.
    pub stride: usize,
}

impl Selector {
    /// The distance in words to the chosen element. An index outside the array takes the nearer end.
    #[inline(always)]
    pub fn offset(&self, index: f64) -> usize {
        (truncate(index) as usize).min(self.elements - 1) * self.stride
    }
}

impl ComputedState {
    /// Converts and stores a result of `count` components. `component` gives each, and may read `values` for it.
    pub fn store(&self, values: &mut [u32], count: usize, component: impl Fn(&[u32], usize) -> f64) {
        if self.state_type == StateType::Color && count >= 3 {
            let byte = |index| (component(values, index).clamp(0.0, 1.0) * 255.0).round() as u8;
            let alpha = if count > 3 { byte(3) } else { 0 };
            values[self.words[0]] = u32::from_be_bytes([alpha, byte(0), byte(1), byte(2)]);
            return;
        }
        let scalar = self.state_type.scalar();
        for (index, &word) in self.words.iter().enumerate().take(count) {
            let number = component(values, index);
            values[word] = scalar.encode(if scalar == Scalar::Int { truncate(number) } else { number });
        }
    }
}

/// Drops the fraction as D3DX does, whose results are floats: 0.7 times 10 is 7 there, though a double falls short of it.
/// A whole number is kept as it is, since a mask needs all 32 bits.
#[inline(always)]
fn truncate(number: f64) -> f64 {
    let is_whole = number as i64 as f64 == number;
    if is_whole { number } else { f64::from(number as f32).trunc() }
}
