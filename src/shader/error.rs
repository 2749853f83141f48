//! Why a shader is refused, and the limits that it can exceed.
//!
//! Every limit is at least Direct3D 9's, so no shader that it accepts meets one.

/// The size of a shader, with its comments, which hold debug information.
pub const MAX_BYTES: usize = 16 << 20;
/// Instructions, once every call is replaced by its subroutine, as drivers do. Direct3D 9 stops at 32,768 slots.
pub const MAX_INSTRUCTIONS: usize = 65_536;
/// Branches and loops inside each other, in one routine. Direct3D 9 allows 24 static and 24 dynamic levels.
pub const MAX_NESTING: usize = 64;
/// Calls inside each other. Direct3D 9 allows 4.
pub const MAX_CALL_DEPTH: usize = 8;
/// Values that a pixel shader takes from the vertex shader: what every Vulkan device has room for. Direct3D 9 has 10.
pub const MAX_VARYINGS: usize = 14;
/// Iterations of one loop, as in Direct3D 9. A larger count is cut to this.
pub const MAX_LOOP_COUNT: i32 = 255;
/// Iterations of all loops together for one vertex or pixel, where loops nest more than two deep. After it, every loop ends.
pub const MAX_ITERATIONS: i32 = 1 << 18;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{fault} (at byte {offset} of the shader)")]
pub struct ShaderError {
    pub offset: usize,
    pub fault: Fault,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("the shader is larger than {MAX_BYTES} bytes")]
    TooLarge,
    #[error("the shader has more than {MAX_INSTRUCTIONS} instructions, counting subroutines at each call")]
    TooManyInstructions,
    #[error("the bytecode stops before its end token")]
    Truncated,
    #[error("{0:#010x} is not the version of a Direct3D 9 shader from model 1.1 to 3.0")]
    Version(u32),
    #[error("opcode {0} is not in this shader model")]
    Opcode(u16),
    #[error("`{0}` has the wrong number of operands")]
    Length(&'static str),
    #[error("`{0}` has unknown control bits")]
    Control(&'static str),
    #[error("register type {0} is not in this shader model")]
    RegisterType(u32),
    #[error("register {0} is not in this shader model")]
    RegisterIndex(String),
    #[error("`{0}` cannot take {1} there")]
    Operand(&'static str, String),
    #[error("modifier {0} is not allowed there")]
    Modifier(u32),
    #[error("this relative address is not allowed")]
    Relative,
    #[error("`{0}` cannot be predicated")]
    Predicated(&'static str),
    #[error("{0:#010x} declares no known usage or texture type")]
    Declaration(u32),
    #[error("{0} is not declared")]
    Undeclared(String),
    #[error("{0} is declared twice")]
    Redeclared(String),
    #[error("the shader reads more than {MAX_VARYINGS} interpolated values")]
    TooManyVaryings,
    #[error("`{0}` does not follow its matrix rows in the stages before it")]
    MatrixRows(&'static str),
    #[error("`{0}` is out of place in the flow control around it")]
    Misplaced(&'static str),
    #[error("`{0}` is never closed")]
    Unclosed(&'static str),
    #[error("flow control nests deeper than {MAX_NESTING}")]
    Nesting,
    #[error("calls nest deeper than {MAX_CALL_DEPTH}")]
    CallDepth,
    #[error("no label l{0} follows this call")]
    Label(u16),
}

impl Fault {
    pub(super) fn at(self, offset: usize) -> ShaderError {
        ShaderError { offset, fault: self }
    }
}
