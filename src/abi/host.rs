//! What the C interface keeps for each device. All of it is under the device's lock.

use std::sync::Arc;

use super::declarations::Declarations;
use super::reflection::LoadedEffect;
use super::trace_file::Subscription;
use crate::capture::Capture;
use crate::device::{Device, DeviceShader, Handle, Stages, Table};
use crate::effect::Applied;
use crate::fault::{Result, refuse};
use crate::ffi::{FNA3D_RasterizerState, FNA3D_SamplerState, MOJOSHADER_effectStateChanges};
use crate::window::Keys;
use crate::xna::{PIXEL_SAMPLERS, Stage};

/// A device, with what only the C interface knows of it.
pub struct Host {
    pub device: Device,
    pub effects: Table<EffectEntry>,
    pub declarations: Declarations,
    pub repeats: Repeats,
    pub debugging: Debugging,
    /// The address of the window that takes a present which names none.
    pub window: usize,
    /// The process that made it.
    pub process: u32,
}

impl Host {
    pub fn new(device: Device, window: usize) -> Self {
        let (declarations, repeats, debugging) = Default::default();
        Self {
            device,
            effects: Table::new("effect"),
            declarations,
            repeats,
            debugging,
            window,
            process: std::process::id(),
        }
    }
}

/// What the player or the host has asked to have done between frames.
#[derive(Default)]
pub struct Debugging {
    pub keys: Option<Keys>,
    /// The first frame to capture, and how many.
    pub scheduled: Option<(u64, u64)>,
    /// How many frames to capture from the next one on.
    pub requested: Option<u64>,
    pub capture: Option<(Box<Capture>, Subscription)>,
}

impl Debugging {
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.keys.is_none() && self.scheduled.is_none() && self.requested.is_none() && self.capture.is_none()
    }
}

/// The arguments that the device's states were made from.
#[derive(Default)]
pub struct Repeats {
    pub rasterizer: Option<FNA3D_RasterizerState>,
    pub samplers: [Option<FNA3D_SamplerState>; PIXEL_SAMPLERS],
    /// Null if the shaders have been set in another way since.
    pub effect: Handle,
}

pub struct EffectEntry {
    pub loaded: LoadedEffect,
    /// The file, for a capture.
    pub code: Arc<[u8]>,
    /// In the order of the effect's shaders.
    pub shaders: Arc<[Arc<DeviceShader>]>,
    /// What `BeginPassRestore` found in force, and whether `EndPassRestore` has yet to bring it back.
    pub saved: Stages,
    pub is_restoring: bool,
}

impl EffectEntry {
    #[inline(always)]
    pub fn apply(&mut self, device: &mut Device, pass: u32) -> Result<MOJOSHADER_effectStateChanges> {
        let (mut changes, passes) = (Default::default(), self.loaded.pass_count());
        let Some([vertex, pixel]) = self.loaded.apply(pass, &mut changes) else {
            refuse!("pass is {pass}, and the technique has {passes}");
        };
        if let Some(Applied { shader, constants }) = vertex {
            device.set_shader(Stage::Vertex, &self.shaders[shader], constants);
        }
        if let Some(Applied { shader, constants }) = pixel {
            device.set_shader(Stage::Pixel, &self.shaders[shader], constants);
        }
        Ok(changes)
    }
}
