//! Running out of memory must cost a game one image, not its process. Rust aborts when an ordinary allocation fails, and
//! the libraries make such allocations, so a call into one is preceded by a trial allocation of what it can need,
//! unless that is only a few pages.

use std::hint::black_box;

use super::error::Error;

/// Covers a library's tables, windows and other buffers whose size does not depend on the image.
const FIXED_BYTES: u64 = 1 << 20;

/// Checks that `bytes` of working memory are available. The trial touches no pages, so it is quick at any size.
pub fn check_available(bytes: u64) -> Result<(), Error> {
    let bytes = bytes + FIXED_BYTES;
    let mut trial = Vec::<u8>::new();
    let is_available = usize::try_from(bytes).is_ok_and(|bytes| trial.try_reserve_exact(bytes).is_ok());
    // The compiler may otherwise remove an allocation that nothing uses.
    black_box(&mut trial);
    if is_available { Ok(()) } else { Err(Error::Memory(bytes)) }
}
