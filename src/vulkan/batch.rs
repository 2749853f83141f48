//! What travels to the worker: a recording, with the resources that were made and disposed during it.
//!
//! A resource lives from the batch that brings it until the batch that saw it disposed has run. So nothing keeps a list of
//! what is in use, and a draw touches no reference count.

use std::ffi::CString;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use rustc_hash::FxHashSet;

use super::core::{Garbage, Surface};
use super::objects::{Buffer, Image, Timer};
use crate::recorder::{BufferId, Command, ImageId, LayoutId, Location, Pass, Program, Recording, ShaderId, Stamp};
use crate::shader::Shader;
use crate::window::WindowKey;
use crate::xna::{PresentInterval, Rect, SurfaceFormat, VertexLayout};

/// What the worker takes in before it encodes the recording.
pub enum Creation {
    Image(ImageId, Box<Image>),
    Buffer(BufferId, Arc<Buffer>),
    Shader(ShaderId, Arc<Shader>),
    Layout(LayoutId, VertexLayout),
    ImageName(ImageId, CString),
}

/// What is destroyed once the recording has run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Disposal {
    Image(ImageId),
    Buffer(BufferId),
    Shader(ShaderId),
    Layout(LayoutId),
    Window(WindowKey),
}

/// A swapchain is made again when this changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SwapchainDesc {
    /// The window's, in pixels.
    pub size: [u32; 2],
    pub interval: PresentInterval,
    pub backbuffer: SurfaceFormat,
}

/// A window, and the swapchain that it needs.
#[derive(Clone)]
pub struct Screen {
    pub surface: Arc<Surface>,
    pub desc: SwapchainDesc,
}

pub struct PresentRequest {
    pub screen: Screen,
    /// The backbuffer, or an image of which it is a copy that is enlarged by a whole factor.
    pub image: ImageId,
    pub backbuffer_size: [u32; 2],
    /// Not empty, but perhaps partly outside the backbuffer or the window.
    pub source: Rect,
    /// `None` is the whole window.
    pub destination: Option<Rect>,
    /// Laid over the top left corner.
    pub overlay: Option<ImageId>,
    /// Dropped when the frame has been presented or skipped, for whoever waits for that.
    pub _waiter: Option<Sender<()>>,
}

impl PresentRequest {
    /// How often the frame is presented.
    pub fn present_count(&self) -> u32 {
        if self.screen.desc.interval == PresentInterval::Two { 2 } else { 1 }
    }
}

/// Batches go round, from the host's thread to the worker, the retirer and back, so their lists are allocated once.
#[derive(Default)]
pub struct Batch {
    pub stamp: Stamp,
    pub creations: Vec<Creation>,
    pub recording: Recording,
    pub present: Option<PresentRequest>,
    pub disposals: Vec<Disposal>,
    pub garbage: Garbage,
    /// The worker has kept the last passes of this many recordings, up to this one. It may draw them again at the start of
    /// the next batch.
    pub kept: Stamp,
    /// The samples that passed in each query segment, on the way back. Empty from a lost device.
    pub query_counts: Vec<u64>,
    pub timer: Option<Box<Timer>>,
}

impl Batch {
    /// Whether one of the passes of its recording could not be encoded once its disposals have been made.
    pub fn disposes_of_any_used_by<'a>(&self, mut passes: impl Iterator<Item = &'a Pass>) -> bool {
        let (recording, disposals) = (&self.recording, FxHashSet::from_iter(self.disposals.iter().copied()));
        let is_disposed = |resource| disposals.contains(&resource);
        let names_disposed = |command: &Command| match *command {
            Command::Program { program: Program { vertex, pixel, layout }, .. } => {
                [Disposal::Shader(vertex), Disposal::Shader(pixel), Disposal::Layout(layout)]
                    .into_iter()
                    .any(is_disposed)
            }
            Command::Constants { page: buffer, .. }
            | Command::Indices { buffer, .. }
            | Command::Vertices { location: Location { buffer, .. }, .. } => is_disposed(Disposal::Buffer(buffer)),
            Command::Texture { image, .. } => image.map(Disposal::Image).is_some_and(is_disposed),
            Command::Nop
            | Command::Draw(_)
            | Command::Sprite(_)
            | Command::Clear(_)
            | Command::Discard(_)
            | Command::Marker(_)
            | Command::BeginQuery(_)
            | Command::EndQuery(_)
            | Command::Blend(_)
            | Command::BlendFactor(_)
            | Command::SampleMask(_)
            | Command::DepthStencil(..)
            | Command::StencilReference(_)
            | Command::Rasterizer(_)
            | Command::Viewport(_)
            | Command::Scissor(_) => false,
        };
        let uses_disposed = |pass: &Pass| {
            pass.targets.attachments().any(|target| is_disposed(Disposal::Image(target.image)))
                || recording.opening_states[pass.opening_state.clone()].iter().any(names_disposed)
                || recording.commands[pass.commands.clone()].iter().any(names_disposed)
        };
        !disposals.is_empty() && passes.any(uses_disposed)
    }
}
