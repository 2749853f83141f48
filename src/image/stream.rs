//! The host's stream as a decoder's input. Games load images from the middle of large archives, so the host is asked for
//! a block only when the decoder needs a byte of it. The host is never asked to seek.

use std::cell::Cell;
use std::io::{self, BufRead, Read, Seek, SeekFrom};

use super::memory::check_available;

/// The most that one callback moves. FNA allocates an array for each, and Mono puts objects of 8,000 bytes or more in its
/// large object space, which sets off full collections.
pub const BLOCK: usize = 7936;
/// How far a decoder can step back. The JPEG decoder looks ahead by a few bytes.
const KEPT: usize = 64;
/// How much can come before the pixels: colour profiles, thumbnails and editors' notes.
const MAX_HEADER_BYTES: u64 = 64 << 20;

pub struct Stream<'a> {
    /// Fills the start of a block and returns how many bytes it gave, which is 0 at the end of the stream.
    source: &'a mut dyn FnMut(&mut [u8]) -> usize,
    buffer: [u8; KEPT + BLOCK],
    /// The stream's position at the start of `buffer`.
    origin: u64,
    cursor: usize,
    filled: usize,
    has_ended: bool,
    /// The caller clears this, while its decoder holds the stream, when the pixels begin.
    is_in_header: &'a Cell<bool>,
}

impl<'a> Stream<'a> {
    pub fn new(source: &'a mut dyn FnMut(&mut [u8]) -> usize, is_in_header: &'a Cell<bool>) -> Self {
        Self { source, buffer: [0; KEPT + BLOCK], origin: 0, cursor: 0, filled: 0, has_ended: false, is_in_header }
    }

    /// The next `length` bytes, which is at most [`KEPT`], or all that are left. They stay unread.
    pub fn peek(&mut self, length: usize) -> io::Result<&mut [u8]> {
        while self.filled - self.cursor < length && !self.has_ended {
            self.refill()?;
        }
        Ok(&mut self.buffer[self.cursor..self.filled.min(self.cursor + length)])
    }

    #[cold]
    #[inline(never)]
    fn read_across_blocks(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        self.take(bytes.len() as u64).read_exact(bytes)
    }

    #[cold]
    fn skip(&mut self, length: u64) -> io::Result<u64> {
        io::copy(&mut self.take(length), &mut io::sink())
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        let dropped = self.filled.saturating_sub(KEPT);
        self.buffer.copy_within(dropped..self.filled, 0);
        self.origin += dropped as u64;
        self.cursor -= dropped;
        self.filled -= dropped;
        if self.is_in_header.get() && self.origin > 0 {
            if self.origin > MAX_HEADER_BYTES {
                return Err(io::Error::other(format!(
                    "the header is longer than the limit of {MAX_HEADER_BYTES} bytes"
                )));
            }
            // Decoders collect metadata in vectors that double, and then copy it.
            check_available(self.origin * 4).map_err(io::Error::other)?;
        }
        let count = (self.source)(&mut self.buffer[self.filled..][..BLOCK]);
        self.filled += count.min(BLOCK);
        self.has_ended = count == 0;
        Ok(())
    }
}

impl BufRead for Stream<'_> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.cursor == self.filled && !self.has_ended {
            self.refill()?;
        }
        Ok(&self.buffer[self.cursor..self.filled])
    }

    #[inline]
    fn consume(&mut self, amount: usize) {
        self.cursor += amount;
    }
}

impl Read for Stream<'_> {
    #[inline]
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if bytes.is_empty() {
            return Ok(0);
        }
        let count = self.fill_buf()?.read(bytes)?;
        self.consume(count);
        Ok(count)
    }

    /// The TGA decoder reads a few bytes for each pixel, so the usual case has to be a plain copy.
    #[inline]
    fn read_exact(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        match self.buffer[self.cursor..self.filled].get(..bytes.len()) {
            Some(buffered) => {
                bytes.copy_from_slice(buffered);
                self.consume(bytes.len());
                Ok(())
            }
            None => self.read_across_blocks(bytes),
        }
    }
}

impl Seek for Stream<'_> {
    /// Moves forward by reading, and back only over what the buffer still holds.
    #[inline]
    fn seek(&mut self, from: SeekFrom) -> io::Result<u64> {
        let position = self.origin + self.cursor as u64;
        let target = match from {
            SeekFrom::Start(target) => Some(target),
            SeekFrom::Current(offset) => position.checked_add_signed(offset),
            SeekFrom::End(_) => None,
        };
        let target = target.filter(|&target| target >= self.origin).ok_or(io::ErrorKind::NotSeekable)?;
        if target <= position {
            self.cursor = (target - self.origin) as usize;
        } else {
            self.skip(target - position)?;
        }
        Ok(self.origin + self.cursor as u64)
    }
}
