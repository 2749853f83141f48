//! XNA's rules: the current state, the resource tables and which calls are valid.
//!
//! Every method runs under the device's lock and waits only if it finds memory full. One that needs the GPU to catch
//! up leaves a [`Debt`], which its caller pays after letting go of the lock.

mod backbuffer;
mod buffers;
mod draw;
mod frame;
mod geometry;
mod handle;
mod programs;
mod queries;
mod state;
mod targets;
mod textures;

use std::sync::Arc;
use std::time::Duration;

pub use backbuffer::Presentation;
pub use buffers::BufferKind;
pub use frame::Screen;
pub use geometry::{DrawCall, Indices, StreamBinding};
pub use handle::{Handle, Table};
pub use programs::{DeviceShader, Stages};
pub use targets::TargetBinding;
pub use textures::MAX_SIDE;

use crate::fault::{Fault, Result};
use crate::log;
use crate::options::Options;
use crate::recorder::{Recorder, Stamp};
use crate::vulkan::{Context, Gpu, PresentRequest, Surfaces};
use crate::window::{Window, WindowKey};

/// A recording is submitted at this length, so that the worker and the GPU start on a long frame early.
const RECORDING_LENGTH: usize = 4096;
/// Recordings that may be unfinished before the caller waits.
const MOST_UNFINISHED: Stamp = 12;

/// A wait that the caller owes.
pub struct Debt {
    pub context: Arc<Context>,
    pub stamp: Stamp,
}

impl Debt {
    pub fn pay(self) {
        self.context.progress.wait(self.stamp);
    }
}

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
    state: state::State,
    programs: programs::Programs,
    geometry: geometry::Geometry,
    textures: Table<textures::Texture>,
    renderbuffers: Table<targets::Renderbuffer>,
    buffers: buffers::Buffers,
    queries: Table<queries::Query>,
    backbuffer: backbuffer::Backbuffer,
    targets: targets::BoundTargets,
    frames: frame::Frames,
    totals: Totals,
    /// The stamp that the caller must wait for, or 0.
    owed: Stamp,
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
        let mut recorder = Recorder::default();
        textures::create_stand_ins(&mut gpu, &mut recorder)?;
        let backbuffer = backbuffer::Backbuffer::new(&mut gpu, &mut recorder, presentation)?;
        log::info!("fnavk {}", env!("CARGO_PKG_VERSION"));
        // Mod loaders parse these two lines.
        log::info!("FNA3D Driver: Vulkan");
        log::info!("Vulkan Device: {}", gpu.context.adapter.name);
        if let Some(driver) = &options.forced_driver {
            log::info!("FNA3D_FORCE_DRIVER is {driver}, but fnavk has only Vulkan; going on with that");
        }
        let mut device = Self {
            state: state::State::new(backbuffer.applied.size),
            programs: Default::default(),
            geometry: Default::default(),
            textures: Table::new("texture"),
            renderbuffers: Table::new("renderbuffer"),
            buffers: Default::default(),
            queries: Table::new("query"),
            targets: Default::default(),
            frames: frame::Frames::new(&mut gpu, &mut recorder, &options)?,
            totals: Totals::default(),
            owed: 0,
            backbuffer,
            options,
            recorder,
            gpu,
        };
        device.bind_backbuffer();
        Ok(device)
    }

    pub fn context(&self) -> &Context {
        &self.gpu.context
    }

    pub fn surfaces(&self) -> Arc<Surfaces> {
        self.gpu.surfaces.clone()
    }

    /// Waits, for at most twice `limit`, until none of our threads is inside the driver.
    pub fn quieten(&self, limit: Duration) {
        self.gpu.warm_up.queue.abandon(limit);
        self.gpu.context.progress.wait_at_most(self.recorder.stamp() - 1, limit);
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn totals(&self) -> Totals {
        self.totals
    }

    /// Raises an error that the back end met on its own threads.
    pub fn check(&self) -> Result {
        self.gpu.context.progress.check()
    }

    #[inline]
    pub fn is_owed(&self) -> bool {
        self.owed != 0
    }

    pub fn take_debt(&mut self) -> Debt {
        Debt { context: self.gpu.context.clone(), stamp: std::mem::take(&mut self.owed) }
    }

    fn owe(&mut self, stamp: Stamp) {
        self.owed = self.owed.max(stamp);
    }

    /// Owes a wait for all that has been submitted.
    pub fn owe_submitted(&mut self) {
        self.owe(self.recorder.stamp() - 1);
    }

    fn submit_without_debt(&mut self, present: Option<PresentRequest>) -> Stamp {
        self.collect();
        self.state.forget_recorded();
        self.programs.forget_recorded();
        self.geometry.forget_recorded();
        self.gpu.submit(&mut self.recorder, present)
    }

    #[inline(never)]
    fn submit(&mut self, present: Option<PresentRequest>) -> Stamp {
        let stamp = self.submit_without_debt(present);
        self.owe(stamp.saturating_sub(MOST_UNFINISHED).max(self.gpu.storage.stamp_over_budget()));
        stamp
    }

    /// Ends every call that records, so that memory stays bounded whatever the host does between presents.
    #[inline]
    fn submit_if_full(&mut self) {
        if self.recorder.length() >= RECORDING_LENGTH || self.gpu.storage.is_heavy() {
            self.submit(None);
        }
    }
}
