//! How an image or a buffer was last used, which decides the barrier before its next use.

use std::ops::Range;

use ash::vk::{AccessFlags, ImageLayout as Layout, PipelineStageFlags as Stage};

use crate::xna::Region;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Nothing,
    Sampled,
    Color,
    Depth,
    Source,
    Destination,
    /// Copied from one level to the next.
    Mips,
    /// A swapchain image, after its semaphore.
    Acquired,
    Presented,
}

impl Access {
    pub fn scope(self) -> (Stage, AccessFlags, Layout) {
        match self {
            Self::Nothing => (Stage::TOP_OF_PIPE, AccessFlags::empty(), Layout::UNDEFINED),
            Self::Sampled => (
                Stage::VERTEX_SHADER | Stage::FRAGMENT_SHADER,
                AccessFlags::SHADER_READ,
                Layout::SHADER_READ_ONLY_OPTIMAL,
            ),
            Self::Color => (
                Stage::COLOR_ATTACHMENT_OUTPUT,
                AccessFlags::COLOR_ATTACHMENT_READ | AccessFlags::COLOR_ATTACHMENT_WRITE,
                Layout::COLOR_ATTACHMENT_OPTIMAL,
            ),
            Self::Depth => (
                Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS,
                AccessFlags::DEPTH_STENCIL_ATTACHMENT_READ | AccessFlags::DEPTH_STENCIL_ATTACHMENT_WRITE,
                Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
            ),
            Self::Source => (Stage::TRANSFER, AccessFlags::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL),
            Self::Destination => (Stage::TRANSFER, AccessFlags::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL),
            Self::Mips => (Stage::TRANSFER, AccessFlags::TRANSFER_READ | AccessFlags::TRANSFER_WRITE, Layout::GENERAL),
            Self::Acquired => (Stage::TRANSFER, AccessFlags::empty(), Layout::UNDEFINED),
            Self::Presented => (Stage::BOTTOM_OF_PIPE, AccessFlags::empty(), Layout::PRESENT_SRC_KHR),
        }
    }

    pub fn layout(self) -> Layout {
        self.scope().2
    }

    pub fn only_reads(self) -> bool {
        matches!(self, Self::Sampled | Self::Source)
    }
}

pub struct ImageHazards {
    pub access: Access,
    /// What has been copied into it since its last barrier.
    pub written: Vec<Region>,
}

impl ImageHazards {
    pub fn new(access: Access) -> Self {
        Self { access, written: Vec::new() }
    }
}

/// The bytes of a buffer that have been written since barrier number `epoch`.
#[derive(Default)]
pub struct BufferHazards {
    pub epoch: u64,
    pub written: Range<u32>,
}
