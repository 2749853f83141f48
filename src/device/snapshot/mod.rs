//! The device as it was when a capture began.
//!
//! The state and a list of the resources are taken at once. A resource's contents are read only when a captured call
//! is about to depend on them, and not at all if a clear comes first. Writes need no attention: a capture repeats them,
//! so contents that are read after a write serve as well as those from before it.
//!
//! These reads wait for the GPU under the device's lock. Nothing here runs unless a capture is open.

mod keep;
mod probe;

use rustc_hash::{FxHashMap, FxHashSet};

use super::state::Settings;
use super::targets::Renderbuffer;
use super::{BufferKind, Device, Handle, Presentation, Stages, StreamBinding, TargetBinding};
use crate::fault::Fault;
use crate::xna::{Region, SurfaceFormat, TextureShape};

#[derive(Default)]
pub enum Contents<T> {
    /// No captured call has depended on them yet.
    #[default]
    Unread,
    /// A captured call has replaced them, and none depended on them before.
    Replaced,
    Read(T),
}

impl<T> Contents<T> {
    pub fn get(&self) -> Option<&T> {
        if let Self::Read(contents) = self { Some(contents) } else { None }
    }

    fn is_unread(&self) -> bool {
        matches!(self, Self::Unread)
    }

    fn replace(&mut self) {
        if self.is_unread() {
            *self = Self::Replaced;
        }
    }
}

pub struct TextureSnapshot {
    pub format: SurfaceFormat,
    pub shape: TextureShape,
    pub is_target: bool,
    pub levels: Contents<Vec<(Region, Vec<u8>)>>,
}

pub struct BufferSnapshot {
    pub is_dynamic: bool,
    pub size: u32,
    /// The bytes that have contents, and whether the rest were discarded.
    pub bytes: Contents<(Vec<u8>, bool)>,
}

/// One value for each pixel of one layer, which the samples in the mask have.
pub struct Plane {
    pub layer: u32,
    pub sample_mask: i32,
    pub texels: Vec<u8>,
}

/// What no call can upload: a renderbuffer, or the backbuffer.
#[derive(Default)]
pub struct SurfaceSnapshot {
    /// In the surface's format.
    pub color: Contents<Vec<Plane>>,
    /// A float for each pixel.
    pub depth: Contents<Vec<Plane>>,
    /// A byte for each pixel.
    pub stencil: Contents<Vec<Plane>>,
}

pub struct Snapshot {
    pub presentation: Presentation,
    pub settings: Settings,
    pub stages: Stages,
    pub streams: Vec<StreamBinding>,
    /// Empty for the backbuffer.
    pub targets: Vec<TargetBinding>,
    pub depth_buffer: Option<Handle>,
    pub open_query: Option<Handle>,
    pub queries: FxHashSet<Handle>,
    pub textures: FxHashMap<Handle, TextureSnapshot>,
    /// Indexed by `BufferKind`.
    pub buffers: [FxHashMap<Handle, BufferSnapshot>; 2],
    pub renderbuffers: FxHashMap<Handle, Renderbuffer>,
    /// Those of the renderbuffers, and under the null handle the backbuffer's.
    pub surfaces: FxHashMap<Handle, SurfaceSnapshot>,
    /// Why some contents could not be read.
    pub fault: Option<Fault>,
}

#[derive(Default)]
pub(super) struct Snapshots {
    open: Option<Box<Snapshot>>,
    probe: Option<Box<probe::Probe>>,
}

impl Snapshots {
    #[inline]
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }
}

impl Device {
    pub fn open_snapshot(&mut self) {
        let describe = |kind| {
            let snapshot =
                |(handle, is_dynamic, size)| (handle, BufferSnapshot { is_dynamic, size, bytes: <_>::default() });
            self.buffers.list(kind).map(snapshot).collect()
        };
        let textures = self.textures.iter().filter(|(_, texture)| !texture.is_wrapped()).map(|(handle, texture)| {
            let (format, shape, is_target) = (texture.format, texture.shape, texture.is_target);
            (handle, TextureSnapshot { format, shape, is_target, levels: Contents::Unread })
        });
        let renderbuffers = FxHashMap::from_iter(self.renderbuffers.iter().map(|(handle, &buffer)| (handle, buffer)));
        let surfaces = renderbuffers.keys().chain([&Handle::NULL]).map(|&handle| (handle, SurfaceSnapshot::default()));
        let mut stages = Stages::default();
        self.save_stages(&mut stages);
        self.snapshots.open = Some(Box::new(Snapshot {
            presentation: self.presentation(),
            settings: self.state.settings(),
            stages,
            streams: self.geometry.streams().iter().map(|stream| stream.binding).collect(),
            targets: self.targets.colors().to_vec(),
            depth_buffer: self.bound_depth_buffer(),
            open_query: self.recorder.open_query().map(|run| Handle(run.query)),
            queries: self.queries.iter().map(|(handle, _)| handle).collect(),
            textures: textures.collect(),
            buffers: [BufferKind::Vertex, BufferKind::Index].map(describe),
            surfaces: surfaces.collect(),
            renderbuffers,
            fault: None,
        }));
        // Each draw then resolves its streams, which is where the snapshot hears of it.
        self.geometry.buffer_moved(BufferKind::Vertex);
    }

    pub fn close_snapshot(&mut self) -> Option<Box<Snapshot>> {
        self.snapshots.open.take()
    }

    fn bound_depth_buffer(&self) -> Option<Handle> {
        let image = self.recorder.targets().depth?;
        self.renderbuffers.iter().find(|(_, buffer)| buffer.image == Some(image)).map(|(handle, _)| handle)
    }
}
