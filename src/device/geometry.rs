//! The vertex streams in force, and where a draw's vertices and indices really are.
//!
//! Buffers are looked up at the draw, since FNA writes to them after binding them. A lone stream's offset is folded
//! into the draw's first vertex, so that a buffer which moves through a page needs no new binding.

use super::buffers::BufferKind;
use super::{Device, Handle};
use crate::fault::{Result, refuse};
use crate::recorder::{BufferId, Command, LayoutId, Location};
use crate::xna::{IndexSize, MAX_STREAMS, PrimitiveType, StreamLayout, VertexLayout};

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
    recorded: Option<Location>,
}

#[derive(Default)]
pub struct Geometry {
    pub layout: Option<LayoutId>,
    streams: [Stream; MAX_STREAMS],
    count: usize,
    is_resolved: bool,
    /// Added to each draw's vertex numbers.
    pub folded_vertices: u32,
    /// A stream's frequency is beyond the device, so instances are drawn one by one.
    pub steps_by_hand: bool,
    recorded_indices: Option<(BufferId, IndexSize)>,
}

impl Geometry {
    #[inline]
    pub fn streams(&self) -> &[Stream] {
        &self.streams[..self.count]
    }

    #[inline]
    pub fn buffers_moved(&mut self) {
        self.is_resolved = false;
    }

    pub fn forget_recorded(&mut self) {
        (self.is_resolved, self.recorded_indices) = (false, None);
        self.streams.iter_mut().for_each(|stream| stream.recorded = None);
    }
}

impl Device {
    pub fn add_layout(&mut self, mut layout: VertexLayout) -> LayoutId {
        let most = self.gpu.context.adapter.features.max_divisor;
        layout.streams.iter_mut().filter(|stream| stream.frequency > most).for_each(|stream| stream.frequency = 1);
        self.gpu.storage.add_layout(layout)
    }

    pub fn free_layout(&mut self, layout: LayoutId) {
        self.gpu.storage.free_layout(layout);
    }

    /// The bindings are those that the layout was made from.
    #[inline]
    pub fn bind_streams(&mut self, layout: LayoutId, bindings: impl Iterator<Item = StreamBinding>) {
        let geometry = &mut self.geometry;
        if geometry.layout.replace(layout) != Some(layout) {
            geometry.is_resolved = false;
        }
        geometry.count = 0;
        for (stream, binding) in geometry.streams.iter_mut().zip(bindings) {
            geometry.count += 1;
            if stream.binding != binding {
                (stream.binding, geometry.is_resolved) = (binding, false);
            }
        }
    }

    #[inline]
    pub(super) fn record_streams(&mut self) -> Result<LayoutId> {
        let Some(layout) = self.geometry.layout else { refuse!("no vertex buffers are bound") };
        if !self.geometry.is_resolved {
            self.resolve_streams()?;
        }
        Ok(layout)
    }

    #[inline]
    fn resolve_streams(&mut self) -> Result {
        (self.geometry.folded_vertices, self.geometry.steps_by_hand) = (0, false);
        for index in 0..self.geometry.count {
            let StreamBinding { buffer, layout, first_vertex } = self.geometry.streams[index].binding;
            let view = self.view_buffer(BufferKind::Vertex, buffer, "a bound vertex buffer")?;
            let skipped = first_vertex.saturating_mul(layout.stride);
            let stream = &mut self.geometry.streams[index];
            (stream.filled, stream.size) = (view.filled.saturating_sub(skipped), view.size.saturating_sub(skipped));
            stream.start = (stream.filled > 0).then(|| view.location.plus(skipped));
            let Some(mut start) = stream.start else { continue };
            if self.geometry.count == 1 && layout.frequency == 0 && layout.stride > 0 && start.offset > 0 {
                self.geometry.folded_vertices = start.offset / layout.stride;
                start.offset %= layout.stride;
            }
            self.geometry.steps_by_hand |= layout.frequency > self.gpu.context.adapter.features.max_divisor;
            self.record_stream(index, start);
        }
        self.geometry.is_resolved = true;
        Ok(())
    }

    #[inline]
    pub(super) fn record_stream(&mut self, index: usize, location: Location) {
        if self.geometry.streams[index].recorded.replace(location) != Some(location) {
            self.recorder.set(Command::Vertices { stream: index as u8, location });
        }
    }

    #[inline]
    pub(super) fn record_indices(&mut self, buffer: BufferId, size: IndexSize) {
        if self.geometry.recorded_indices.replace((buffer, size)) != Some((buffer, size)) {
            self.recorder.set(Command::Indices { buffer, size });
        }
    }
}
