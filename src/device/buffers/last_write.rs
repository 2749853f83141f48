//! The CPU's copy of a buffer's last write, if that is short enough to be one quad's vertices or indices.
//!
//! It lets the device see where a full-screen quad lies. The buffer's own memory is too slow to read back.

use crate::recorder::StridedRange;

/// Six vertices of 64 bytes.
const MAX_BYTES: usize = 384;

#[derive(Default)]
pub struct LastWrite {
    offset: u32,
    /// Empty if they have not been kept.
    bytes: Vec<u8>,
}

impl LastWrite {
    /// Called for every write. Most small writes are sprites, whose copying `is_wanted` can spare.
    #[inline(always)]
    pub fn replace(&mut self, range: StridedRange, bytes: &[u8], is_wanted: bool) {
        self.bytes.clear();
        if is_wanted && range.is_packed() && bytes.len() <= MAX_BYTES {
            self.offset = range.offset;
            self.bytes.extend_from_slice(bytes);
        }
    }

    /// Gives bytes of the buffer, if they are all among those kept.
    pub fn get(&self, offset: i64, length: u32) -> Option<&[u8]> {
        self.bytes.get(usize::try_from(offset - i64::from(self.offset)).ok()?..)?.get(..length as usize)
    }
}
