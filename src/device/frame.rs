//! The end of a frame: its present, and how far the game may run ahead of the GPU.

use std::sync::Arc;
use std::sync::mpsc::Sender;

use super::Device;
use crate::fault::Result;
use crate::recorder::{Stamp, Transfer};
use crate::vulkan::{PresentRequest, Screen, Surface, SwapchainDesc};
use crate::window::WindowKey;
use crate::xna::Rect;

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

#[derive(Default)]
pub struct Frames {
    /// The last recording of the frame before this one, and of the one before that.
    ends: [Stamp; 2],
}

impl Device {
    /// Without a screen, the frame's work is still done.
    pub fn swap(&mut self, screen: Option<PresentTarget>) -> Result {
        let applied = self.backbuffer.applied;
        let request = screen.map(|PresentTarget { surface, size, source, destination, waiter }| {
            self.backbuffer.resolve(&mut self.recorder);
            let source = source.unwrap_or(Rect::of_size(applied.size));
            let is_unscaled = source == Rect::of_size(size) && size == applied.size && destination.is_none();
            let overlay = self.paint_overlay();
            self.recorder.transfer(Transfer::Present { image: self.backbuffer.resolved, is_unscaled });
            let desc = SwapchainDesc { size, interval: applied.interval, backbuffer: applied.format };
            PresentRequest {
                screen: Screen { surface, desc },
                image: self.backbuffer.resolved,
                backbuffer_size: applied.size,
                source,
                destination,
                overlay,
                _waiter: waiter,
            }
        });
        let (stamp, ends) = (self.submit(request), self.frames.ends);
        self.frames.ends = [stamp, ends[0]];
        self.defer_wait(ends[self.options.frames_in_flight - 1]);
        self.totals.frames += 1;
        self.submitting.end_frame(self.optimisations);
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
