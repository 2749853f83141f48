//! Why an effect is refused, and the limits that it can exceed.
//!
//! Every error has a byte offset. Counts have no limits of their own: one budget keeps a load in proportion to its file.

use crate::shader;

/// The size of an effect.
pub const MAX_BYTES: usize = 32 << 20;
/// Structs inside each other.
pub const MAX_STRUCT_DEPTH: usize = 16;
/// The registers of each kind in a preshader.
pub const MAX_PRESHADER_REGISTERS: usize = 4096;
/// How many times its own size an effect may take once decoded. Records refer to each other by offset, so a small file
/// can name one large value many times. Microsoft's compiler never does.
pub const MAX_EXPANSION: usize = 8;
/// What an effect of any size may take besides.
const FREE_EXPANSION_BYTES: usize = 256 << 10;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{fault} (at byte {offset})")]
pub struct EffectError {
    /// From the start of the file, wrapper included.
    pub offset: usize,
    pub fault: Fault,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error(
        "this is {0}, not a compiled Direct3D 9 effect; compile the .fx source with `fnavk compile` or `fxc /T fx_2_0`"
    )]
    OtherFormat(&'static str),
    #[error(
        "this is an Xbox 360 effect; use the game's Windows content, or compile the .fx source with `fnavk compile` or `fxc /T fx_2_0`"
    )]
    Xbox360,
    #[error("this is an XNB content file, not the effect inside it; load it through the ContentManager")]
    Xnb,
    #[error("the effect is larger than {MAX_BYTES} bytes")]
    TooLarge,
    #[error("the effect's records decode to more than {MAX_EXPANSION} times its size")]
    Expansion,
    #[error("the effect is cut short or damaged: a record runs past the end of its data")]
    Truncated,
    #[error("class {class} with type {kind} is not a parameter type that can stand here")]
    Type { class: u32, kind: u32 },
    #[error("a value of {0} by {1} numbers is not a scalar, vector or matrix")]
    Shape(u32, u32),
    #[error("structs nest deeper than {MAX_STRUCT_DEPTH}")]
    StructDepth,
    #[error("there is no {0} {1}")]
    Missing(&'static str, u32),
    #[error("the effect has no parameter `{0}`")]
    UnknownParameter(String),
    #[error("the parameter `{0}` has the wrong type for its use")]
    ParameterUse(String),
    #[error("a pass has a shader of one stage in the place of the other")]
    WrongStage,
    #[error("a shader is not valid: {0}")]
    Shader(shader::Fault),
    #[error("a preshader {0}")]
    Preshader(&'static str),
    #[error("preshader instruction {0:#010x} is unknown or has the wrong operands")]
    PreshaderInstruction(u32),
    #[error("a preshader uses more than {MAX_PRESHADER_REGISTERS} registers of one kind")]
    PreshaderRegisters,
}

impl Fault {
    pub(super) fn at(self, offset: usize) -> EffectError {
        EffectError { offset, fault: self }
    }
}

pub(super) type Result<T> = std::result::Result<T, EffectError>;

/// Keeps the time and memory of a parse in proportion to the file.
pub(super) struct Budget(usize);

impl Budget {
    pub fn for_file(length: usize) -> Self {
        Self(length * MAX_EXPANSION + FREE_EXPANSION_BYTES)
    }

    pub fn spend(&mut self, bytes: usize, offset: usize) -> Result<()> {
        self.0 = self.0.checked_sub(bytes).ok_or_else(|| Fault::Expansion.at(offset))?;
        Ok(())
    }
}
