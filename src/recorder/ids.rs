//! How a recording names resources, and tables that are indexed by those names.

use crate::xna::TextureKind;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ImageId(pub u32);
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferId(pub u32);
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ShaderId(pub u32);
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LayoutId(pub u32);

impl ImageId {
    /// The image that is sampled in place of a missing texture of a kind. They are the first that a device makes.
    pub fn null(kind: TextureKind) -> Self {
        Self(kind as u32)
    }
}

impl From<ImageId> for usize {
    #[inline]
    fn from(id: ImageId) -> Self {
        id.0 as usize
    }
}

impl From<BufferId> for usize {
    #[inline]
    fn from(id: BufferId) -> Self {
        id.0 as usize
    }
}

/// A map from image or buffer ids. Those are small and are used again, so a lookup is an index.
#[derive(Debug)]
pub struct IdMap<T>(Vec<Option<T>>);

impl<T> Default for IdMap<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> IdMap<T> {
    #[inline(always)]
    pub fn get(&self, id: impl Into<usize>) -> Option<&T> {
        self.0.get(id.into())?.as_ref()
    }

    #[inline(always)]
    pub fn get_mut(&mut self, id: impl Into<usize>) -> Option<&mut T> {
        self.0.get_mut(id.into())?.as_mut()
    }

    /// Returns the value that the id had.
    #[inline]
    pub fn insert(&mut self, id: impl Into<usize>, value: T) -> Option<T> {
        let index = id.into();
        if index >= self.0.len() {
            self.0.resize_with(index + 1, || None);
        }
        self.0[index].replace(value)
    }

    #[inline]
    pub fn remove(&mut self, id: impl Into<usize>) -> Option<T> {
        self.0.get_mut(id.into())?.take()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

/// An [`IdMap`] for the notes of one walk over a recording. Clearing it costs nothing, however many resources exist.
#[derive(Debug, Default)]
pub struct ScratchMap<T> {
    entries: IdMap<(u64, T)>,
    generation: u64,
}

impl<T: Copy> ScratchMap<T> {
    #[inline]
    pub fn get(&self, id: impl Into<usize>) -> Option<T> {
        self.entries.get(id).filter(|(generation, _)| *generation == self.generation).map(|&(_, value)| value)
    }

    /// Returns whether the id had no value.
    #[inline]
    pub fn insert(&mut self, id: impl Into<usize>, value: T) -> bool {
        self.entries.insert(id, (self.generation, value)).is_none_or(|(generation, _)| generation != self.generation)
    }

    pub fn clear(&mut self) {
        self.generation += 1;
    }
}
