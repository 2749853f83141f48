//! The end of a frame: its present, the HUD, and how far the game may run ahead of the GPU.

use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Instant;

use super::textures::create_image;
use super::{Device, Totals};
use crate::fault::Result;
use crate::hud::{self, Hud, Sample};
use crate::options::Options;
use crate::recorder::{ImageId, Recorder, Stamp};
use crate::vulkan::{Gpu, PresentRequest, Role, Stream, Surface, Wish};
use crate::window::WindowKey;
use crate::xna::{Rect, SurfaceFormat, TextureShape};

/// Where a frame goes.
pub struct Screen {
    pub surface: Arc<Surface>,
    /// The window's, in pixels.
    pub size: [u32; 2],
    pub source: Option<Rect>,
    pub destination: Option<Rect>,
    /// Dropped when the frame has been presented or skipped.
    pub waiter: Option<Sender<()>>,
}

struct Overlay {
    hud: Hud,
    image: ImageId,
    /// The time, the draws and the passes at the last swap.
    last: (Instant, u64, u64),
}

pub struct Frames {
    /// The last recording of the frame before this one, and of the one before that.
    ends: [Stamp; 2],
    overlay: Option<Box<Overlay>>,
}

fn overlay_shape() -> TextureShape {
    TextureShape::flat(hud::SIZE[0], hud::SIZE[1])
}

impl Frames {
    pub fn new(gpu: &mut Gpu, recorder: &mut Recorder, options: &Options) -> Result<Self> {
        let image =
            options.hud.then(|| create_image(gpu, recorder, overlay_shape(), Role::Texture(SurfaceFormat::Color)));
        let overlay =
            image.transpose()?.map(|image| Overlay { hud: Hud::default(), image, last: (Instant::now(), 0, 0) });
        Ok(Self { ends: [0; 2], overlay: overlay.map(Box::new) })
    }
}

impl Device {
    fn paint_overlay(&mut self) -> Option<ImageId> {
        let Overlay { hud, image, last } = self.frames.overlay.as_deref_mut()?;
        let (statistics, Totals { draws, .. }, shape) = (&self.gpu.context.statistics, self.totals, overlay_shape());
        let now = (Instant::now(), draws, self.recorder.passes());
        let sample = Sample {
            frame_time: now.0 - last.0,
            draws: now.1 - last.1,
            passes: now.2 - last.2,
            pipelines: statistics.pipelines.get(),
            memory_bytes: statistics.device_memory.get() + statistics.host_memory.get(),
        };
        *last = now;
        let length = SurfaceFormat::Color.bytes_for(shape.size) as usize;
        // Without memory for it, the frame goes without.
        let (staged, room) = self.gpu.storage.scratch(Stream::Staging, length.next_multiple_of(16) as u32).ok()?;
        hud.paint(sample, &mut room[..length]);
        self.recorder.write_image(staged, *image, shape.whole_level(0, 0), &shape);
        Some(*image)
    }

    /// Without a screen, the frame's work is still done.
    pub fn swap(&mut self, screen: Option<Screen>) -> Result {
        let applied = self.backbuffer.applied;
        let request = screen.map(|Screen { surface, size, source, destination, waiter }| {
            self.backbuffer.resolve(&mut self.recorder);
            PresentRequest {
                surface,
                wish: Wish { size, interval: applied.interval, backbuffer: applied.format },
                backbuffer: self.backbuffer.picture,
                source: source.unwrap_or(Rect::of_size(applied.size)),
                destination,
                overlay: self.paint_overlay(),
                _waiter: waiter,
            }
        });
        let (stamp, ends) = (self.submit(request), self.frames.ends);
        self.frames.ends = [stamp, ends[0]];
        self.owe(ends[self.options.frames_in_flight - 1]);
        self.totals.frames += 1;
        self.settle_idle_buffers();
        self.check()
    }

    /// Once the debt is paid, nothing of ours refers to the window.
    pub fn release_window(&mut self, window: WindowKey) {
        if self.gpu.surfaces.forget(window) {
            self.gpu.storage.free_window(window);
            self.submit(None);
            self.owe_submitted();
        }
    }
}
