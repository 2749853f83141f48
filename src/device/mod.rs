//! XNA's rules: the current state, the resource tables and which calls are valid.
//!
//! Every method runs under the device's lock and waits only if it finds memory full. One that needs the GPU to catch
//! up defers that wait, and its caller makes it after releasing the lock.

mod backbuffer;
mod buffers;
mod coverage;
mod draw;
mod frame;
mod geometry;
mod handle;
mod opacity;
mod overlay;
mod profiling;
mod programs;
mod queries;
mod read_cache;
mod reads;
mod snapshot;
mod sprite_layout;
mod sprites;
mod state;
mod submitting;
mod targets;
mod textures;

use std::sync::Arc;
use std::time::Duration;

pub use backbuffer::Presentation;
pub use buffers::BufferKind;
pub use frame::PresentTarget;
pub use geometry::{DrawCall, Indices, StreamBinding};
pub use handle::{Handle, Table};
pub use programs::{DeviceShader, Stages};
pub use snapshot::{Plane, Snapshot, SurfaceSnapshot};
pub use state::Settings;
pub use targets::TargetBinding;

use crate::fault::{Fault, Result};
use crate::log;
use crate::options::Options;
use crate::recorder::{Optimisations, Recorder, Stamp};
use crate::vulkan::{Capabilities, Fence, Gpu, RawHandles, Statistics, Surfaces};
use crate::window::{Window, WindowKey};

#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub frames: u64,
    pub draws: u64,
    pub bytes_uploaded: u64,
}

pub struct Device {
    gpu: Gpu,
    recorder: Recorder,
    options: Options,
    optimisations: Optimisations,
    state: state::State,
    programs: programs::Programs,
    geometry: geometry::Geometry,
    sprites: sprites::Sprites,
    margins: sprites::Margins,
    coverage: coverage::Coverage,
    textures: Table<textures::Texture>,
    renderbuffers: Table<targets::Renderbuffer>,
    buffers: buffers::Buffers,
    queries: Table<queries::Query>,
    reads: Table<reads::Read>,
    read_cache: read_cache::ReadCache,
    snapshots: snapshot::Snapshots,
    backbuffer: backbuffer::Backbuffer,
    targets: targets::BoundTargets,
    frames: frame::Frames,
    submitting: submitting::Submitting,
    overlay: Option<Box<overlay::Overlay>>,
    totals: Totals,
    /// The stamp that the caller must wait for, or 0.
    deferred_wait: Stamp,
}

impl Device {
    pub fn new(
        options: Options,
        presentation: Presentation,
        debug: bool,
        window: Option<&Window>,
        closing: fn(WindowKey),
    ) -> Result<Self> {
        let mut gpu = Gpu::new(&options, debug, window, closing).map_err(Fault::fatal)?;
        let optimisations = Optimisations::without(&options.disabled);
        let mut recorder = Recorder::new(optimisations);
        textures::create_null_images(&mut gpu, &mut recorder)?;
        let backbuffer = backbuffer::Backbuffer::new(&mut gpu, &mut recorder, presentation)?;
        log::info!("fnavk {}", env!("CARGO_PKG_VERSION"));
        // Mod loaders parse these two lines.
        log::info!("FNA3D Driver: Vulkan");
        log::info!("Vulkan Device: {}", gpu.capabilities().device_name);
        if let Some(driver) = &options.forced_driver {
            log::info!("FNA3D_FORCE_DRIVER is {driver}, but fnavk has only Vulkan; going on with that");
        }
        let mut device = Self {
            state: state::State::new(backbuffer.applied.size),
            programs: Default::default(),
            geometry: Default::default(),
            sprites: Default::default(),
            margins: Default::default(),
            coverage: Default::default(),
            textures: Table::new("texture"),
            renderbuffers: Table::new("renderbuffer"),
            buffers: Default::default(),
            queries: Table::new("query"),
            reads: Table::new("read"),
            read_cache: Default::default(),
            snapshots: Default::default(),
            targets: Default::default(),
            frames: Default::default(),
            submitting: Default::default(),
            overlay: None,
            totals: Totals::default(),
            deferred_wait: 0,
            backbuffer,
            options,
            optimisations,
            recorder,
            gpu,
        };
        device.bind_backbuffer();
        if device.options.hud {
            device.toggle_hud()?;
        }
        Ok(device)
    }

    pub fn capabilities(&self) -> &Capabilities {
        self.gpu.capabilities()
    }

    pub fn statistics(&self) -> &Statistics {
        self.gpu.statistics()
    }

    pub fn raw_handles(&self) -> RawHandles {
        self.gpu.raw_handles()
    }

    pub fn surfaces(&self) -> Arc<Surfaces> {
        self.gpu.surfaces()
    }

    /// Waits, for at most twice `limit`, until none of our threads is inside the driver.
    pub fn drain(&self, limit: Duration) {
        self.gpu.drain(limit);
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn totals(&self) -> Totals {
        self.totals
    }

    /// Raises an error that the back end met on its own threads.
    pub fn check(&self) -> Result {
        self.gpu.check()
    }

    #[inline]
    pub fn has_deferred_wait(&self) -> bool {
        self.deferred_wait != 0
    }

    pub fn take_deferred_wait(&mut self) -> Fence {
        self.gpu.fence(std::mem::take(&mut self.deferred_wait))
    }

    fn defer_wait(&mut self, stamp: Stamp) {
        self.deferred_wait = self.deferred_wait.max(stamp);
    }

    /// Defers a wait for all that has been submitted.
    pub fn defer_wait_for_submitted(&mut self) {
        self.defer_wait(self.gpu.stamp() - 1);
    }
}
