//! Reads a trace of any length in constant memory, lending each call's data straight from the buffer.

use std::io::{ErrorKind, Read};

use super::field::{DecodeError, Decoder};
use super::{Call, Effect, Error};
use crate::ffi::FNA3D_PresentationParameters;

const READ_AHEAD: usize = 1 << 20;
const MAX_BACKBUFFER_SIDE: i32 = 1 << 15;

/// What receives the calls of a trace.
pub trait Visitor {
    type Output;

    /// The bytes in all the parameter values of a loaded effect.
    fn values_length(&self, effect: Effect) -> Option<usize>;
    fn visit(&mut self, call: Call) -> Self::Output;
}

pub struct Reader<R> {
    source: R,
    buffer: Vec<u8>,
    /// Where the next record is in the buffer.
    position: usize,
    /// Where the buffer is in the trace.
    buffer_offset: u64,
    parameters: FNA3D_PresentationParameters,
}

impl<R: Read> Reader<R> {
    /// Reads the record that opens every trace.
    pub fn new(source: R) -> Result<Self, Error> {
        let mut reader = Self { source, buffer: Vec::new(), position: 0, buffer_offset: 0, parameters: <_>::default() };
        reader.refill(READ_AHEAD)?;
        let mut decoder = Decoder { rest: &reader.buffer, values_length: &|_| None };
        let plausible = |side| (1..=MAX_BACKBUFFER_SIDE).contains(&side);
        match Call::decode(&mut decoder) {
            Ok(Call::CreateDevice { parameters, .. })
                if plausible(parameters.back_buffer_width) && plausible(parameters.back_buffer_height) =>
            {
                reader.position = reader.buffer.len() - decoder.rest.len();
                Ok(Self { parameters, ..reader })
            }
            _ => Err(Error::NotATrace(match reader.buffer[..] {
                [] => "it is empty",
                [0x1F, 0x8B, ..] | [b'P', b'K', 3, 4, ..] | [b'7', b'z', ..] | [0xFD, b'7', b'z', ..] => {
                    "it is an archive, which must be unpacked first"
                }
                _ => "it does not start by creating a device",
            })),
        }
    }

    /// What the device was created with.
    pub fn parameters(&self) -> FNA3D_PresentationParameters {
        self.parameters
    }

    /// Where the next record is in the trace.
    pub fn offset(&self) -> u64 {
        self.buffer_offset + self.position as u64
    }

    /// Reads the rest of the trace into memory, so that reading it plays no part in a timing.
    pub fn preload(&mut self) -> Result<(), Error> {
        self.refill(usize::MAX).map(drop)
    }

    /// Gives the next call to `visitor`. Returns `None` at the end of the trace.
    #[inline]
    pub fn next<V: Visitor>(&mut self, visitor: &mut V) -> Result<Option<V::Output>, Error> {
        loop {
            let values_length = &|effect| visitor.values_length(effect);
            let mut decoder = Decoder { rest: &self.buffer[self.position..], values_length };
            let cause = match Call::decode(&mut decoder) {
                Ok(Call::DestroyDevice {}) => return Ok(None),
                Ok(Call::CreateDevice { .. }) => "a second device is created".into(),
                Ok(call) => {
                    self.position = self.buffer.len() - decoder.rest.len();
                    return Ok(Some(visitor.visit(call)));
                }
                Err(DecodeError::Damaged(cause)) => cause,
                Err(DecodeError::Incomplete(missing)) => match self.refill(missing.max(READ_AHEAD))? {
                    0 => return Err(Error::Cut { offset: self.offset() }),
                    _ => continue,
                },
            };
            return Err(Error::Damaged { offset: self.offset(), cause });
        }
    }

    /// The buffer grows as data arrives, so a length that a record merely claims costs nothing.
    #[cold]
    fn refill(&mut self, limit: usize) -> Result<usize, Error> {
        self.buffer_offset = self.offset();
        self.buffer.drain(..std::mem::take(&mut self.position));
        let before = self.buffer.len();
        let result = self.source.by_ref().take(limit as u64).read_to_end(&mut self.buffer);
        let added = self.buffer.len() - before;
        match result {
            // Whole records that came before the failure are played first. A decompressor fails at a cut.
            Err(cause) if (added == 0 || limit == usize::MAX) && cause.kind() != ErrorKind::UnexpectedEof => {
                Err(Error::Unreadable { offset: self.buffer_offset + self.buffer.len() as u64, cause })
            }
            _ => Ok(added),
        }
    }
}
