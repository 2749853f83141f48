//! Calls kept in memory with the host's handles, for a trace whose opening is not known until its end.

use super::field::{Decoder, Encoder};
use super::{Call, Kind};

#[derive(Default)]
pub struct StoredCalls {
    encoder: Encoder,
    /// For each call, the handle that it created and the length of an effect's values.
    extras: Vec<(u64, usize)>,
}

impl StoredCalls {
    /// Adds a call, unless a trace cannot hold it. `created` is the handle that it returned, if it makes a resource.
    pub fn push(&mut self, call: &Call, created: u64) {
        self.encoder.named.get_or_insert_default();
        let start = self.encoder.bytes.len();
        if call.encode(&mut self.encoder).is_some() {
            self.extras.push((created, if let Call::ApplyEffect { values, .. } = call { values.len() } else { 0 }));
        } else {
            self.encoder.bytes.truncate(start);
        }
    }

    pub fn count(&self) -> usize {
        self.extras.len()
    }

    pub fn bytes(&self) -> usize {
        self.encoder.bytes.len()
    }

    /// Whether some call has this handle among its arguments.
    pub fn names(&self, kind: Kind, handle: u64) -> bool {
        self.encoder.named.as_ref().is_some_and(|named| named.contains(&(kind, handle)))
    }

    /// Gives each call with the handle that it created.
    pub fn iter(&self) -> impl Iterator<Item = (Call<'_>, u64)> {
        let mut rest = &self.encoder.bytes[..];
        self.extras.iter().map_while(move |&(created, length)| {
            let mut decoder = Decoder { rest, values_length: &|_| Some(length) };
            let call = Call::decode(&mut decoder).ok()?;
            rest = decoder.rest;
            Some((call, created))
        })
    }
}
