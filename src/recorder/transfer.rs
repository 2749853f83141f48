//! The work between passes: uploads, read-backs and copies.

use super::ids::{BufferId, ImageId};
use crate::xna::{Region, TextureShape};

/// A byte of a buffer.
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
pub struct StridedRange {
    pub offset: u32,
    pub element: u32,
    pub stride: u32,
    /// At least 1.
    pub count: u32,
}

impl StridedRange {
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
        let mut elements = span.chunks(self.stride as usize);
        for to in packed.chunks_mut(self.element as usize) {
            let from = elements.next().unwrap_or_default();
            let (present, absent) = to.split_at_mut(to.len().min(from.len()));
            present.copy_from_slice(&from[..present.len()]);
            absent.fill(0);
        }
    }
}

/// A set of an image's subresources: for each layer, a bit for each mip level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Subresources([u16; 6]);

impl Subresources {
    pub fn all(shape: &TextureShape) -> Self {
        let levels = ((1u32 << shape.levels) - 1) as u16;
        Self(std::array::from_fn(|layer| if (layer as u32) < shape.kind.layers() { levels } else { 0 }))
    }

    pub fn one(layer: u32, level: u32) -> Self {
        let mut one = Self::default();
        one.0[layer as usize] = 1 << level;
        one
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Returns whether the set had that level of that layer.
    pub fn remove(&mut self, layer: u32, level: u32) -> bool {
        let levels = &mut self.0[layer as usize];
        std::mem::replace(levels, *levels & !(1 << level)) != *levels
    }

    /// Gives each layer and level.
    pub fn iter(self) -> impl Iterator<Item = (u32, u32)> {
        let levels_of = |(layer, levels): (u32, u16)| {
            (0..u16::BITS - levels.leading_zeros())
                .filter(move |level| levels >> level & 1 != 0)
                .map(move |it| (layer, it))
        };
        (0..).zip(self.0).flat_map(levels_of)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    ZeroBuffer(BufferId),
    /// `no_overwrite` is the host's promise that no earlier draw reads these bytes.
    WriteBuffer {
        from: Location,
        to: BufferId,
        range: StridedRange,
        no_overwrite: bool,
    },
    ReadBuffer {
        from: Location,
        to: Location,
        bytes: u32,
    },
    /// The first use of a new image. A depth buffer starts at the far plane.
    ZeroImage {
        image: ImageId,
        subresources: Subresources,
        /// That of its first level.
        size: [u32; 2],
    },
    WriteImage {
        from: Location,
        to: ImageId,
        region: Region,
        is_whole_level: bool,
    },
    ReadImage {
        from: ImageId,
        to: Location,
        region: Region,
    },
    CopyImage {
        from: ImageId,
        to: ImageId,
    },
    /// Copies the first level of one image over all of another, taking the nearest texel.
    Blit {
        from: ImageId,
        to: ImageId,
    },
    Resolve {
        from: ImageId,
        to: ImageId,
        layer: u32,
    },
    BuildMips {
        image: ImageId,
        layer: u32,
    },
    /// Does nothing but say that the image may be read by any later pass, as a null image may.
    ExternalRead(ImageId),
    /// The last node of a frame that is shown. `is_unscaled` says that the whole image fills a window of its size.
    Present {
        image: ImageId,
        is_unscaled: bool,
    },
}

impl Transfer {
    /// Whether it only puts the host's bytes, or zeros, into one resource.
    pub fn is_upload(&self) -> bool {
        matches!(
            self,
            Self::ZeroBuffer(_) | Self::WriteBuffer { .. } | Self::ZeroImage { .. } | Self::WriteImage { .. }
        )
    }

    /// What a profile calls it. `None` if it gives the GPU no work.
    pub fn name(&self) -> Option<&'static str> {
        Some(match self {
            Self::ZeroBuffer(_) => "buffer zeroing",
            Self::WriteBuffer { .. } => "buffer upload",
            Self::ReadBuffer { .. } => "buffer read-back",
            Self::ZeroImage { .. } => "image zeroing",
            Self::WriteImage { .. } => "texture upload",
            Self::ReadImage { .. } => "image read-back",
            Self::CopyImage { .. } => "image copy",
            Self::Blit { .. } => "deferred copy",
            Self::Resolve { .. } => "resolve",
            Self::BuildMips { .. } => "mip chain",
            Self::ExternalRead(_) | Self::Present { .. } => return None,
        })
    }

    /// The images that it reads or writes.
    pub fn images(&self) -> impl Iterator<Item = ImageId> + use<> {
        let images = match *self {
            Self::ZeroBuffer(_) | Self::WriteBuffer { .. } | Self::ReadBuffer { .. } => [None; 2],
            Self::ZeroImage { image, .. }
            | Self::WriteImage { to: image, .. }
            | Self::ReadImage { from: image, .. }
            | Self::BuildMips { image, .. }
            | Self::Present { image, .. }
            | Self::ExternalRead(image) => [Some(image), None],
            Self::CopyImage { from, to } | Self::Blit { from, to } | Self::Resolve { from, to, .. } => {
                [Some(from), Some(to)]
            }
        };
        images.into_iter().flatten()
    }
}
