//! One submission's work as plain data: a list of transfers and passes.

use std::ffi::CString;
use std::mem::MaybeUninit;
use std::ops::Range;

use super::command::{Aspects, Clear, Command};
use super::ids::ImageId;
use super::sprite::Sprite;
use super::transfer::Transfer;
use crate::xna::MAX_TARGETS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attachment {
    pub image: ImageId,
    pub layer: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Targets {
    pub colors: [Option<Attachment>; MAX_TARGETS],
    pub depth: Option<ImageId>,
    /// The area that all of them cover.
    pub size: [u32; 2],
}

impl Targets {
    pub fn attachments(&self) -> impl Iterator<Item = Attachment> + use<> {
        self.colors.into_iter().flatten().chain(self.depth.map(|image| Attachment { image, layer: 0 }))
    }

    pub fn aspects(&self) -> Aspects {
        if self.depth.is_some() { Aspects::all() } else { Aspects::COLOR }
    }

    pub fn include(&self, image: ImageId) -> bool {
        self.attachments().any(|attachment| attachment.image == image)
    }
}

/// Its ranges are of the lists of its [`Recording`].
#[derive(Clone, Debug, PartialEq)]
pub struct Pass {
    pub targets: Targets,
    /// The aspects that it starts by clearing.
    pub clear: Clear,
    /// The aspects whose contents it needs at its start, unless it clears them.
    pub load: Aspects,
    /// The aspects whose contents something may need after its end.
    pub store: Aspects,
    pub commands: Range<usize>,
    /// Commands that set the state in which its own begin. With them, a pass depends on no other pass's commands.
    pub opening_state: Range<usize>,
    /// The images that its draws sample.
    pub reads: Range<usize>,
    pub draws: u32,
    /// The aspects that its draws or its clear commands read or write.
    pub used: Aspects,
    /// Discards count too.
    pub has_clear_commands: bool,
    pub has_sprites: bool,
    pub has_queries: bool,
}

impl Pass {
    /// The analysis fills in what the commands need and do.
    pub fn new(targets: Targets, commands: Range<usize>) -> Self {
        Self {
            targets,
            clear: Clear::default(),
            load: Aspects::all(),
            store: Aspects::all(),
            commands,
            opening_state: 0..0,
            reads: 0..0,
            draws: 0,
            used: Aspects::empty(),
            has_clear_commands: false,
            has_sprites: false,
            has_queries: false,
        }
    }

    /// The aspects of which nothing that they held before it, within its area, is left or is seen.
    pub fn overwritten(&self) -> Aspects {
        self.clear.aspects | !self.load
    }

    /// Whether nothing would show that a pass of the same targets had run just before it.
    pub fn replaces(&self, other: &Self) -> bool {
        !other.has_queries && self.overwritten().contains(other.used & other.targets.aspects())
    }

    /// Leaves it nothing to do but its opening clear.
    pub fn drop_commands(&mut self) {
        *self = Self { clear: self.clear, ..Self::new(self.targets, self.commands.clone()) };
    }

    /// Whether its commands leave the targets as they are, so that it does nothing but its opening clear.
    pub fn only_clears(&self) -> bool {
        self.used.is_empty()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Transfer(Transfer),
    Pass(Pass),
    /// An index in the recording's markers.
    Marker(u32),
}

impl Node {
    /// Visits the images that it reads or writes. `reads` is its recording's list.
    #[inline]
    pub fn for_each_image(&self, reads: &[ImageId], mut visit: impl FnMut(ImageId)) {
        match self {
            Self::Transfer(transfer) => transfer.images().for_each(visit),
            Self::Pass(pass) => {
                pass.targets.attachments().for_each(|attachment| visit(attachment.image));
                reads[pass.reads.clone()].iter().copied().for_each(visit);
            }
            Self::Marker(_) => {}
        }
    }

    pub fn is_upload(&self) -> bool {
        matches!(self, Self::Transfer(transfer) if transfer.is_upload())
    }

    pub fn as_pass(&self) -> Option<&Pass> {
        if let Self::Pass(pass) = self { Some(pass) } else { None }
    }

    pub fn as_pass_mut(&mut self) -> Option<&mut Pass> {
        if let Self::Pass(pass) = self { Some(pass) } else { None }
    }
}

/// One use of an occlusion query, from its begin to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueryRun {
    pub query: usize,
    pub run: u32,
}

/// The lists keep their memory from one use to the next, so a steady frame allocates nothing.
#[derive(Debug, Default)]
pub struct Recording {
    pub nodes: Vec<Node>,
    /// Every pass's commands, in the order of the calls.
    pub commands: Vec<Command>,
    pub opening_states: Vec<Command>,
    pub reads: Vec<ImageId>,
    pub sprites: Vec<Sprite>,
    pub markers: Vec<CString>,
    /// A query is split at each clear and at each pass's end. This has the query of each segment.
    pub query_segments: Vec<QueryRun>,
}

/// Empties a list, and takes its cache lines back from the worker's core in one sweep. Each call of the game would
/// otherwise wait for one.
fn reclaim<T>(list: &mut Vec<T>) {
    let length = list.len();
    list.clear();
    list.spare_capacity_mut()[..length].fill_with(MaybeUninit::zeroed);
}

impl Recording {
    pub fn passes(&self) -> impl DoubleEndedIterator<Item = &Pass> {
        self.nodes.iter().filter_map(Node::as_pass)
    }

    /// Puts each node before the one that now has its index, and empties the list, which is in ascending order. Nodes are
    /// large, so those before the first insertion are not moved, and the others only once.
    pub fn insert(&mut self, insertions: &mut Vec<(usize, Node)>) {
        let mut end = self.nodes.len();
        self.nodes.resize(end + insertions.len(), Node::Marker(0));
        for (earlier, (index, node)) in insertions.drain(..).enumerate().rev() {
            (index..end).rev().for_each(|moved| self.nodes.swap(moved, moved + earlier + 1));
            self.nodes[index + earlier] = node;
            end = index;
        }
    }

    /// The first node that reads or writes the image.
    pub fn first_use(&self, wanted: ImageId) -> Option<&Node> {
        self.nodes.iter().find(|node| {
            let mut is_used = false;
            node.for_each_image(&self.reads, |image| is_used |= image == wanted);
            is_used
        })
    }

    /// The image that is to go to the window, if the recording ends a frame that is shown.
    pub fn presented(&self) -> Option<ImageId> {
        let &Node::Transfer(Transfer::Present { image, .. }) = self.nodes.last()? else { return None };
        Some(image)
    }

    /// The commands to execute for a pass, when the last one that was executed came just before `position`. A pass that
    /// follows on from there finds its opening state already set. This then moves `position` past the pass.
    pub fn commands_of(&self, pass: &Pass, position: &mut usize) -> [&[Command]; 2] {
        if pass.only_clears() {
            return [&[], &[]];
        }
        let follows_on = std::mem::replace(position, pass.commands.end) == pass.commands.start;
        let opening_state = if follows_on { &[] } else { &self.opening_states[pass.opening_state.clone()] };
        [opening_state, &self.commands[pass.commands.clone()]]
    }

    /// Empties it, keeping its memory.
    pub fn clear(&mut self) {
        reclaim(&mut self.nodes);
        reclaim(&mut self.commands);
        self.opening_states.clear();
        self.reads.clear();
        self.sprites.clear();
        self.markers.clear();
        self.query_segments.clear();
    }
}
