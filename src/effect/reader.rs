//! A cursor over part of the file.
//!
//! The loader reads the file only through it, so every read is checked and every error has its offset.

use super::error::{Fault, Result};

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    rest: &'a [u8],
    offset: usize,
}

impl<'a> Reader<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        Self { rest: file, offset: 0 }
    }

    pub fn offset(&self) -> usize {
        self.offset
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// Moves past the next `length` bytes, and returns a reader of just them.
    pub fn take(&mut self, length: usize) -> Result<Self> {
        let (taken, rest) = self.rest.split_at_checked(length).ok_or_else(|| Fault::Truncated.at(self.offset))?;
        let taken = Self { rest: taken, offset: self.offset };
        *self = Self { rest, offset: self.offset + length };
        Ok(taken)
    }

    /// A reader that starts `distance` bytes further on.
    pub fn skipping(mut self, distance: usize) -> Result<Self> {
        self.take(distance).map(|_| self)
    }

    pub fn words<const COUNT: usize>(&mut self) -> Result<[u32; COUNT]> {
        let (words, _) = self.take(COUNT * 4)?.rest.as_chunks();
        Ok(std::array::from_fn(|index| u32::from_le_bytes(words[index])))
    }

    pub fn word(&mut self) -> Result<u32> {
        self.words().map(|[word]| word)
    }

    /// Reads an offset into `base`, and returns a reader there. A wrong offset is reported where it is written.
    pub fn pointer<'base>(&mut self, base: Reader<'base>) -> Result<Reader<'base>> {
        let written_at = self.offset;
        base.skipping(self.word()? as usize).map_err(|error| error.fault.at(written_at))
    }

    /// Reads a length and that many bytes, padded to whole words.
    pub fn blob(&mut self) -> Result<Self> {
        let length = self.word()? as usize;
        let blob = self.take(length)?;
        self.take((length.wrapping_neg() % 4).min(self.rest.len()))?;
        Ok(blob)
    }

    /// The bytes before the first zero.
    pub fn text(&self) -> &'a [u8] {
        self.rest.split(|&byte| byte == 0).next().unwrap_or_default()
    }

    /// Reads `count` records. Each one takes some bytes, so a false count fails before it costs anything.
    pub fn list<T>(&mut self, count: u32, mut record: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..count).map(|_| record(self)).collect()
    }
}
