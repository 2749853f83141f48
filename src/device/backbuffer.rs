//! The backbuffer: images of our own, as near as the device comes to what the game asked for.

use super::targets::Renderbuffer;
use super::textures::create_image;
use super::{Device, Handle};
use crate::fault::Result;
use crate::recorder::{Attachment, ImageId, Recorder, Targets, Transfer};
use crate::vulkan::{Gpu, Readback, Role};
use crate::xna::{DepthFormat, PresentInterval, Rect, Region, SurfaceFormat, TextureShape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Presentation {
    pub size: [u32; 2],
    pub format: SurfaceFormat,
    pub depth: DepthFormat,
    pub samples: u32,
    pub interval: PresentInterval,
}

impl Presentation {
    fn nearest(self, gpu: &Gpu) -> Self {
        let capabilities = gpu.capabilities();
        // A blit to the window would not swizzle Alpha8.
        let suits = capabilities.color(self.format).can_render && self.format != SurfaceFormat::Alpha8;
        let format = if suits { self.format } else { SurfaceFormat::Color };
        let (depth, mut counts) = (capabilities.depth(self.depth), capabilities.color(format).sample_counts);
        if self.depth != DepthFormat::None {
            counts = counts & depth.sample_counts;
        }
        Self {
            size: self.size.map(|side| side.clamp(1, capabilities.max_backbuffer_size)),
            format,
            depth: depth.applied,
            samples: counts.nearest(self.samples),
            interval: self.interval,
        }
    }
}

pub struct Backbuffer {
    pub applied: Presentation,
    /// The format that is drawn to. Samples are kept in the order of a window's channels, which a resolve cannot change.
    drawn: SurfaceFormat,
    /// The image with one sample, which is what is presented.
    pub resolved: ImageId,
    samples: Option<ImageId>,
    /// What is read, where the format that is drawn to is not the game's.
    converted: Option<ImageId>,
    depth: Option<ImageId>,
}

impl Backbuffer {
    pub fn new(gpu: &mut Gpu, recorder: &mut Recorder, asked: Presentation) -> Result<Self> {
        let applied @ Presentation { size, format, depth, samples, .. } = asked.nearest(gpu);
        let has_bgra = gpu.capabilities().color(SurfaceFormat::ColorBgra).sample_counts.nearest(samples) == samples;
        let is_swapped = format == SurfaceFormat::Color && samples > 1 && has_bgra;
        let drawn = if is_swapped { SurfaceFormat::ColorBgra } else { format };
        let mut create = |role| create_image(gpu, recorder, TextureShape::flat(size[0], size[1]), role);
        let resolved = create(Role::Color(drawn, 1))?;
        let mut backbuffer = Self { applied, drawn, resolved, samples: None, converted: None, depth: None };
        let mut complete = || -> Result {
            backbuffer.samples = (samples > 1).then(|| create(Role::Color(drawn, samples))).transpose()?;
            backbuffer.converted = is_swapped.then(|| create(Role::Color(format, 1))).transpose()?;
            backbuffer.depth = (depth != DepthFormat::None).then(|| create(Role::Depth(depth, samples))).transpose()?;
            Ok(())
        };
        complete().inspect_err(|_| backbuffer.images().for_each(|image| gpu.storage().free_image(image, 0)))?;
        Ok(backbuffer)
    }

    fn images(&self) -> impl Iterator<Item = ImageId> + use<> {
        [Some(self.resolved), self.samples, self.converted, self.depth].into_iter().flatten()
    }

    pub fn targets(&self) -> Targets {
        let color = Attachment { image: self.samples.unwrap_or(self.resolved), layer: 0 };
        Targets { colors: [Some(color), None, None, None], depth: self.depth, size: self.applied.size }
    }

    /// Its colour, then its depth.
    pub fn as_renderbuffers(&self) -> [Renderbuffer; 2] {
        let Presentation { size: [width, height], depth, samples, .. } = self.applied;
        let (shape, texture) = (TextureShape::flat(width, height), Handle::NULL);
        [
            Renderbuffer {
                image: self.samples,
                format: Some(self.drawn),
                depth: DepthFormat::None,
                shape,
                samples,
                texture,
            },
            Renderbuffer { image: self.depth, format: None, depth, shape, samples, texture },
        ]
    }

    /// Brings the image with one sample up to date.
    pub fn resolve(&self, recorder: &mut Recorder) {
        if let Some(samples) = self.samples {
            recorder.transfer(Transfer::Resolve { from: samples, to: self.resolved, layer: 0 });
        }
    }

    /// Gives an image with the pixels as they are now, in the game's format, and the texels of a rectangle that lies on it.
    pub fn prepare_to_read(&self, recorder: &mut Recorder, Rect { x, y, w, h }: Rect) -> (ImageId, Region) {
        self.resolve(recorder);
        if let Some(converted) = self.converted {
            recorder.transfer(Transfer::Blit { from: self.resolved, to: converted });
        }
        let region = Region { origin: [x as u32, y as u32, 0], size: [w as u32, h as u32, 1], layer: 0, level: 0 };
        (self.converted.unwrap_or(self.resolved), region)
    }
}

impl Device {
    pub fn presentation(&self) -> Presentation {
        self.backbuffer.applied
    }

    /// If it fails, the old backbuffer stays.
    pub fn reset_backbuffer(&mut self, asked: Presentation) -> Result {
        let old = self.backbuffer.applied;
        if (Presentation { interval: old.interval, ..asked.nearest(&self.gpu) }) == old {
            self.backbuffer.applied.interval = asked.interval;
            return Ok(());
        }
        let new = Backbuffer::new(&mut self.gpu, &mut self.recorder, asked)?;
        let bytes = old.format.bytes_for([old.size[0], old.size[1], old.samples]);
        for image in std::mem::replace(&mut self.backbuffer, new).images() {
            self.free_image(image, bytes);
        }
        if self.targets.is_backbuffer() {
            self.bind_backbuffer();
        }
        Ok(())
    }

    /// Reads a rectangle that is not empty, and lies on the backbuffer.
    pub fn read_backbuffer(&mut self, area: Rect) -> Result<Readback> {
        let (image, region) = self.backbuffer.prepare_to_read(&mut self.recorder, area);
        self.read_image(image, self.backbuffer.applied.format, region)
    }
}
