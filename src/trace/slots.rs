//! How a trace names its resources.
//!
//! A new resource takes the lowest free slot of its kind. The format stores no results, so the writer and every player
//! must follow this same rule.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

macro_rules! resources {
    ($($kind:ident),*) => {
        /// Each kind has its own slots.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Kind { $($kind),* }

        impl Kind {
            pub const ALL: [Self; 6] = [$(Self::$kind),*];
        }

        $(
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub struct $kind(pub u64);

            impl Resource for $kind {
                const KIND: Kind = Kind::$kind;

                fn new(id: u64) -> Self {
                    Self(id)
                }

                fn id(self) -> u64 {
                    self.0
                }
            }
        )*
    };
}

resources!(Renderbuffer, Texture, VertexBuffer, IndexBuffer, Effect, Query);

/// The name of a resource: its slot in a call that was read, and the host's handle in a call to be written.
pub trait Resource: Copy {
    const KIND: Kind;

    fn new(id: u64) -> Self;
    fn id(self) -> u64;
}

/// A table in which each new value takes the lowest free slot.
pub struct Slots<T> {
    values: Vec<Option<T>>,
    free: BinaryHeap<Reverse<u64>>,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { values: Vec::new(), free: BinaryHeap::new() }
    }
}

impl<T> Slots<T> {
    pub fn insert(&mut self, value: T) -> u64 {
        if let Some(Reverse(slot)) = self.free.pop() {
            self.values[slot as usize] = Some(value);
            return slot;
        }
        self.values.push(Some(value));
        self.values.len() as u64 - 1
    }

    #[inline]
    pub fn get(&self, slot: u64) -> Option<&T> {
        self.values.get(usize::try_from(slot).ok()?)?.as_ref()
    }

    pub fn get_mut(&mut self, slot: u64) -> Option<&mut T> {
        self.values.get_mut(usize::try_from(slot).ok()?)?.as_mut()
    }

    pub fn remove(&mut self, slot: u64) -> Option<T> {
        let value = self.values.get_mut(usize::try_from(slot).ok()?)?.take()?;
        self.free.push(Reverse(slot));
        Some(value)
    }

    /// A slot that has been used and is free now.
    pub fn lowest_freed(&self) -> Option<u64> {
        self.free.peek().map(|slot| slot.0)
    }

    /// The slot that the next value will take.
    pub fn next(&self) -> u64 {
        self.lowest_freed().unwrap_or(self.values.len() as u64)
    }

    pub fn occupied(&self) -> impl Iterator<Item = u64> {
        (0..).zip(&self.values).filter_map(|(slot, value)| value.as_ref().map(|_| slot))
    }
}
