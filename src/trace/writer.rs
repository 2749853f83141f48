//! Writes a trace, turning the host's handles into slots.
//!
//! The file is a complete trace after every present, so a game that crashes still leaves one.

use std::io::{self, Seek, Write};

use super::field::Encoder;
use super::{Call, Kind, Slots, Texture};
use crate::ffi::{FNA3D_PresentationParameters, FNA3D_SamplerState};

/// Records are buffered until a present, or until there is this much.
const BUFFER_BYTES: usize = 256 << 10;

pub struct Writer<W> {
    sink: W,
    encoder: Encoder,
    slots: [Slots<()>; Kind::ALL.len()],
    /// What the first pixel sampler was last set to.
    first_sampler: Option<(Texture, FNA3D_SamplerState)>,
}

impl<W: Write + Seek> Writer<W> {
    pub fn new(sink: W, parameters: FNA3D_PresentationParameters, debug_mode: u8) -> io::Result<Self> {
        let mut writer = Self { sink, encoder: Encoder::default(), slots: <_>::default(), first_sampler: None };
        writer.encode(&Call::CreateDevice { parameters, debug_mode }, 0);
        writer.flush()?;
        Ok(writer)
    }

    /// Adds a call. `created` is the handle that it returned, if it makes a resource.
    ///
    /// A call that names an unknown handle is left out, except that an unknown texture is sampled as null.
    pub fn write(&mut self, call: &Call, created: u64) -> io::Result<()> {
        if let Call::VerifySampler { index: 0, texture, sampler } = *call {
            self.first_sampler = Some((texture, sampler));
        }
        if let Call::VerifySampler { texture, .. } | Call::VerifyVertexSampler { texture, .. } = call
            && !self.encoder.slots.contains_key(&(Kind::Texture, texture.0))
        {
            self.encoder.null_slot = self.null_texture();
        }
        self.encode(call, created);
        self.encoder.null_slot = None;
        if self.encoder.bytes.len() >= BUFFER_BYTES || matches!(call, Call::SwapBuffers { .. }) {
            self.flush()?;
        }
        Ok(())
    }

    /// Leaves a complete trace in the sink. Its closing record is overwritten by whatever comes next, so that a game
    /// that crashes still leaves one: FNA3D's own player never stops without it.
    pub fn flush(&mut self) -> io::Result<()> {
        self.encode(&Call::DestroyDevice {}, 0);
        self.sink.write_all(&self.encoder.bytes)?;
        self.encoder.bytes.clear();
        self.encoder.bytes.shrink_to(4 * BUFFER_BYTES);
        self.sink.seek_relative(-1)
    }

    fn encode(&mut self, call: &Call, created: u64) {
        let start = self.encoder.bytes.len();
        if call.encode(&mut self.encoder).is_none() {
            self.encoder.bytes.truncate(start);
        } else if let Some(kind) = call.creates() {
            self.encoder.slots.insert((kind, created), self.slots[kind as usize].insert(()));
        } else if let Some(name @ (kind, _)) = call.disposes()
            && let Some(slot) = self.encoder.slots.remove(&name)
        {
            self.slots[kind as usize].remove(slot);
        }
    }

    /// The format has no null texture, but every player passes null for a slot whose texture has been disposed.
    fn null_texture(&mut self) -> Option<u64> {
        if self.slots[Kind::Texture as usize].lowest_freed().is_none() {
            self.encode(
                &Call::CreateTexture2D { format: 0, width: 1, height: 1, level_count: 1, is_render_target: 0 },
                0,
            );
            self.encode(&Call::AddDisposeTexture { texture: Texture(0) }, 0);
            // FNA3D's OpenGL driver binds a new texture to the first sampler, in place of the one that the next draw needs.
            if let Some((texture, sampler)) = self.first_sampler {
                self.encode(&Call::VerifySampler { index: 0, texture, sampler }, 0);
            }
        }
        self.slots[Kind::Texture as usize].lowest_freed()
    }
}
