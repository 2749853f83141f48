//! The calls that bring a new device to where the captured frames found theirs: resources, contents, then bindings.
//!
//! Only what the frames use is rebuilt. The order is that of the handles, so one capture always gives one file.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Result;

use super::script::{self, Script};
use super::{Binding, Capture, settings, stages, surfaces};
use crate::device::{BufferKind, Handle, Snapshot, TargetBinding};
use crate::trace::{
    self, Call, Effect, IndexBuffer, Kind, Query, Renderbuffer, Texture, VertexBuffer, VertexSpan, Writer,
};
use crate::xna::{DepthFormat, Region, SetDataOptions, TextureKind, TextureShape};

pub fn write(writer: &mut Writer<&File>, capture: &Capture, snapshot: &Snapshot) -> Result<()> {
    let mut opening = Opening { script: Script::new(writer), capture, snapshot };
    let textures = opening.create_images()?;
    // Restoring a target's samples writes its texture too, so the texels come after.
    surfaces::restore(&mut opening.script, snapshot)?;
    textures.into_iter().try_for_each(|texture| opening.upload(texture))?;
    opening.buffers(BufferKind::Vertex)?;
    opening.buffers(BufferKind::Index)?;
    opening.bind_targets()?;
    opening.effects()?;
    settings::calls(&snapshot.settings).into_iter().try_for_each(|call| opening.script.call(call))?;
    opening.bind_textures()?;
    opening.bind_streams()?;
    opening.queries()
}

struct Opening<'a, 'f> {
    script: Script<'a, 'f>,
    capture: &'a Capture,
    snapshot: &'a Snapshot,
}

impl Opening<'_, '_> {
    /// Those of the handles that the frames name, or that are needed for another reason.
    fn used<'h>(
        &self,
        kind: Kind,
        handles: impl Iterator<Item = &'h Handle>,
        is_needed: impl Fn(&Handle) -> bool,
    ) -> BTreeSet<usize> {
        handles.filter(|it| is_needed(it) || self.capture.calls.names(kind, it.0 as u64)).map(|it| it.0).collect()
    }

    /// Returns the textures.
    fn create_images(&mut self) -> Result<BTreeSet<usize>> {
        let Snapshot { textures, renderbuffers, targets, depth_buffer, .. } = self.snapshot;
        let is_bound = |&buffer: &Handle| {
            *depth_buffer == Some(buffer) || targets.iter().any(|target| target.renderbuffer == buffer)
        };
        let used_buffers = self.used(Kind::Renderbuffer, renderbuffers.keys(), is_bound);
        let used_textures = self.used(Kind::Texture, textures.keys(), |texture| {
            textures[texture].levels.get().is_some()
                || targets.iter().any(|target| target.texture == *texture)
                || used_buffers.iter().any(|&buffer| renderbuffers[&Handle(buffer)].texture == *texture)
        });
        for &handle in &used_textures {
            let texture = &textures[&Handle(handle)];
            self.script
                .recreate(script::create_texture(texture.format as i32, texture.shape, texture.is_target), handle)?;
        }
        for handle in used_buffers {
            let buffer = renderbuffers[&Handle(handle)];
            let ([width, height, _], multi_sample_count) =
                (buffer.shape.size.map(|side| side as i32), script::sample_count(buffer.samples));
            let call = if let Some(format) = buffer.format {
                let (format, texture) = (format as i32, Some(Texture(buffer.texture.0 as u64)));
                Call::GenColorRenderbuffer { width, height, format, multi_sample_count, texture }
            } else {
                Call::GenDepthStencilRenderbuffer { width, height, format: buffer.depth as i32, multi_sample_count }
            };
            self.script.recreate(call, handle)?;
        }
        Ok(used_textures)
    }

    fn upload(&mut self, handle: usize) -> Result<()> {
        let (snapshot, texture) = (&self.snapshot.textures[&Handle(handle)], Texture(handle as u64));
        for (Region { size, layer, level, .. }, data) in snapshot.levels.get().into_iter().flatten() {
            let ([w, h, d], face, level) = (size.map(|side| side as i32), *layer as i32, *level as i32);
            self.script.call(match snapshot.shape.kind {
                TextureKind::Flat => Call::SetTextureData2D { texture, area: [0, 0, w, h], level, data },
                TextureKind::Cube => Call::SetTextureDataCube { texture, area: [0, 0, w, h], face, level, data },
                TextureKind::Volume => Call::SetTextureData3D { texture, volume: [0, 0, 0, w, h, d], level, data },
            })?;
        }
        Ok(())
    }

    fn buffers(&mut self, kind: BufferKind) -> Result<()> {
        let (buffers, is_vertex) = (&self.snapshot.buffers[kind as usize], kind == BufferKind::Vertex);
        let stored_kind = if is_vertex { Kind::VertexBuffer } else { Kind::IndexBuffer };
        for handle in self.used(stored_kind, buffers.keys(), |buffer| buffers[buffer].bytes.get().is_some()) {
            let snapshot = &buffers[&Handle(handle)];
            let (dynamic, usage, size_in_bytes) = (snapshot.is_dynamic.into(), 0, snapshot.size as i32);
            let create = match kind {
                BufferKind::Vertex => Call::GenVertexBuffer { dynamic, usage, size_in_bytes },
                BufferKind::Index => Call::GenIndexBuffer { dynamic, usage, size_in_bytes },
            };
            self.script.recreate(create, handle)?;
            let Some((data, is_discarded)) = snapshot.bytes.get().filter(|(data, _)| !data.is_empty()) else {
                continue;
            };
            let options = if *is_discarded { SetDataOptions::Discard } else { SetDataOptions::None } as i32;
            let (id, data_length) = (handle as u64, data.len() as i32);
            let span = VertexSpan {
                offset_in_bytes: 0,
                element_count: data_length,
                element_size_in_bytes: 1,
                vertex_stride: 1,
            };
            self.script.call(match kind {
                BufferKind::Vertex => Call::SetVertexBufferData { buffer: VertexBuffer(id), span, options, data },
                BufferKind::Index => {
                    Call::SetIndexBufferData { buffer: IndexBuffer(id), offset_in_bytes: 0, data_length, options, data }
                }
            })?;
        }
        Ok(())
    }

    fn bind_targets(&mut self) -> Result<()> {
        let Snapshot { textures, renderbuffers, depth_buffer, .. } = self.snapshot;
        let mut targets = Vec::new();
        for &TargetBinding { texture, renderbuffer, layer, .. } in &self.snapshot.targets {
            let samples = renderbuffers.get(&renderbuffer).map(|it| (Renderbuffer(renderbuffer.0 as u64), it.samples));
            targets.push(if let Some(snapshot) = textures.get(&texture) {
                script::target(Texture(texture.0 as u64), snapshot.shape, layer, samples)
            } else {
                // The game disposed of it while it was bound, and draws to it must go nowhere.
                let shape = TextureShape::flat(1, 1);
                script::target(self.script.create(script::create_texture(0, shape, true))?, shape, 0, None)
            });
        }
        let depth_format = depth_buffer.map_or(DepthFormat::None, |buffer| renderbuffers[&buffer].depth) as i32;
        let depth_buffer = depth_buffer.map(|buffer| Renderbuffer(buffer.0 as u64));
        self.script.call(Call::SetRenderTargets { targets, depth_buffer, depth_format, preserve: 1 })
    }

    fn effects(&mut self) -> Result<()> {
        let (effects, mut is_restoring) = (&self.capture.effects, false);
        for handle in self.used(Kind::Effect, effects.keys(), |_| false) {
            let (snapshot, effect) = (&effects[&Handle(handle)], Effect(handle as u64));
            self.script.recreate(Call::CreateEffect { code: &snapshot.code }, handle)?;
            if snapshot.technique > 0 {
                self.script.call(Call::SetEffectTechnique { effect, technique: snapshot.technique as i32 })?;
            }
            if let Some(values) = &snapshot.values {
                self.script.call(Call::ApplyEffect { effect, pass: 0, values })?;
            }
            if let Some(saved) = &snapshot.saved {
                stages::restore(&mut self.script, saved, [true; 2])?;
                self.script.call(Call::BeginPassRestore { effect })?;
                is_restoring = true;
            }
        }
        let are_used = self.capture.stages.map(|stage| is_restoring || stage == Binding::Used);
        stages::restore(&mut self.script, &self.snapshot.stages, are_used)
    }

    fn bind_textures(&mut self) -> Result<()> {
        let Snapshot { textures, settings, .. } = self.snapshot;
        for (slot, &(handle, sampler)) in settings.samplers.iter().enumerate() {
            let is_named = self.capture.calls.names(Kind::Texture, handle.0 as u64);
            let is_bound = self.snapshot.targets.iter().any(|target| target.texture == handle);
            if textures.get(&handle).is_some_and(|texture| is_named || is_bound || texture.levels.get().is_some()) {
                self.script.call(settings::sampler(slot, Texture(handle.0 as u64), sampler))?;
            }
        }
        Ok(())
    }

    fn bind_streams(&mut self) -> Result<()> {
        if self.capture.streams != Binding::Used {
            return Ok(());
        }
        let streams = self.snapshot.streams.iter().zip(&self.capture.declarations);
        let bindings = streams.map(|(stream, elements)| trace::Binding {
            buffer: VertexBuffer(stream.buffer.0 as u64),
            vertex_stride: stream.layout.stride as i32,
            elements,
            vertex_offset: stream.first_vertex as i32,
            instance_frequency: stream.layout.frequency as i32,
        });
        self.script.call(Call::ApplyVertexBufferBindings {
            bindings: bindings.collect(),
            bindings_updated: 1,
            base_vertex: 0,
        })
    }

    /// Each has run once, with no draws, since FNA3D never completes a query that has not.
    fn queries(&mut self) -> Result<()> {
        let open = self.snapshot.open_query;
        for handle in self.used(Kind::Query, self.snapshot.queries.iter(), |&query| open == Some(query)) {
            let query = Query(handle as u64);
            self.script.recreate(Call::CreateQuery {}, handle)?;
            self.script.call(Call::QueryBegin { query })?;
            self.script.call(Call::QueryEnd { query })?;
        }
        open.map_or(Ok(()), |query| self.script.call(Call::QueryBegin { query: Query(query.0 as u64) }))
    }
}
