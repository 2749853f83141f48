//! Writes a few frames from the middle of a game as a trace that stands alone.
//!
//! The calls are kept in memory while the device takes a snapshot of what they depend on. The file then opens with
//! ordinary calls that rebuild that much, and has no present before the first captured frame's.

mod files;
mod opening;
mod script;
mod settings;
mod stages;
mod surfaces;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use files::{default_directory, save_screenshot};
use rustc_hash::FxHashMap;

use crate::device::{BufferKind, Device, Handle, Snapshot, Stages};
use crate::recorder::Aspects;
use crate::trace::{Call, StoredCalls, Writer};

/// A capture ends early, at the end of a frame, once its calls take this much memory.
const MOST_BYTES: usize = 1 << 30;

/// An effect that was loaded before the capture began.
pub struct EffectSnapshot {
    pub code: Arc<[u8]>,
    pub technique: usize,
    /// What `EndPassRestore` will bring back, if the capture began between it and `BeginPassRestore`.
    pub saved: Option<Stages>,
    /// Its values at its first `BeginPassRestore`, whose record has none.
    pub values: Option<Vec<u8>>,
}

/// Something that was bound before the capture began.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Binding {
    #[default]
    Unused,
    Replaced,
    Used,
}

impl Binding {
    fn settle(&mut self, outcome: Self) {
        if *self == Self::Unused {
            *self = outcome;
        }
    }
}

pub struct Capture {
    first_frame: u64,
    frames_left: u64,
    calls: StoredCalls,
    /// How many of the calls are in finished frames.
    finished_calls: usize,
    pub effects: FxHashMap<Handle, EffectSnapshot>,
    /// The elements of each stream that was bound.
    declarations: Vec<Vec<[u8; 16]>>,
    streams: Binding,
    stages: [Binding; 2],
}

impl Capture {
    /// Starts with the device's next call.
    pub fn begin(
        device: &mut Device,
        frames: u64,
        effects: FxHashMap<Handle, EffectSnapshot>,
        declarations: Vec<Vec<[u8; 16]>>,
    ) -> Self {
        device.open_snapshot();
        let (first_frame, (calls, finished_calls, streams, stages)) = (device.totals().frames, Default::default());
        Self { first_frame, frames_left: frames, calls, finished_calls, effects, declarations, streams, stages }
    }

    /// Follows an `ApplyEffect` that has set these stages.
    pub fn note_stages(&mut self, are_set: [bool; 2]) {
        for (stage, _) in self.stages.iter_mut().zip(are_set).filter(|&(_, is_set)| is_set) {
            stage.settle(Binding::Replaced);
        }
    }

    /// Follows each call that the device has accepted.
    pub fn add(&mut self, device: &mut Device, call: &Call, created: u64) {
        self.calls.push(call, created);
        if call.is_draw() {
            self.stages.iter_mut().chain([&mut self.streams]).for_each(|binding| binding.settle(Binding::Used));
        }
        let handle = |id: u64| Handle(id as usize);
        match *call {
            Call::ApplyVertexBufferBindings { .. } => self.streams.settle(Binding::Replaced),
            Call::Clear { options, .. } => device.note_clear(Aspects::from_bits_truncate(options as u8)),
            Call::ResetBackbuffer { .. } => device.note_reset(),
            Call::ResolveTarget { target } => {
                let [texture, samples] = [target.texture.map(|it| it.0), target.color_buffer.map(|it| it.0)];
                device.note_resolve(handle(texture.unwrap_or(0)), handle(samples.unwrap_or(0)));
            }
            Call::DrawIndexedPrimitives { indices: buffer, .. }
            | Call::DrawInstancedPrimitives { indices: buffer, .. }
            | Call::GetIndexBufferData { buffer, .. } => device.keep_buffer(BufferKind::Index, handle(buffer.0)),
            Call::GetVertexBufferData { buffer, .. } => device.keep_buffer(BufferKind::Vertex, handle(buffer.0)),
            Call::GetTextureData2D { texture, .. }
            | Call::GetTextureData3D { texture, .. }
            | Call::GetTextureDataCube { texture, .. } => device.keep_texture(handle(texture.0)),
            Call::ReadBackbuffer { .. } => device.keep_surface(Handle::NULL, Aspects::COLOR),
            Call::SwapBuffers { .. } => {
                device.keep_surface(Handle::NULL, Aspects::COLOR);
                (self.finished_calls, self.frames_left) = (self.calls.count(), self.frames_left.saturating_sub(1));
            }
            _ => {}
        }
    }

    /// Asked at the end of each frame.
    pub fn is_complete(&self) -> bool {
        self.frames_left == 0 || self.calls.bytes() >= MOST_BYTES
    }

    /// Writes the finished frames to a new file, and tells the player.
    pub fn save(self, mut snapshot: Box<Snapshot>, directory: &Path) {
        let frame = self.first_frame;
        if self.finished_calls == 0 {
            return;
        }
        let saved: Result<PathBuf, String> = match snapshot.fault.take() {
            Some(fault) => Err(fault.into_reason().unwrap_or_default()),
            None => files::save(directory, frame, "trace", |file| self.write(file, &snapshot)),
        };
        match saved {
            Ok(path) if self.calls.bytes() >= MOST_BYTES && self.frames_left > 0 => {
                crate::log::warn!("the capture in {} ends early, since its calls reached 1 GiB", path.display());
            }
            Ok(path) => crate::log::info!("Captured frame {frame} to {}", path.display()),
            Err(cause) => crate::log::warn!("frame {frame} was not captured: {cause}"),
        }
    }

    fn write(&self, file: &std::fs::File, snapshot: &Snapshot) -> io::Result<()> {
        let mut writer = Writer::new(file, settings::parameters(snapshot.presentation), 0)?;
        opening::write(&mut writer, self, snapshot)?;
        self.calls.iter().take(self.finished_calls).try_for_each(|(call, created)| writer.write(&call, created))?;
        writer.flush()
    }
}
