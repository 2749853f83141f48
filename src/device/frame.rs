//! The end of a frame: its present, the HUD, and how far the game may run ahead of the GPU.

use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Instant;

use super::textures::create_image;
use super::{Device, Totals};
use crate::fault::Result;
use crate::hud::{self, Hud, Sample};
use crate::options::Options;
use crate::recorder::{ImageId, Recorder, Stamp, Transfer};
use crate::vulkan::{Gpu, PageKind, PresentRequest, Role, Surface, SwapchainDesc};
use crate::window::WindowKey;
use crate::xna::{Rect, SurfaceFormat, TextureShape};

/// Where a frame goes.
pub struct PresentTarget {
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
    /// The time and the count of draws at the last swap.
    last: (Instant, u64),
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
        let overlay = image.transpose()?.map(|image| Overlay { hud: Hud::default(), image, last: (Instant::now(), 0) });
        Ok(Self { ends: [0; 2], overlay: overlay.map(Box::new) })
    }
}

impl Device {
    fn paint_overlay(&mut self) -> Option<ImageId> {
        let Overlay { hud, image, last } = self.frames.overlay.as_deref_mut()?;
        let (statistics, Totals { draws, .. }, shape) = (self.gpu.statistics(), self.totals, overlay_shape());
        let now = (Instant::now(), draws);
        let sample = Sample {
            frame_time: now.0 - last.0,
            draws: now.1 - last.1,
            passes: statistics.passes_in_frame.get(),
            pipelines: statistics.pipelines.get(),
            memory_bytes: statistics.device_memory.get() + statistics.host_memory.get(),
        };
        *last = now;
        let length = SurfaceFormat::Color.bytes_for(shape.size) as usize;
        // If there is no memory for it, the frame is shown without the HUD.
        let (staged, room) = self.gpu.storage().scratch(PageKind::Staging, length.next_multiple_of(16) as u32).ok()?;
        hud.paint(sample, &mut room[..length]);
        let region = shape.whole_level(0, 0);
        self.recorder.transfer(Transfer::WriteImage { from: staged, to: *image, region, is_whole_level: true });
        Some(*image)
    }

    /// Without a screen, the frame's work is still done.
    pub fn swap(&mut self, screen: Option<PresentTarget>) -> Result {
        let applied = self.backbuffer.applied;
        let request = screen.map(|PresentTarget { surface, size, source, destination, waiter }| {
            self.backbuffer.resolve(&mut self.recorder);
            self.recorder.transfer(Transfer::ExternalRead(self.backbuffer.resolved));
            PresentRequest {
                surface,
                desc: SwapchainDesc { size, interval: applied.interval, backbuffer: applied.format },
                backbuffer: self.backbuffer.resolved,
                source: source.unwrap_or(Rect::of_size(applied.size)),
                destination,
                overlay: self.paint_overlay(),
                _waiter: waiter,
            }
        });
        let (stamp, ends) = (self.submit(request), self.frames.ends);
        self.frames.ends = [stamp, ends[0]];
        self.defer_wait(ends[self.options.frames_in_flight - 1]);
        self.totals.frames += 1;
        self.migrate_idle_buffers();
        self.check()
    }

    /// After the deferred wait, nothing of ours refers to the window.
    pub fn release_window(&mut self, window: WindowKey) {
        if self.gpu.release_window(window) {
            self.submit(None);
            self.defer_wait_for_submitted();
        }
    }
}
