//! What travels to the worker: a recording, with the resources that come and go around it.

use std::ffi::CString;
use std::sync::Arc;

use super::buffer::Buffer;
use super::image::Image;
use super::present::PresentRequest;
use crate::recorder::{BufferId, ImageId, LayoutId, Recording, ShaderId, Stamp};
use crate::shader::Shader;
use crate::window::WindowKey;
use crate::xna::VertexLayout;

/// Taken in before the recording runs.
pub enum Arrival {
    Image(ImageId, Box<Image>),
    Buffer(BufferId, Arc<Buffer>),
    Shader(ShaderId, Arc<Shader>),
    Layout(LayoutId, VertexLayout),
    ImageName(ImageId, CString),
}

/// Destroyed when the recording has run.
#[derive(Clone, Copy)]
pub enum Departure {
    Image(ImageId),
    Buffer(BufferId),
    Shader(ShaderId),
    Layout(LayoutId),
    Window(WindowKey),
}

/// Objects to drop once the GPU is done with a batch.
pub type Garbage = Vec<Box<dyn Send>>;

/// Batches go round, from the host's thread to the worker, the retirer and back, so their lists are allocated once.
#[derive(Default)]
pub struct Batch {
    pub stamp: Stamp,
    pub arrivals: Vec<Arrival>,
    pub recording: Recording,
    pub present: Option<PresentRequest>,
    pub departures: Vec<Departure>,
    pub garbage: Garbage,
    /// The samples that passed in each span, on the way back. Empty from a lost device.
    pub span_counts: Vec<u64>,
}
