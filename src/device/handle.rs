//! Generation-checked handles. A host sees them as pointers, and a stale or foreign one is found with one comparison.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::fault::{Fault, Result, refused};

const INDEX_BITS: u32 = if usize::BITS == 64 { 28 } else { 20 };

/// A slot's index under a serial that is shared by all tables of all devices. Zero is null.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Handle(pub usize);

impl Handle {
    pub const NULL: Self = Self(0);

    pub fn fresh(index: usize) -> Self {
        static SERIAL: AtomicUsize = AtomicUsize::new(0);
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed) % (usize::MAX >> INDEX_BITS) + 1;
        Self(serial << INDEX_BITS | index)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 & ((1 << INDEX_BITS) - 1)
    }

    #[cold]
    pub fn refusal(self, argument: &str, kind: &str) -> Fault {
        match self {
            Self::NULL => refused(format_args!("{argument} is null")),
            _ => refused(format_args!("{argument} has been disposed, or is no {kind} of ours")),
        }
    }
}

pub struct Table<T> {
    kind: &'static str,
    slots: Vec<Option<(Handle, T)>>,
    free: Vec<usize>,
}

impl<T> Table<T> {
    pub fn new(kind: &'static str) -> Self {
        Self { kind, slots: Vec::new(), free: Vec::new() }
    }

    pub fn insert(&mut self, value: T) -> Handle {
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() - 1
        });
        let handle = Handle::fresh(index);
        self.slots[index] = Some((handle, value));
        handle
    }

    #[inline]
    pub fn find(&self, handle: Handle) -> Option<&T> {
        match self.slots.get(handle.index()) {
            Some(Some((live, value))) if *live == handle => Some(value),
            _ => None,
        }
    }

    #[inline]
    pub fn find_mut(&mut self, handle: Handle) -> Option<&mut T> {
        match self.slots.get_mut(handle.index()) {
            Some(Some((live, value))) if *live == handle => Some(value),
            _ => None,
        }
    }

    /// `argument` is the handle's name in the host's call.
    #[inline]
    pub fn get(&mut self, handle: Handle, argument: &str) -> Result<&mut T> {
        let kind = self.kind;
        self.find_mut(handle).ok_or_else(|| handle.refusal(argument, kind))
    }

    pub fn remove(&mut self, handle: Handle, argument: &str) -> Result<T> {
        let slot = self.slots.get_mut(handle.index()).and_then(|slot| slot.take_if(|(live, _)| *live == handle));
        let (_, value) = slot.ok_or_else(|| handle.refusal(argument, self.kind))?;
        self.free.push(handle.index());
        Ok(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_handle_is_good_for_one_value_of_one_table() {
        let (mut table, mut other) = (Table::new("number"), Table::new("number"));
        let (stale, foreign) = (table.insert(1), other.insert(2));
        assert_eq!(table.remove(stale, "number").ok(), Some(1));
        let live = table.insert(3);
        assert_eq!(live.index(), stale.index());
        assert_eq!([live, stale, foreign, Handle::NULL].map(|it| table.find(it)), [Some(&3), None, None, None]);
    }
}
