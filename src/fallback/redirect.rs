//! What `fnavk run` agrees on with its module in the loader and with the library. `tools/redirect` includes this file.

use std::ffi::CStr;

/// The variable that names the build of fnavk to load in the place of a game's FNA3D.
pub const LIBRARY_VARIABLE: &str = "FNAVK_RUN_LIBRARY";
/// No file can have this path. Opening it as a library gives the FNA3D that was replaced.
pub const REPLACED_ALIAS: &CStr = c"/dev/null/replaced-by-fnavk";
