//! Turns each call of a trace into a call of the library.

use std::ffi::CStr;
use std::ptr;
use std::time::{Duration, Instant};

use FNA3D::abi::*;
use FNA3D::trace::{self, Binding, Call, IndexedRange, Kind, Resource, Target};
use anyhow::{Context, Result, ensure};

use super::reflection::Reflection;
use super::{Bound, Entry, Player};
use crate::library::messages;

/// How long a query may take, while a software driver compiles the frame before it. One that was never ended never completes.
const QUERY_PATIENCE: Duration = Duration::from_secs(60);

/// Calls an export on a player's device.
macro_rules! export {
    ($player:ident.$name:ident($($argument:expr),*)) => {
        // SAFETY: the device is live, handles are its own or null, and each pointer covers the length passed with it.
        unsafe { ($player.api.$name)($player.device, $($argument),*) }
    };
}
pub(crate) use export;

impl Player {
    #[inline]
    pub fn call(&mut self, call: Call) -> Result<()> {
        if let Some(kind) = call.creates() {
            let entry = self.make(&call)?;
            self.resources[kind as usize].insert(entry);
        } else if let Some((kind, slot)) = call.disposes() {
            self.dispose(kind, slot);
        } else {
            self.perform(call)?;
        }
        messages::check()
    }

    fn make(&self, call: &Call) -> Result<Entry> {
        let (mut effect, mut reflection, mut texture_format) = (ptr::null_mut(), ptr::null_mut(), 0);
        let handle = match *call {
            Call::CreateTexture2D { format, width, height, level_count, is_render_target } => {
                texture_format = format;
                export!(self.FNA3D_CreateTexture2D(format, width, height, level_count, is_render_target)).cast()
            }
            Call::CreateTexture3D { format, width, height, depth, level_count } => {
                export!(self.FNA3D_CreateTexture3D(format, width, height, depth, level_count)).cast()
            }
            Call::CreateTextureCube { format, size, level_count, is_render_target } => {
                texture_format = format;
                export!(self.FNA3D_CreateTextureCube(format, size, level_count, is_render_target)).cast()
            }
            Call::GenColorRenderbuffer { width, height, format, multi_sample_count, texture } => {
                let texture = self.optional(texture);
                export!(self.FNA3D_GenColorRenderbuffer(width, height, format, multi_sample_count, texture)).cast()
            }
            Call::GenDepthStencilRenderbuffer { width, height, format, multi_sample_count } => {
                export!(self.FNA3D_GenDepthStencilRenderbuffer(width, height, format, multi_sample_count)).cast()
            }
            Call::GenVertexBuffer { dynamic, usage, size_in_bytes } => {
                export!(self.FNA3D_GenVertexBuffer(dynamic, usage, size_in_bytes)).cast()
            }
            Call::GenIndexBuffer { dynamic, usage, size_in_bytes } => {
                export!(self.FNA3D_GenIndexBuffer(dynamic, usage, size_in_bytes)).cast()
            }
            Call::CreateEffect { code } => {
                // MojoShader reads words from it, so it has to be aligned.
                let mut words: Vec<u32> = bytemuck::pod_collect_to_vec(code);
                export!(self.FNA3D_CreateEffect(
                    words.as_mut_ptr().cast(),
                    code.len() as u32,
                    &mut effect,
                    &mut reflection
                ));
                effect.cast()
            }
            Call::CloneEffect { source } => {
                export!(self.FNA3D_CloneEffect(self.handle(source), &mut effect, &mut reflection));
                effect.cast()
            }
            _ => export!(self.FNA3D_CreateQuery()).cast(),
        };
        messages::check()?;
        // SAFETY: the entry leaves its table when the effect is disposed.
        Ok(Entry { handle, format: texture_format, reflection: unsafe { Reflection::new(reflection) } })
    }

    pub(super) fn dispose(&mut self, kind: Kind, slot: u64) {
        let entry = self.resources[kind as usize].remove(slot);
        let Some(handle) = entry.map(|entry| entry.handle).filter(|handle| !handle.is_null()) else { return };
        match kind {
            Kind::Renderbuffer => export!(self.FNA3D_AddDisposeRenderbuffer(handle.cast())),
            Kind::Texture => export!(self.FNA3D_AddDisposeTexture(handle.cast())),
            Kind::VertexBuffer => export!(self.FNA3D_AddDisposeVertexBuffer(handle.cast())),
            Kind::IndexBuffer => export!(self.FNA3D_AddDisposeIndexBuffer(handle.cast())),
            Kind::Effect => export!(self.FNA3D_AddDisposeEffect(handle.cast())),
            Kind::Query => export!(self.FNA3D_AddDisposeQuery(handle.cast())),
        }
    }

    #[inline]
    fn perform(&mut self, call: Call) -> Result<()> {
        match call {
            Call::SwapBuffers { mut source, mut destination } => {
                let [source, destination] =
                    [&mut source, &mut destination].map(|rect| rect.as_mut().map_or(ptr::null_mut(), ptr::from_mut));
                export!(self.FNA3D_SwapBuffers(source, destination, self.window_handle()));
                self.closed |= self.window.as_mut().is_some_and(|window| window.is_closed());
            }
            Call::ResetBackbuffer { parameters } => {
                if let Some(window) = &mut self.window {
                    window.resize([parameters.back_buffer_width, parameters.back_buffer_height]);
                }
                export!(self.FNA3D_ResetBackbuffer(&mut self.adapt(parameters)));
            }
            Call::Clear { options, mut color, depth, stencil } => {
                export!(self.FNA3D_Clear(options, &mut color, depth, stencil));
            }
            Call::DrawPrimitives { primitive_type, vertex_start, primitive_count } => {
                export!(self.FNA3D_DrawPrimitives(primitive_type, vertex_start, primitive_count));
            }
            Call::DrawIndexedPrimitives { range, indices, index_element_size } => {
                let IndexedRange { primitive_type, base_vertex, min_vertex_index, num_vertices, .. } = range;
                export!(self.FNA3D_DrawIndexedPrimitives(
                    primitive_type,
                    base_vertex,
                    min_vertex_index,
                    num_vertices,
                    range.start_index,
                    range.primitive_count,
                    self.handle(indices),
                    index_element_size
                ));
            }
            Call::DrawInstancedPrimitives { range, instance_count, indices, index_element_size } => {
                let IndexedRange { primitive_type, base_vertex, min_vertex_index, num_vertices, .. } = range;
                export!(self.FNA3D_DrawInstancedPrimitives(
                    primitive_type,
                    base_vertex,
                    min_vertex_index,
                    num_vertices,
                    range.start_index,
                    range.primitive_count,
                    instance_count,
                    self.handle(indices),
                    index_element_size
                ));
            }

            Call::SetViewport { mut viewport } => export!(self.FNA3D_SetViewport(&mut viewport)),
            Call::SetScissorRect { mut scissor } => export!(self.FNA3D_SetScissorRect(&mut scissor)),
            Call::SetBlendFactor { mut blend_factor } => export!(self.FNA3D_SetBlendFactor(&mut blend_factor)),
            Call::SetMultiSampleMask { mask } => export!(self.FNA3D_SetMultiSampleMask(mask)),
            Call::SetReferenceStencil { reference } => export!(self.FNA3D_SetReferenceStencil(reference)),
            Call::SetBlendState { mut state } => export!(self.FNA3D_SetBlendState(&mut state)),
            Call::SetDepthStencilState { mut state } => export!(self.FNA3D_SetDepthStencilState(&mut state)),
            Call::ApplyRasterizerState { mut state } => export!(self.FNA3D_ApplyRasterizerState(&mut state)),
            Call::VerifySampler { index, texture, mut sampler } => {
                export!(self.FNA3D_VerifySampler(index, self.handle(texture), &mut sampler));
            }
            Call::VerifyVertexSampler { index, texture, mut sampler } => {
                export!(self.FNA3D_VerifyVertexSampler(index, self.handle(texture), &mut sampler));
            }
            Call::ApplyVertexBufferBindings { bindings, bindings_updated, base_vertex } => {
                let list = self.lay_out(&bindings);
                export!(self.FNA3D_ApplyVertexBufferBindings(
                    list,
                    bindings.len() as i32,
                    bindings_updated,
                    base_vertex
                ));
            }
            Call::SetRenderTargets { targets, depth_buffer, depth_format, preserve } => {
                let mut bindings: Vec<_> = targets.iter().map(|target| self.target(target)).collect();
                let list = if bindings.is_empty() { ptr::null_mut() } else { bindings.as_mut_ptr() };
                let depth = self.optional(depth_buffer);
                export!(self.FNA3D_SetRenderTargets(list, targets.len() as i32, depth, depth_format, preserve));
                self.bound = Bound { targets, depth_buffer, depth_format };
            }
            Call::ResolveTarget { target } => export!(self.FNA3D_ResolveTarget(&mut self.target(&target))),

            Call::SetEffectTechnique { effect, technique } => {
                let found = self.reflection(effect)?.technique(technique);
                let found = found.with_context(|| format!("effect {} has no technique {technique}", effect.0))?;
                export!(self.FNA3D_SetEffectTechnique(self.handle(effect), found));
            }
            Call::ApplyEffect { effect, pass, values } => {
                self.reflection(effect)?.set_values(values);
                export!(self.FNA3D_ApplyEffect(self.handle(effect), pass, &mut *self.state_changes));
            }
            Call::BeginPassRestore { effect } => {
                export!(self.FNA3D_BeginPassRestore(self.handle(effect), &mut *self.state_changes));
            }
            Call::EndPassRestore { effect } => export!(self.FNA3D_EndPassRestore(self.handle(effect))),

            Call::QueryBegin { query } => export!(self.FNA3D_QueryBegin(self.handle(query))),
            Call::QueryEnd { query } => export!(self.FNA3D_QueryEnd(self.handle(query))),
            Call::QueryPixelCount { query } => self.wait_for(query)?,
            Call::SetStringMarker { text_with_nul } => {
                let text = CStr::from_bytes_until_nul(text_with_nul).context("a marker's text has no end")?;
                export!(self.FNA3D_SetStringMarker(text.as_ptr()));
            }
            transfer => self.transfer(transfer)?,
        }
        Ok(())
    }

    fn wait_for(&self, query: trace::Query) -> Result<()> {
        let start = Instant::now();
        while self.poll(query).is_none() {
            ensure!(start.elapsed() < QUERY_PATIENCE, "query {} does not complete", query.0);
            std::thread::yield_now();
        }
        Ok(())
    }

    fn optional<T>(&self, resource: Option<impl Resource>) -> *mut T {
        resource.map_or(ptr::null_mut(), |resource| self.handle(resource))
    }

    fn target(&self, target: &Target) -> FNA3D_RenderTargetBinding {
        FNA3D_RenderTargetBinding {
            r#type: target.kind,
            width_or_size: target.width_or_size,
            height_or_face: target.height_or_face,
            level_count: target.level_count,
            multi_sample_count: target.multi_sample_count,
            texture: self.optional(target.texture),
            color_buffer: self.optional(target.color_buffer),
        }
    }

    /// Builds C's form of the bindings in memory that is reused, since this comes before nearly every draw.
    fn lay_out(&mut self, bindings: &[Binding]) -> *mut FNA3D_VertexBufferBinding {
        self.elements.clear();
        let stored = bindings.iter().flat_map(|binding| binding.elements);
        self.elements.extend(stored.map(|&element| bytemuck::cast::<_, [i32; 4]>(element)));
        let mut elements = self.elements.as_mut_ptr().cast::<FNA3D_VertexElement>();
        self.bindings.clear();
        for &Binding { buffer, vertex_stride, elements: own, vertex_offset, instance_frequency } in bindings {
            let vertex_declaration =
                FNA3D_VertexDeclaration { vertex_stride, element_count: own.len() as i32, elements };
            let vertex_buffer = self.handle(buffer);
            self.bindings.push(FNA3D_VertexBufferBinding {
                vertex_buffer,
                vertex_declaration,
                vertex_offset,
                instance_frequency,
            });
            elements = elements.wrapping_add(own.len());
        }
        self.bindings.as_mut_ptr()
    }
}
