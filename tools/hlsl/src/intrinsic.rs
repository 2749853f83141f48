//! The built-in functions of Shader Models 2 and 3, and their signatures.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// Works on each component alone.
    Each(Componentwise),
    All,
    Any,
    Clip,
    ColorToBytes,
    Cross,
    Determinant,
    Distance,
    Dot,
    Dst,
    FaceForward,
    Length,
    Lit,
    /// Its operands have the shapes of matrices that can be multiplied.
    Mul,
    /// It is only for texture shaders, which old effects carry and FNA never runs.
    Noise,
    Normalize,
    Reflect,
    Refract,
    Sample(Lookup),
}

#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Componentwise {
    Abs, Acos, Asin, Atan, Atan2, Ceil, Clamp, Cos, Cosh, Ddx, Ddy, Degrees, Exp, Exp2, Exponent, Floor, Fmod, Frac,
    Fwidth, IsFinite, IsInf, IsNan, Ldexp, Lerp, Log, Log10, Log2, Mad, Max, Min, Negate, Pow, Radians, Rcp, Round,
    Rsqrt, Saturate, Select, Sign, Sin, Sinh, Smoothstep, Sqrt, Step, Tan, Tanh, Trunc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    Line,
    Plane,
    Volume,
    Cube,
}

impl Dimension {
    pub fn coordinates(self) -> usize {
        match self {
            Self::Line => 1,
            Self::Plane => 2,
            Self::Volume | Self::Cube => 3,
        }
    }
}

/// How a lookup finds its mip level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    Plain,
    Projected,
    Biased,
    Level,
    Gradients,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lookup {
    pub dimension: Dimension,
    pub mode: Mode,
}

impl Lookup {
    /// From a name such as `tex2Dlod`.
    pub fn find(name: &str, arguments: usize) -> Option<Self> {
        use Dimension::*;
        let dimensions = [("tex1D", Line), ("tex2D", Plane), ("tex3D", Volume), ("texCUBE", Cube)];
        let (suffix, dimension) = dimensions.iter().find_map(|&(start, it)| Some((name.strip_prefix(start)?, it)))?;
        let mode = match suffix {
            "" if arguments == 4 => Mode::Gradients,
            "" => Mode::Plain,
            "proj" => Mode::Projected,
            "bias" => Mode::Biased,
            "lod" => Mode::Level,
            "grad" => Mode::Gradients,
            _ => return None,
        };
        Some(Self { dimension, mode })
    }
}

/// How a function's arguments are converted, and what it returns. Arguments first take a common shape.
#[derive(Clone, Copy)]
pub enum Signature {
    /// Floats, to the same.
    Floats,
    /// Integers or floats, to the same.
    Numbers,
    FloatsToBools,
    NumbersToInts,
    /// Float vectors, to the same.
    Vectors,
    VectorsToScalar,
    BoolsToBool,
    FloatsToNothing,
    /// Float vectors of these lengths, to one of that length.
    Fixed(&'static [usize], usize),
}

/// The functions whose signatures are regular, with their counts of arguments.
pub fn find(name: &str) -> Option<(Intrinsic, usize, Signature)> {
    use Componentwise::*;
    use Signature::*;
    let each = |function, count, signature| (Intrinsic::Each(function), count, signature);
    Some(match name {
        "abs" => each(Abs, 1, Numbers),
        "acos" => each(Acos, 1, Floats),
        "all" => (Intrinsic::All, 1, BoolsToBool),
        "any" => (Intrinsic::Any, 1, BoolsToBool),
        "asin" => each(Asin, 1, Floats),
        "atan" => each(Atan, 1, Floats),
        "atan2" => each(Atan2, 2, Floats),
        "ceil" => each(Ceil, 1, Floats),
        "clamp" => each(Clamp, 3, Numbers),
        "clip" => (Intrinsic::Clip, 1, FloatsToNothing),
        "cos" => each(Cos, 1, Floats),
        "cosh" => each(Cosh, 1, Floats),
        "cross" => (Intrinsic::Cross, 2, Fixed(&[3, 3], 3)),
        "D3DCOLORtoUBYTE4" => (Intrinsic::ColorToBytes, 1, Fixed(&[4], 4)),
        "ddx" => each(Ddx, 1, Floats),
        "ddy" => each(Ddy, 1, Floats),
        "degrees" => each(Degrees, 1, Floats),
        "distance" => (Intrinsic::Distance, 2, VectorsToScalar),
        "dot" => (Intrinsic::Dot, 2, VectorsToScalar),
        "dst" => (Intrinsic::Dst, 2, Fixed(&[4, 4], 4)),
        "exp" => each(Exp, 1, Floats),
        "exp2" => each(Exp2, 1, Floats),
        "faceforward" => (Intrinsic::FaceForward, 3, Vectors),
        "floor" => each(Floor, 1, Floats),
        "fmod" => each(Fmod, 2, Floats),
        "frac" => each(Frac, 1, Floats),
        "fwidth" => each(Fwidth, 1, Floats),
        "isfinite" => each(IsFinite, 1, FloatsToBools),
        "isinf" => each(IsInf, 1, FloatsToBools),
        "isnan" => each(IsNan, 1, FloatsToBools),
        "ldexp" => each(Ldexp, 2, Floats),
        "length" => (Intrinsic::Length, 1, VectorsToScalar),
        "lerp" => each(Lerp, 3, Floats),
        "lit" => (Intrinsic::Lit, 3, Fixed(&[1, 1, 1], 4)),
        "log" => each(Log, 1, Floats),
        "log10" => each(Log10, 1, Floats),
        "log2" => each(Log2, 1, Floats),
        "mad" => each(Mad, 3, Numbers),
        "max" => each(Max, 2, Numbers),
        "min" => each(Min, 2, Numbers),
        "noise" => (Intrinsic::Noise, 1, VectorsToScalar),
        "normalize" => (Intrinsic::Normalize, 1, Vectors),
        "pow" => each(Pow, 2, Floats),
        "radians" => each(Radians, 1, Floats),
        "rcp" => each(Rcp, 1, Floats),
        "reflect" => (Intrinsic::Reflect, 2, Vectors),
        "refract" => (Intrinsic::Refract, 3, Vectors),
        "round" => each(Round, 1, Floats),
        "rsqrt" => each(Rsqrt, 1, Floats),
        "saturate" => each(Saturate, 1, Floats),
        "sign" => each(Sign, 1, NumbersToInts),
        "sin" => each(Sin, 1, Floats),
        "sinh" => each(Sinh, 1, Floats),
        "smoothstep" => each(Smoothstep, 3, Floats),
        "sqrt" => each(Sqrt, 1, Floats),
        "step" => each(Step, 2, Floats),
        "tan" => each(Tan, 1, Floats),
        "tanh" => each(Tanh, 1, Floats),
        "trunc" => each(Trunc, 1, Floats),
        _ => return None,
    })
}
