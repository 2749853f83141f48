//! Reads arguments from a string of bytes. Most are plausible, so that a sequence gets far; a few are wild.

pub struct Input<'a>(pub &'a [u8]);

impl Input<'_> {
    /// Zero once the bytes have run out.
    pub fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        usize::from(self.byte()) % limit
    }

    pub fn one_of<T: Copy>(&mut self, values: &[T]) -> T {
        values[self.below(values.len())]
    }

    pub fn flag(&mut self) -> u8 {
        self.byte() & 1
    }

    /// `usual`, or rarely a value near it or far from it. None is a size that is accepted and takes long to fill.
    pub fn mostly(&mut self, usual: i32) -> i32 {
        match self.byte() {
            ..250 => usual,
            250..253 => usual.wrapping_add(self.one_of(&[-1, 1, 2, 3])),
            _ => self.one_of(&[0, -1, i32::MIN, i32::MAX, i32::MAX - 1, (1 << 30) + 1]),
        }
    }

    /// Mostly from 0 to `most`.
    pub fn up_to(&mut self, most: i32) -> i32 {
        let usual = i32::from(self.byte()) % (most.clamp(0, 255) + 1);
        self.mostly(usual)
    }

    pub fn float(&mut self) -> f32 {
        match self.byte() {
            byte @ ..240 => f32::from(byte) / 239.0,
            _ => self.one_of(&[-1.0, 2.0, 1e30, -1e30, f32::INFINITY, f32::NEG_INFINITY, f32::NAN]),
        }
    }

    /// The start and the length of a part of `0..side`, which is often all of it.
    pub fn span(&mut self, side: i32) -> (i32, i32) {
        if self.flag() == 0 {
            return (0, self.mostly(side));
        }
        let start = self.up_to(side);
        (start, self.up_to(side.saturating_sub(start)))
    }

    /// Mostly one of the newest, which may have been disposed; rarely null.
    pub fn recent<T: Copy + Default>(&mut self, made: &[T]) -> T {
        match self.byte() {
            250.. => T::default(),
            byte => made.iter().rev().nth(usize::from(byte) % made.len().clamp(1, 6)).copied().unwrap_or_default(),
        }
    }
}
