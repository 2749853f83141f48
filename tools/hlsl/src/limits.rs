//! The limits that turn a runaway source into a quick refusal. `docs/writing-effects.md` states them.

pub const FILE_BYTES: usize = 16 << 20;
pub const INCLUDE_DEPTH: usize = 64;
/// Tokens read from files or made by macros. A long one counts once for every 16 bytes.
pub const TOKENS: usize = 4_000_000;
/// Brackets, statements, operators and macro calls within each other.
pub const NESTING: usize = 1000;
/// The numbers in one variable.
pub const COMPONENTS: usize = 1 << 16;
pub const UNROLLED_ITERATIONS: usize = 1024;
/// Operations on single numbers in one effect, once its calls are inlined and its loops unrolled.
pub const OPERATIONS: usize = 10_000_000;
/// Operations that one shader keeps.
pub const SHADER_NODES: usize = 1_000_000;
/// Enough for `NESTING` in a debug build. Only the pages that are touched take memory.
pub const STACK_BYTES: usize = 128 << 20;
