//! The vertex streams in force, and where a draw's vertices and indices really are.
//!
//! Buffers are looked up at the draw, since FNA writes to them after binding them. A single stream's offset is folded
//! into the draw's first vertex, so that a buffer which moves through a page needs no new binding.

use rustc_hash::FxHashMap;

use super::buffers::BufferKind;
use super::sprite_layout::is_sprite_layout;
use super::{Device, Handle};
use crate::fault::{Result, refuse};
use crate::recorder::{BufferId, Command, LayoutId, Location, is_change};
use crate::xna::{IndexSize, MAX_STREAMS, PrimitiveType, StreamLayout, VertexElement, VertexLayout};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StreamBinding {
    pub buffer: Handle,
    pub layout: StreamLayout,
    pub first_vertex: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Indices {
    pub buffer: Handle,
    pub size: IndexSize,
    pub base_vertex: i32,
}

#[derive(Clone, Copy, Debug)]
pub struct DrawCall {
    pub primitive: PrimitiveType,
    pub primitives: u32,
    /// The first index, or without indices the first vertex.
    pub first: u32,
    pub instances: u32,
    pub indices: Option<Indices>,
}

/// A bound stream, from its first vertex on.
#[derive(Clone, Copy, Default)]
pub struct Stream {
    pub binding: StreamBinding,
    /// `None` if it starts past the contents.
    pub start: Option<Location>,
    /// Bytes to the end of the contents, and to the end of the buffer.
    pub filled: u32,
    pub size: u32,
    pub has_unwritten_tail: bool,
    recorded: Option<Location>,
}

/// An index buffer, counted in indices.
#[derive(Clone, Copy, Default)]
pub struct IndexRange {
    /// What it was looked up for. Null once that buffer may have moved.
    of: (Handle, IndexSize),
    pub first: u32,
    pub filled: u32,
    pub size: u32,
    /// How many quads of consecutive vertices its first 16-bit indices make.
    pub quads: u32,
}

struct LayoutInfo {
    /// For each stream, the bytes of a vertex that follow its last element.
    paddings: Vec<u32>,
    is_of_sprites: bool,
    position: Option<VertexElement>,
}

#[derive(Default)]
pub struct Geometry {
    streams: [Stream; MAX_STREAMS],
    count: usize,
    layout: LayoutId,
    layouts: FxHashMap<LayoutId, LayoutInfo>,
    is_resolved: bool,
    /// Added to each draw's vertex numbers.
    pub folded_vertices: u32,
    /// With one plain stream, its stride and filled bytes: all that a draw must be checked against.
    pub single_stream: Option<(u32, u32)>,
    /// A stream's frequency is beyond the device, so instances are drawn one by one.
    pub emulates_divisor: bool,
    /// The one stream has large quads, which may be sprites.
    pub has_sprites: bool,
    pub indices: IndexRange,
    recorded_indices: Option<(BufferId, IndexSize)>,
}

impl Geometry {
    #[inline]
    pub fn streams(&self) -> &[Stream] {
        &self.streams[..self.count]
    }

    pub fn padding(&self, stream: usize) -> u32 {
        self.layouts.get(&self.layout).and_then(|layout| layout.paddings.get(stream)).copied().unwrap_or(0)
    }

    pub fn has_sprite_layout(&self) -> bool {
        self.layouts.get(&self.layout).is_some_and(|layout| layout.is_of_sprites)
    }

    pub fn position_element(&self) -> Option<VertexElement> {
        self.layouts.get(&self.layout)?.position
    }

    #[inline]
    pub fn buffer_moved(&mut self, kind: BufferKind) {
        match kind {
            BufferKind::Vertex => self.is_resolved = false,
            BufferKind::Index => self.indices.of.0 = Handle::NULL,
        }
    }

    pub fn forget_recorded(&mut self) {
        (self.is_resolved, self.indices, self.recorded_indices) = Default::default();
        self.streams.iter_mut().for_each(|stream| stream.recorded = None);
    }
}

impl Device {
    /// Refuses what a device of the portability subset cannot read. XNA refuses all of it too, but FNA does not look.
    pub fn check_layout(&self, layout: &VertexLayout) -> Result {
        let capabilities = self.gpu.capabilities();
        for &VertexElement { stream, offset, format, .. } in &layout.elements {
            let stride = layout.streams[usize::from(stream)].stride;
            if let Some(step) = capabilities.stride_step.filter(|&step| stride < step || !stride.is_multiple_of(step)) {
                refuse!("vertexStride is {stride}, and this device needs a positive multiple of {step}");
            }
            if !capabilities.reads_past_stride && offset + format.bytes() > stride {
                refuse!("an element reaches past vertexStride, {stride}, which this device does not allow");
            }
        }
        Ok(())
    }

    pub fn add_layout(&mut self, mut layout: VertexLayout) -> LayoutId {
        let most = self.gpu.capabilities().max_divisor;
        layout.streams.iter_mut().filter(|stream| stream.frequency > most).for_each(|stream| stream.frequency = 1);
        let info = LayoutInfo {
            paddings: layout.paddings(),
            is_of_sprites: is_sprite_layout(&layout),
            position: layout.float_position(),
        };
        let id = self.gpu.storage().add_layout(layout);
        self.geometry.layouts.insert(id, info);
        id
    }

    pub fn free_layout(&mut self, layout: LayoutId) {
        self.geometry.layouts.remove(&layout);
        self.gpu.storage().free_layout(layout);
    }

    /// The bindings are those that the layout was made from.
    #[inline(always)]
    pub fn bind_streams(&mut self, layout: LayoutId, bindings: impl ExactSizeIterator<Item = StreamBinding>) {
        self.programs.set_layout(layout);
        self.geometry.layout = layout;
        let (geometry, count) = (&mut self.geometry, bindings.len().min(MAX_STREAMS));
        if geometry.count != count {
            (geometry.count, geometry.is_resolved) = (count, false);
        }
        for (stream, binding) in geometry.streams.iter_mut().zip(bindings) {
            if stream.binding != binding {
                (stream.binding, geometry.is_resolved) = (binding, false);
            }
        }
    }

    #[inline(always)]
    pub(super) fn record_streams(&mut self) -> Result {
        if self.geometry.is_resolved { Ok(()) } else { self.resolve_streams() }
    }

    #[inline(never)]
    fn resolve_streams(&mut self) -> Result {
        // Every draw of a capture comes this way first, so that other draws need not test for one.
        let is_captured = self.snapshots.is_open();
        if is_captured {
            self.keep_for_draw();
        }
        (self.geometry.folded_vertices, self.geometry.single_stream, self.geometry.emulates_divisor) =
            Default::default();
        self.geometry.has_sprites = self.sprites.are_in(self.geometry.streams[0].binding.buffer);
        for index in 0..self.geometry.count {
            let StreamBinding { buffer, layout, first_vertex } = self.geometry.streams[index].binding;
            let view = self.view_buffer(BufferKind::Vertex, buffer, "a bound vertex buffer")?;
            let skipped = first_vertex.saturating_mul(layout.stride);
            let stream = &mut self.geometry.streams[index];
            (stream.filled, stream.size) = (view.filled.saturating_sub(skipped), view.size.saturating_sub(skipped));
            stream.has_unwritten_tail = view.has_unwritten_tail;
            stream.start = (stream.filled > 0).then(|| view.location.plus(skipped));
            let Some(mut start) = stream.start else { continue };
            if self.geometry.count == 1 && layout.frequency == 0 && layout.stride > 0 {
                self.geometry.single_stream = (!view.has_unwritten_tail).then_some((layout.stride, stream.filled));
                self.geometry.folded_vertices = start.offset / layout.stride;
                start.offset %= layout.stride;
            } else {
                self.geometry.emulates_divisor |= layout.frequency > self.gpu.capabilities().max_divisor;
            }
            self.record_stream(index, start);
        }
        self.geometry.is_resolved = !is_captured;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn record_stream(&mut self, index: usize, location: Location) {
        if is_change(&mut self.geometry.streams[index].recorded, location) {
            self.recorder.set(Command::Vertices { stream: index as u8, location });
        }
    }

    #[inline(always)]
    pub(super) fn record_indices(&mut self, buffer: Handle, size: IndexSize) -> Result {
        let is_resolved = self.geometry.indices.of == (buffer, size) && buffer != Handle::NULL;
        if is_resolved { Ok(()) } else { self.resolve_indices(buffer, size) }
    }

    #[inline(never)]
    fn resolve_indices(&mut self, handle: Handle, size: IndexSize) -> Result {
        let view = self.view_buffer(BufferKind::Index, handle, "indices")?;
        let (buffer, count) = (view.location.buffer, |bytes: u32| bytes >> size.bytes().ilog2());
        self.geometry.indices = IndexRange {
            of: (handle, size),
            first: count(view.location.offset),
            filled: count(view.filled),
            size: count(view.size),
            quads: view.quads,
        };
        if is_change(&mut self.geometry.recorded_indices, (buffer, size)) {
            self.recorder.set(Command::Indices { buffer, size });
        }
        Ok(())
    }
}
