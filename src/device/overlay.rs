//! Measures each frame for the HUD, and uploads its picture. Nothing is timed while it is hidden.

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

use super::Device;
use super::textures::create_image;
use crate::fault::Result;
use crate::hud::{self, Hud, Sample};
use crate::recorder::{ImageId, Transfer};
use crate::vulkan::{PageKind, Role};
use crate::xna::{SurfaceFormat, TextureShape};

/// Running totals, whose differences make a frame's sample.
#[derive(Clone, Copy)]
struct Reading {
    time: Instant,
    /// Processor time, so that waiting for the GPU or the display does not count.
    game: Duration,
    worker: Duration,
    gpu: Duration,
    draws: u64,
}

pub struct Overlay {
    hud: Hud,
    image: ImageId,
    last: Option<Reading>,
}

fn shape() -> TextureShape {
    TextureShape::flat(hud::SIZE[0], hud::SIZE[1])
}

impl Device {
    pub fn toggle_hud(&mut self) -> Result {
        if let Some(overlay) = self.overlay.take() {
            self.free_image(overlay.image, 0);
        } else {
            let image = create_image(&mut self.gpu, &mut self.recorder, shape(), Role::Texture(SurfaceFormat::Color))?;
            self.overlay = Some(Box::new(Overlay { hud: Hud::default(), image, last: None }));
        }
        self.gpu.timing().wants_totals = self.overlay.is_some();
        Ok(())
    }

    pub(super) fn paint_overlay(&mut self) -> Option<ImageId> {
        let Overlay { hud, image, last } = self.overlay.as_deref_mut()?;
        let statistics = self.gpu.statistics();
        let now = Reading {
            time: Instant::now(),
            game: ThreadTime::try_now().map(|time| time.as_duration()).unwrap_or_default(),
            worker: Duration::from_nanos(statistics.worker_nanoseconds.get()),
            gpu: Duration::from_nanos(statistics.gpu_nanoseconds.get()),
            draws: self.totals.draws,
        };
        let last = last.replace(now).unwrap_or(now);
        let sample = Sample {
            frame_time: now.time - last.time,
            // The last frame may have been presented by another thread, with a clock of its own.
            game_time: now.game.saturating_sub(last.game),
            worker_time: now.worker - last.worker,
            gpu_time: now.gpu - last.gpu,
            draws: now.draws - last.draws,
            passes: statistics.passes_in_frame.get(),
            pipelines: statistics.pipelines.get(),
            memory_bytes: statistics.device_memory.get() + statistics.host_memory.get(),
        };
        let length = SurfaceFormat::Color.bytes_for(shape().size) as usize;
        // If there is no memory for it, the frame is shown without the HUD.
        let (staged, room) = self.gpu.storage().scratch(PageKind::Staging, length.next_multiple_of(16) as u32).ok()?;
        hud.paint(sample, &mut room[..length]);
        let region = shape().whole_level(0, 0);
        self.recorder.transfer(Transfer::WriteImage { from: staged, to: *image, region, is_whole_level: true });
        Some(*image)
    }
}
