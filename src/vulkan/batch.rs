//! What travels to the worker: a recording, with the resources that were made and disposed during it.
//!
//! A resource lives from the batch that brings it until the batch that saw it disposed has run. So nothing keeps a list of
//! what is in use, and a draw touches no reference count.

use std::ffi::CString;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use super::core::{Garbage, Surface};
use super::objects::{Buffer, Image, Timer};
use crate::recorder::{BufferId, ImageId, LayoutId, Recording, ShaderId, Stamp};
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
#[derive(Clone, Copy)]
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

pub struct PresentRequest {
    pub surface: Arc<Surface>,
    pub desc: SwapchainDesc,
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
        if self.desc.interval == PresentInterval::Two { 2 } else { 1 }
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
    /// The worker has kept its last pass, and may draw that again at the start of the next batch.
    pub is_kept: bool,
    /// The samples that passed in each query segment, on the way back. Empty from a lost device.
    pub query_counts: Vec<u64>,
    pub timer: Option<Box<Timer>>,
}
