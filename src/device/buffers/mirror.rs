//! The CPU's copy of a small static buffer that the game may read.
//!
//! Games read their meshes back as they load them, for bounds and collisions. From video memory, each read would wait
//! for the GPU, which takes far longer than the copying. A large buffer has no mirror: there the copying dominates.

use crate::recorder::StridedRange;
use crate::xna::SetDataOptions;

const MAX_BYTES: u32 = 64 << 10;

/// The contents up to the last byte that was written. The rest reads as zero.
#[derive(Default)]
pub struct Mirror(Vec<u8>);

impl Mirror {
    pub fn new(is_dynamic: bool, is_write_only: bool, size: u32) -> Option<Self> {
        (!is_dynamic && !is_write_only && size <= MAX_BYTES).then(Self::default)
    }

    #[inline(never)]
    pub fn write(&mut self, range: StridedRange, options: SetDataOptions, packed: &[u8]) {
        if options == SetDataOptions::Discard {
            self.0.clear();
        }
        self.0.resize(self.0.len().max(range.end() as usize), 0);
        range.scatter(packed, &mut self.0);
    }

    /// The span from the first element on, as far as it has contents.
    pub fn span(&self, range: StridedRange) -> &[u8] {
        self.0.get(range.offset as usize..).unwrap_or_default()
    }
}
