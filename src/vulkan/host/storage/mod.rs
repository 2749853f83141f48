//! Makes and frees what recordings refer to.
//!
//! It also counts the bytes that the open recording ties up, so that a game which loads without presenting still submits
//! in time, and keeps the device's one stamp counter.

mod copier;
mod image_pool;
mod pages;
mod readback;

use std::collections::VecDeque;
use std::ffi::CString;
use std::sync::Arc;

use ash::vk::BufferUsageFlags as Usage;

use self::copier::Copier;
use self::image_pool::ImagePool;
use self::pages::Pages;
use crate::fault::{Result, refuse};
use crate::log;
use crate::recorder::{BufferId, ImageId, LayoutId, ShaderId, Stamp};
use crate::shader::Shader;
use crate::vulkan::batch::{Batch, Creation, Disposal};
use crate::vulkan::core;
use crate::vulkan::core::{Context, MemoryUsage};
use crate::vulkan::objects::{Buffer, Image, Role};
use crate::window::WindowKey;
use crate::window::messages::LONGEST_UNANSWERED;
use crate::xna::{TextureShape, VertexLayout};
pub use pages::{PageKind, Slice};
pub use readback::Readback;

/// What a disposed resource counts for beyond its bytes, so that many small ones also bring on a submission.
const OBJECT_OVERHEAD: u64 = 16 << 10;

/// A recording that ties up this many bytes is submitted, as while a game loads.
const SUBMIT_THRESHOLD: u64 = 16 << 20;
/// The most that submitted recordings may tie up together before the host waits, as while it streams a large buffer.
const IN_FLIGHT_BUDGET: u64 = 96 << 20;
/// How much more a disposed byte counts after memory has been full, and for how many submissions.
const PRESSURE_FACTOR: u64 = 64;
const PRESSURE_LIFETIME: Stamp = 256;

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
    context: Arc<Context>,
    /// The stamp of the recording being made.
    stamp: Stamp,
    pages: Pages,
    image_pool: ImagePool,
    copier: Arc<Copier>,
    readbacks: Vec<Readback>,
    /// Bytes that stay tied up until this recording has run.
    pending_bytes: u64,
    /// The stamp of each submitted recording that may not have run yet, and the bytes that it has staged.
    in_flight: VecDeque<(Stamp, u64)>,
    /// The bytes of staging pages that this recording has taken.
    staged: u64,
    /// The last recording that the host may know to have run, from a query or a read.
    observed: Stamp,
    /// The last submitted recording that frees something.
    last_freeing: Stamp,
    /// The first recording for which memory no longer counts as scarce.
    pressure_until: Stamp,
    image_ids: Ids,
    buffer_ids: Ids,
    /// Shader and layout ids are in pipeline keys, and are not used twice.
    last_serial: u32,
    creations: Vec<Creation>,
    disposals: Vec<Disposal>,
}

impl Storage {
    pub(in crate::vulkan) fn new(context: Arc<Context>) -> Self {
        Self {
            context,
            stamp: 1,
            pages: Pages::default(),
            image_pool: ImagePool::default(),
            copier: Arc::default(),
            readbacks: Vec::new(),
            pending_bytes: 0,
            in_flight: VecDeque::new(),
            staged: 0,
            observed: 0,
            last_freeing: 0,
            pressure_until: 0,
            image_ids: Ids::default(),
            buffer_ids: Ids::default(),
            last_serial: 0,
            creations: Vec::new(),
            disposals: Vec::new(),
        }
    }

    /// The stamp of the recording being made.
    #[inline]
    pub fn stamp(&self) -> Stamp {
        self.stamp
    }

    pub fn completed(&self) -> Stamp {
        self.context.progress.completed()
    }

    /// The last recording whose slices may be written again.
    pub fn released(&self) -> Stamp {
        self.context.progress.released()
    }

    /// The host is given a result of this recording, and so may take its draws for done.
    pub fn observe(&mut self, stamp: Stamp) {
        self.observed = self.observed.max(stamp);
    }

    /// Whether draws that the host takes for done may yet read their slices, as those kept from the window do.
    pub fn may_repeat_observed(&self) -> bool {
        self.observed > self.released()
    }

    #[inline]
    pub fn should_submit(&self) -> bool {
        self.pending_bytes + self.image_pool.excess() >= SUBMIT_THRESHOLD
    }

    /// The recording that must run for the later ones to be within their budget, or 0. It is never the last one.
    pub(in crate::vulkan) fn stamp_over_budget(&self) -> Stamp {
        let mut bytes = 0;
        let is_over = |&&(stamp, staged): &&(Stamp, u64)| {
            bytes += staged;
            bytes > IN_FLIGHT_BUDGET && stamp + 1 < self.stamp
        };
        self.in_flight.iter().rev().find(is_over).map_or(0, |&(stamp, _)| stamp)
    }

    /// Where memory is full, what was disposed is first given the time to come back: a new level would otherwise spill
    /// into host memory for good. This is the one wait that is made under the device's lock.
    fn allocate<T>(&mut self, make: impl Fn(&Arc<Context>) -> core::Result<T>) -> Result<T> {
        let (memory, progress) = (&self.context.memory, &self.context.progress);
        let is_freeing = progress.completed() < self.last_freeing;
        let (misses, mut spills) = (memory.misses.get(), memory.spills.get());
        let mut made = make(&self.context);
        if memory.misses.get() != misses {
            self.pressure_until = self.stamp + PRESSURE_LIFETIME;
            if is_freeing {
                drop(made);
                progress.wait_at_most(std::mem::take(&mut self.last_freeing), LONGEST_UNANSWERED);
                spills = memory.spills.get();
                made = make(&self.context);
            }
        }
        if memory.spills.get() != spills {
            log::warn_once!("video memory is full: resources now go to host memory, where they draw more slowly");
        }
        made.map_err(|error| progress.fault(error))
    }

    /// Moves the creations and disposals into a batch, and starts the next recording.
    pub(in crate::vulkan) fn finish(&mut self, batch: &mut Batch) {
        self.trim_pages();
        self.trim_readback();
        self.image_pool.trim(self.stamp, |image| self.disposals.push(Disposal::Image(image)));
        // An id is free only now, since the worker takes in a batch's creations before its disposals.
        for disposal in &self.disposals {
            match disposal {
                Disposal::Image(image) => self.image_ids.free.push(image.0),
                Disposal::Buffer(buffer) => self.buffer_ids.free.push(buffer.0),
                Disposal::Shader(_) | Disposal::Layout(_) | Disposal::Window(_) => {}
            }
        }
        if !self.disposals.is_empty() {
            self.last_freeing = self.stamp;
        }
        std::mem::swap(&mut batch.creations, &mut self.creations);
        std::mem::swap(&mut batch.disposals, &mut self.disposals);
        let completed = self.completed();
        self.in_flight.retain(|&(stamp, _)| stamp > completed);
        if self.staged > 0 {
            self.in_flight.push_back((self.stamp, std::mem::take(&mut self.staged)));
        }
        batch.stamp = self.stamp;
        self.stamp += 1;
        self.pending_bytes = 0;
    }

    fn dispose(&mut self, disposal: Disposal, bytes: u64) {
        self.disposals.push(disposal);
        self.pending_bytes +=
            OBJECT_OVERHEAD + if self.stamp < self.pressure_until { bytes * PRESSURE_FACTOR } else { bytes };
    }

    pub fn create_image(&mut self, shape: TextureShape, role: Role) -> Result<ImageId> {
        if let Some(image) = self.image_pool.take((shape, role), self.stamp) {
            return Ok(image);
        }
        let reason = Image::why_unsupported(&self.context, &shape, role);
        if let Some(reason) = reason.map_err(|error| self.context.progress.fault(error))? {
            refuse!("{reason}");
        }
        let image = self.allocate(|context| Image::new(context, shape, role))?;
        Ok(self.add_image(image))
    }

    /// The host vouches for the handles.
    pub fn wrap_image(&mut self, image: u64, view: u64) -> ImageId {
        self.add_image(Image::wrap(image, view))
    }

    fn add_image(&mut self, image: Image) -> ImageId {
        let id = ImageId(self.image_ids.take());
        self.creations.push(Creation::Image(id, Box::new(image)));
        id
    }

    pub fn name_image(&mut self, image: ImageId, name: CString) {
        self.pending_bytes += name.count_bytes() as u64 + 64;
        self.creations.push(Creation::ImageName(image, name));
    }

    pub fn free_image(&mut self, image: ImageId, bytes: u64) {
        self.dispose(Disposal::Image(image), bytes);
    }

    /// Keeps an image for the next one like it. Returns false, and leaves it to be freed, once memory has been full.
    pub fn try_recycle_image(&mut self, image: ImageId, shape: TextureShape, role: Role) -> bool {
        let is_plentiful = self.context.memory.misses.get() == 0;
        if is_plentiful {
            self.image_pool.put((shape, role), image, self.stamp);
        }
        is_plentiful
    }

    /// Whether [`Self::create_image`] would take no new memory.
    pub fn has_recycled_image(&self, shape: TextureShape, role: Role) -> bool {
        self.image_pool.has((shape, role), self.stamp)
    }

    fn add_buffer(&mut self, size: usize, usage: Usage, memory_usage: MemoryUsage) -> Result<(BufferId, Arc<Buffer>)> {
        let buffer = self.allocate(|context| Buffer::new(context, size, usage, memory_usage))?;
        let (id, buffer) = (BufferId(self.buffer_ids.take()), Arc::new(buffer));
        self.creations.push(Creation::Buffer(id, buffer.clone()));
        Ok((id, buffer))
    }

    /// Video memory for vertices or indices.
    pub fn create_buffer(&mut self, size: u32) -> Result<BufferId> {
        let usage = Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        Ok(self.add_buffer(size as usize, usage, MemoryUsage::Device)?.0)
    }

    pub fn free_buffer(&mut self, buffer: BufferId, bytes: u64) {
        self.dispose(Disposal::Buffer(buffer), bytes);
    }

    fn next_serial(&mut self) -> u32 {
        self.last_serial = self.last_serial.wrapping_add(1);
        self.last_serial
    }

    pub fn add_shader(&mut self, shader: Arc<Shader>) -> ShaderId {
        let id = ShaderId(self.next_serial());
        self.creations.push(Creation::Shader(id, shader));
        id
    }

    pub fn free_shader(&mut self, shader: ShaderId) {
        self.dispose(Disposal::Shader(shader), 0);
    }

    pub fn add_layout(&mut self, layout: VertexLayout) -> LayoutId {
        let id = LayoutId(self.next_serial());
        self.creations.push(Creation::Layout(id, layout));
        id
    }

    pub fn free_layout(&mut self, layout: LayoutId) {
        self.dispose(Disposal::Layout(layout), 0);
    }

    /// Destroys the window's swapchain.
    pub(in crate::vulkan) fn free_window(&mut self, window: WindowKey) {
        self.dispose(Disposal::Window(window), 0);
    }
}
