//! Makes and frees what recordings refer to. Objects are made on the host's thread, so that a failure has a caller.

use std::collections::VecDeque;
use std::ffi::CString;
use std::sync::Arc;

use ash::vk::BufferUsageFlags as Usage;

use super::batch::{Arrival, Batch, Departure};
use super::buffer::Buffer;
use super::context::Context;
use super::image::{Image, Role};
use super::memory::Place;
use super::pages::Pages;
use super::readback::Readback;
use crate::fault::{Result, refuse};
use crate::log;
use crate::recorder::{BufferId, ImageId, LayoutId, ShaderId, Stamp};
use crate::shader::Shader;
use crate::window::WindowKey;
use crate::xna::{TextureShape, VertexLayout};

/// What a resource weighs beyond its bytes, so that many small ones also bring on a submission.
const OBJECT_WEIGHT: u64 = 16 << 10;

/// A recording that ties up this many bytes is submitted, as while a game loads.
const HEAVY: u64 = 16 << 20;
/// The most that submitted recordings may tie up together before the host waits, as while it streams a large buffer.
const IN_FLIGHT_BUDGET: u64 = 96 << 20;
/// How much more a disposed byte weighs once memory has been full.
const SCARCITY: u64 = 64;

#[derive(Default)]
struct Ids {
    free: Vec<u32>,
    next: u32,
}

impl Ids {
    fn take(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.next += 1;
            self.next - 1
        })
    }
}

pub struct Storage {
    pub(super) context: Arc<Context>,
    /// The stamp of the recording being made.
    pub(super) stamp: Stamp,
    pub(super) pages: Pages,
    pub(super) readback: Option<Readback>,
    /// Bytes that stay tied up until this recording has run.
    pub(super) weight: u64,
    /// The stamp of each submitted recording that may not have run yet, and the bytes that it has staged.
    in_flight: VecDeque<(Stamp, u64)>,
    /// The bytes of staging pages that this recording has taken.
    pub(super) staged: u64,
    /// The last submitted recording that frees something.
    last_freeing: Stamp,
    image_ids: Ids,
    buffer_ids: Ids,
    /// Shader and layout ids are in pipeline keys, and are not used twice.
    last_serial: u32,
    arrivals: Vec<Arrival>,
    departures: Vec<Departure>,
}

impl Storage {
    pub(super) fn new(context: Arc<Context>) -> Self {
        Self {
            context,
            stamp: 1,
            pages: Pages::default(),
            readback: None,
            weight: 0,
            in_flight: VecDeque::new(),
            staged: 0,
            last_freeing: 0,
            image_ids: Ids::default(),
            buffer_ids: Ids::default(),
            last_serial: 0,
            arrivals: Vec::new(),
            departures: Vec::new(),
        }
    }

    pub fn completed(&self) -> Stamp {
        self.context.progress.completed()
    }

    #[inline]
    pub fn is_heavy(&self) -> bool {
        self.weight >= HEAVY
    }

    /// The recording that must run for the later ones to be within their budget, or 0. It is never the last one.
    pub fn stamp_over_budget(&self) -> Stamp {
        let mut bytes = 0;
        let is_over = |&&(stamp, staged): &&(Stamp, u64)| {
            bytes += staged;
            bytes > IN_FLIGHT_BUDGET && stamp + 1 < self.stamp
        };
        self.in_flight.iter().rev().find(is_over).map_or(0, |&(stamp, _)| stamp)
    }

    /// Where memory is full, what was disposed is first given the time to come back: a new level would otherwise spill
    /// into host memory for good. This is the one wait that is made under the device's lock.
    fn allocate<T>(&self, make: impl Fn() -> super::error::Result<T>) -> Result<T> {
        let (memory, progress) = (&self.context.memory, &self.context.progress);
        let is_freeing = progress.completed() < self.last_freeing;
        let (misses, mut spills) = (memory.misses.get(), memory.spills.get());
        let mut made = make();
        if is_freeing && memory.misses.get() != misses {
            drop(made);
            progress.wait(self.last_freeing);
            spills = memory.spills.get();
            made = make();
        }
        if memory.spills.get() != spills {
            log::warn_once!("video memory is full: resources now go to host memory, where they draw more slowly");
        }
        made.map_err(|error| progress.fault(error))
    }

    /// Moves what has come and gone into a batch.
    pub(super) fn finish(&mut self, batch: &mut Batch) {
        self.trim_pages();
        self.trim_readback();
        // Only now, since a batch's arrivals come before its departures.
        for departure in &self.departures {
            match departure {
                Departure::Image(image) => self.image_ids.free.push(image.0),
                Departure::Buffer(buffer) => self.buffer_ids.free.push(buffer.0),
                _ => {}
            }
        }
        if !self.departures.is_empty() {
            self.last_freeing = self.stamp;
        }
        std::mem::swap(&mut batch.arrivals, &mut self.arrivals);
        std::mem::swap(&mut batch.departures, &mut self.departures);
        let completed = self.completed();
        self.in_flight.retain(|&(stamp, _)| stamp > completed);
        if self.staged > 0 {
            self.in_flight.push_back((self.stamp, std::mem::take(&mut self.staged)));
        }
        batch.stamp = self.stamp;
        self.stamp += 1;
        self.weight = 0;
    }

    fn depart(&mut self, departure: Departure, bytes: u64) {
        self.departures.push(departure);
        self.weight += OBJECT_WEIGHT + if self.context.memory.misses.get() > 0 { bytes * SCARCITY } else { bytes };
    }

    pub fn create_image(&mut self, shape: TextureShape, role: Role) -> Result<ImageId> {
        let obstacle = Image::obstacle(&self.context, &shape, role);
        if let Some(obstacle) = obstacle.map_err(|error| self.context.progress.fault(error))? {
            refuse!("{obstacle}");
        }
        let image = self.allocate(|| Image::new(&self.context, shape, role))?;
        Ok(self.add_image(image))
    }

    /// The host vouches for the handles.
    pub fn wrap_image(&mut self, image: u64, view: u64) -> ImageId {
        self.add_image(Image::wrap(image, view))
    }

    fn add_image(&mut self, image: Image) -> ImageId {
        let id = ImageId(self.image_ids.take());
        self.arrivals.push(Arrival::Image(id, Box::new(image)));
        id
    }

    pub fn name_image(&mut self, image: ImageId, name: CString) {
        self.weight += name.count_bytes() as u64 + 64;
        self.arrivals.push(Arrival::ImageName(image, name));
    }

    pub fn free_image(&mut self, image: ImageId, bytes: u64) {
        self.depart(Departure::Image(image), bytes);
    }

    pub(super) fn add_buffer(&mut self, size: usize, usage: Usage, place: Place) -> Result<(BufferId, Arc<Buffer>)> {
        let buffer = self.allocate(|| Buffer::new(&self.context, size, usage, place))?;
        let (id, buffer) = (BufferId(self.buffer_ids.take()), Arc::new(buffer));
        self.arrivals.push(Arrival::Buffer(id, buffer.clone()));
        Ok((id, buffer))
    }

    /// Video memory for vertices or indices.
    pub fn create_buffer(&mut self, size: u32) -> Result<BufferId> {
        let usage = Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        Ok(self.add_buffer(size as usize, usage, Place::Device)?.0)
    }

    pub fn free_buffer(&mut self, buffer: BufferId, bytes: u64) {
        self.depart(Departure::Buffer(buffer), bytes);
    }

    fn next_serial(&mut self) -> u32 {
        self.last_serial = self.last_serial.wrapping_add(1);
        self.last_serial
    }

    pub fn add_shader(&mut self, shader: Arc<Shader>) -> ShaderId {
        let id = ShaderId(self.next_serial());
        self.arrivals.push(Arrival::Shader(id, shader));
        id
    }

    pub fn free_shader(&mut self, shader: ShaderId) {
        self.depart(Departure::Shader(shader), 0);
    }

    pub fn add_layout(&mut self, layout: VertexLayout) -> LayoutId {
        let id = LayoutId(self.next_serial());
        self.arrivals.push(Arrival::Layout(id, layout));
        id
    }

    pub fn free_layout(&mut self, layout: LayoutId) {
        self.depart(Departure::Layout(layout), 0);
    }

    /// Destroys the window's swapchain.
    pub fn free_window(&mut self, window: WindowKey) {
        self.depart(Departure::Window(window), 0);
    }
}
