//! A stretch of a frame as plain data.

use std::ffi::CString;

use crate::xna::*;

/// Recordings are numbered from 1, and finish on the GPU in that order.
pub type Stamp = u64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ImageId(pub u32);
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferId(pub u32);
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ShaderId(pub u32);
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LayoutId(pub u32);

/// The pixel samplers, then the vertex samplers.
pub const SAMPLER_SLOTS: usize = PIXEL_SAMPLERS + VERTEX_SAMPLERS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub buffer: BufferId,
    pub offset: u32,
}

impl Location {
    pub fn plus(self, bytes: u32) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
}

/// Where tightly packed elements lie in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spread {
    pub offset: u32,
    pub element: u32,
    pub stride: u32,
    /// At least 1.
    pub count: u32,
}

impl Spread {
    pub fn packed(offset: u32, bytes: u32) -> Self {
        Self { offset, element: bytes, stride: bytes, count: 1 }
    }

    pub fn is_packed(&self) -> bool {
        self.count == 1
    }

    /// The size of the elements without their gaps.
    pub fn bytes(&self) -> usize {
        self.element as usize * self.count as usize
    }

    pub fn end(&self) -> u32 {
        self.offset + (self.count - 1) * self.stride + self.element
    }

    #[inline(always)]
    pub fn scatter(&self, packed: &[u8], buffer: &mut [u8]) {
        #[inline(never)]
        fn with_gaps(packed: &[u8], element: u32, span: &mut [u8], stride: u32) {
            for (to, from) in span.chunks_mut(stride as usize).zip(packed.chunks(element as usize)) {
                to[..from.len()].copy_from_slice(from);
            }
        }

        let span = &mut buffer[self.offset as usize..self.end() as usize];
        if self.is_packed() { span.copy_from_slice(packed) } else { with_gaps(packed, self.element, span, self.stride) }
    }

    /// Elements beyond the end of `span`, which starts at the first element, read as zero.
    pub fn gather(&self, span: &[u8], packed: &mut [u8]) {
        packed.fill(0);
        for (from, to) in span.chunks(self.stride as usize).zip(packed.chunks_mut(self.element as usize)) {
            let length = to.len().min(from.len());
            to[..length].copy_from_slice(&from[..length]);
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attachment {
    pub image: ImageId,
    pub layer: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Targets {
    pub colors: [Option<Attachment>; MAX_TARGETS],
    pub depth: Option<ImageId>,
    /// The area that all of them cover.
    pub size: [u32; 2],
}

impl Targets {
    pub fn attachments(&self) -> impl Iterator<Item = Attachment> + use<> {
        self.colors.into_iter().flatten().chain(self.depth.map(|image| Attachment { image, layer: 0 }))
    }

    #[inline(never)]
    pub fn include(&self, image: ImageId) -> bool {
        self.attachments().any(|attachment| attachment.image == image)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clear {
    pub color: Option<[f32; 4]>,
    pub depth: Option<f32>,
    pub stencil: Option<u8>,
}

impl Clear {
    pub fn is_empty(&self) -> bool {
        self.color.is_none() && self.depth.is_none() && self.stencil.is_none()
    }

    pub fn take_depth_and_stencil(&mut self) -> Self {
        Self { color: None, depth: self.depth.take(), stencil: self.stencil.take() }
    }

    pub fn then(self, later: Self) -> Self {
        Self {
            color: later.color.or(self.color),
            depth: later.depth.or(self.depth),
            stencil: later.stencil.or(self.stencil),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pass {
    pub targets: Targets,
    pub load: Clear,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Program {
    pub vertex: ShaderId,
    pub pixel: ShaderId,
    pub layout: LayoutId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Draw {
    pub primitive: PrimitiveType,
    pub indexed: bool,
    /// The first index or vertex, and how many of them.
    pub first: u32,
    pub count: u32,
    pub base_vertex: i32,
    pub instances: u32,
}

/// Work outside a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    ZeroBuffer(BufferId),
    WriteBuffer { from: Location, to: BufferId, spread: Spread },
    ReadBuffer { from: Location, to: BufferId, bytes: u32 },
    ZeroImage { image: ImageId, layer: u32, level: u32 },
    WriteImage { from: Location, to: ImageId, region: Region },
    ReadImage { from: ImageId, to: BufferId, region: Region },
    CopyImage { from: ImageId, to: ImageId },
    Resolve { from: ImageId, to: ImageId, layer: u32 },
    BuildMips { image: ImageId, layer: u32 },
}

/// State lasts to the end of its recording, across passes. What would make a command large is an index into a list of
/// the [`Recording`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    BeginPass(u32),
    EndPass,
    Clear(u32),
    Transfer(u32),
    Marker(u32),
    BeginSpan(u32),
    EndSpan(u32),
    Program(Program),
    Blend(BlendState),
    BlendFactor([u8; 4]),
    SampleMask(u32),
    DepthStencil(DepthState, StencilState),
    StencilReference(u8),
    Rasterizer(RasterizerState),
    Viewport(Viewport),
    Scissor(Rect),
    Texture {
        slot: u8,
        image: Option<ImageId>,
        sampler: Sampler,
    },
    /// `huge` is of the pixel shader's.
    Constants {
        page: BufferId,
        offsets: [u32; 2],
        huge: bool,
    },
    Vertices {
        stream: u8,
        location: Location,
    },
    Indices {
        buffer: BufferId,
        size: IndexSize,
    },
    Draw(Draw),
}

/// One run of an occlusion query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueryRun {
    pub query: usize,
    pub run: u32,
}

#[derive(Debug, Default)]
pub struct Recording {
    /// Transfers that no earlier command depends on. They run first, and split no pass.
    pub hoisted: Vec<Transfer>,
    pub commands: Vec<Command>,
    pub passes: Vec<Pass>,
    pub clears: Vec<Clear>,
    pub transfers: Vec<Transfer>,
    pub markers: Vec<CString>,
    /// For each unbroken run of counted draws, the query that its count belongs to.
    pub spans: Vec<QueryRun>,
}

impl Recording {
    /// Empties it, keeping its memory.
    pub fn clear(&mut self) {
        // Wins the cache lines back from the worker's core in one sweep, where each draw would otherwise wait for its own.
        self.commands.iter_mut().step_by(2).for_each(|command| *command = Command::EndPass);
        self.hoisted.clear();
        self.commands.clear();
        self.passes.clear();
        self.clears.clear();
        self.transfers.clear();
        self.markers.clear();
        self.spans.clear();
    }
}
