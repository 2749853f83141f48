//! Handles. A host sees them as pointers, and a stale or foreign one is found with one comparison.
//!
//! All tables of all devices draw on one counter, so a handle is not used again until every other value has been. Its
//! low bits are its slot: a table stays at most half full, and passes over the numbers whose slots are taken.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::fault::{Fault, Result, refused};

/// A 32-bit process has room for far fewer devices than this allows.
const DEVICE_INDEX_BITS: u32 = if usize::BITS == 64 { 28 } else { 10 };
/// Small numbers are left out, so that a host's stray integer is no handle.
static NEXT: AtomicUsize = AtomicUsize::new(1 << 28);

/// Zero is null.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Handle(pub usize);

impl Handle {
    pub const NULL: Self = Self(0);

    /// Devices are in no [`Table`]. Each keeps its slot, whose index is in the low bits under a serial number.
    pub fn for_device(index: usize) -> Self {
        static SERIAL: AtomicUsize = AtomicUsize::new(0);
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed) % (usize::MAX >> (DEVICE_INDEX_BITS + 1));
        // The top bit keeps it apart from the first half of the resources' numbers.
        Self(1 << (usize::BITS - 1) | serial << DEVICE_INDEX_BITS | index)
    }

    #[inline]
    pub fn device_index(self) -> usize {
        self.0 & ((1 << DEVICE_INDEX_BITS) - 1)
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
    /// Their number is zero or a power of two.
    slots: Vec<Option<(Handle, T)>>,
    live: usize,
}

impl<T> Table<T> {
    pub fn new(kind: &'static str) -> Self {
        Self { kind, slots: Vec::new(), live: 0 }
    }

    #[inline]
    fn index(&self, handle: Handle) -> usize {
        handle.0 & self.slots.len().wrapping_sub(1)
    }

    pub fn insert(&mut self, value: T) -> Handle {
        self.live += 1;
        if 2 * self.live > self.slots.len() {
            self.grow();
        }
        loop {
            let handle = Handle(NEXT.fetch_add(1, Ordering::Relaxed));
            let index = self.index(handle);
            if handle != Handle::NULL && self.slots[index].is_none() {
                self.slots[index] = Some((handle, value));
                return handle;
            }
        }
    }

    /// Handles that differ in their low bits still do with one bit more, so each entry stays or moves to the new half.
    #[cold]
    fn grow(&mut self) {
        let half = self.slots.len();
        self.slots.resize_with((2 * half).max(64), || None);
        for index in 0..half {
            if self.slots[index].as_ref().is_some_and(|(handle, _)| handle.0 & half != 0) {
                self.slots.swap(index, index + half);
            }
        }
    }

    #[inline]
    pub fn find(&self, handle: Handle) -> Option<&T> {
        match self.slots.get(self.index(handle)) {
            Some(Some((live, value))) if *live == handle => Some(value),
            _ => None,
        }
    }

    #[inline]
    pub fn find_mut(&mut self, handle: Handle) -> Option<&mut T> {
        let index = self.index(handle);
        match self.slots.get_mut(index) {
            Some(Some((live, value))) if *live == handle => Some(value),
            _ => None,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Handle, &T)> {
        self.slots.iter().flatten().map(|(handle, value)| (*handle, value))
    }

    /// `argument` is the handle's name in the host's call.
    #[inline]
    pub fn get(&mut self, handle: Handle, argument: &str) -> Result<&mut T> {
        let kind = self.kind;
        self.find_mut(handle).ok_or_else(|| handle.refusal(argument, kind))
    }

    pub fn remove(&mut self, handle: Handle, argument: &str) -> Result<T> {
        let index = self.index(handle);
        let slot = self.slots.get_mut(index).and_then(|slot| slot.take_if(|(live, _)| *live == handle));
        let (_, value) = slot.ok_or_else(|| handle.refusal(argument, self.kind))?;
        self.live -= 1;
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
        assert_eq!([live, stale, foreign, Handle::NULL].map(|it| table.find(it)), [Some(&3), None, None, None]);
    }

    #[test]
    fn no_handle_comes_back_and_live_ones_survive_growth() {
        let mut table = Table::new("number");
        let (mut seen, mut kept) = (std::collections::BTreeSet::new(), Vec::new());
        for number in 0..100_000 {
            let handle = table.insert(number);
            assert!(seen.insert(handle.0));
            if number % 7 == 0 {
                kept.push((handle, number));
            } else {
                table.remove(handle, "number").unwrap();
            }
        }
        assert!(kept.iter().all(|(handle, number)| table.find(*handle) == Some(number)));
        assert_eq!(seen.into_iter().filter(|&handle| table.find(Handle(handle)).is_some()).count(), kept.len());
    }
}
