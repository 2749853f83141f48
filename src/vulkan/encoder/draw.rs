//! Brings the command buffer up to date with the state, then draws.

use ash::vk;

use super::state::*;
use super::{Backend, Encoder, stand_in};
use crate::log;
use crate::recorder::{Draw, ImageId};
use crate::vulkan::descriptors::{CONSTANTS_SET, TextureBinding, textures_set};
use crate::vulkan::error::Result;
use crate::vulkan::{blend, conv};
use crate::xna::{PIXEL_SAMPLERS, Stage, TextureKind};

impl Encoder<'_> {
    #[inline]
    pub(super) fn draw(&mut self, draw: Draw) {
        if !self.in_pass() || self.starved {
            return;
        }
        if std::mem::replace(&mut self.state.key.primitive, draw.primitive) != draw.primitive {
            self.state.dirty |= PIPELINE;
        }
        if self.state.dirty != 0
            && let Err(error) = self.apply_state()
        {
            self.starved = true;
            return self.context.progress.fail(error);
        }
        let (device, Draw { first, count, base_vertex, instances, .. }) = (&self.context.device, draw);
        // SAFETY: see the module `encoder`. Indices lie within their buffer, and vertex reads are robust.
        unsafe {
            match draw.indexed {
                true => device.cmd_draw_indexed(self.commands, count, instances, first, base_vertex, 0),
                false => device.cmd_draw(self.commands, count, instances, first, 0),
            }
        }
        self.draws += 1;
    }

    #[inline]
    fn apply_state(&mut self) -> Result {
        // Textures come first, as their kinds can choose the pipeline.
        for stage in [Stage::Vertex, Stage::Pixel] {
            if self.state.dirty & TEXTURES[stage as usize] != 0 {
                self.bind_textures(stage)?;
            }
        }
        if self.state.dirty & CONSTANTS != 0 {
            self.bind_constants()?;
        }
        if self.state.dirty & TESTS != 0 {
            self.apply_tests();
        }
        if self.state.dirty & BLEND != 0 {
            self.apply_blend();
        }
        if self.state.dirty & RASTER != 0 {
            self.apply_raster();
        }
        if self.state.dirty & PIPELINE != 0 {
            self.bind_pipeline()?;
        }
        self.state.dirty = 0;
        Ok(())
    }

    #[inline]
    fn bind_set(&self, number: u32, set: vk::DescriptorSet, offsets: &[u32]) {
        let (point, layout) = (vk::PipelineBindPoint::GRAPHICS, *self.backend.descriptors.layout);
        // SAFETY: see the module `encoder`. Offsets of constants are aligned, and their pages padded.
        unsafe { self.context.device.cmd_bind_descriptor_sets(self.commands, point, layout, number, &[set], offsets) };
    }

    /// What a register samples: its texture, unless that is missing, of the wrong kind or being drawn to.
    #[inline(always)]
    fn texture_binding(&self, stage: Stage, register: usize) -> (TextureBinding, TextureKind) {
        let (resources, wanted) = (&self.backend.resources, self.state.samplers[stage as usize].kinds[register]);
        let (id, sampler) = self.state.textures[register + if stage == Stage::Vertex { PIXEL_SAMPLERS } else { 0 }];
        let is_usable = |&id: &ImageId| {
            let image = &resources[id];
            wanted.is_none_or(|kind| kind == image.shape.kind)
                && (image.target_views.is_empty() || !self.targets.include(id))
        };
        let (image, serial) =
            resources.image_and_serial(id.filter(is_usable).unwrap_or(stand_in(wanted.unwrap_or_default())));
        let sampler = if image.can_filter { sampler } else { sampler.unfiltered() };
        (TextureBinding { register: register as u8, serial, view: image.sampled_view, sampler }, image.shape.kind)
    }

    #[inline]
    fn bind_textures(&mut self, stage: Stage) -> Result {
        let mut registers = self.state.samplers[stage as usize].registers;
        let mut count = 0;
        while registers != 0 {
            let register = registers.trailing_zeros() as usize;
            registers &= registers - 1;
            let kind;
            (self.backend.bindings[count], kind) = self.texture_binding(stage, register);
            count += 1;
            if self.state.samplers[stage as usize].kinds[register].is_none() {
                self.follow_texture_kind(register, kind);
            }
        }
        if count > 0 {
            let set = self.backend.descriptors.textures(stage, &self.backend.bindings[..count])?;
            if std::mem::replace(&mut self.state.bound_textures[stage as usize], set) != set {
                self.bind_set(textures_set(stage), set, &[]);
            }
        }
        Ok(())
    }

    /// Shaders before 2.0 sample whatever kind of texture is bound.
    #[cold]
    fn follow_texture_kind(&mut self, register: usize, kind: TextureKind) {
        if let Some(in_key) = self.state.key.sampler_kinds.get_mut(register) {
            *in_key = kind;
            self.state.dirty |= PIPELINE;
        }
    }

    #[inline]
    fn bind_constants(&mut self) -> Result {
        let Some((page, offsets)) = self.state.constants else { return Ok(()) };
        let set = match self.state.bound_page {
            Some((bound, set)) if bound == page => set,
            _ => self.backend.descriptors.constants(&self.backend.resources[page])?,
        };
        self.state.bound_page = Some((page, set));
        self.bind_set(CONSTANTS_SET, set, &offsets);
        Ok(())
    }

    fn apply_tests(&mut self) {
        let (tests, commands, dynamic) = (self.state.tests, self.commands, &self.context.dynamic_state);
        if let Some(in_key) = &mut self.state.key.tests {
            *in_key = tests;
            self.state.dirty |= PIPELINE;
            return;
        }
        let bound = self.state.bound_tests.replace(tests);
        // SAFETY: see the module `encoder`. The key leaves these out only where the extension is on.
        unsafe {
            if bound.is_none_or(|bound| bound.cull != tests.cull) {
                dynamic.cmd_set_cull_mode(commands, conv::cull_mode(tests.cull));
            }
            if bound.is_none_or(|bound| bound.depth != tests.depth) {
                dynamic.cmd_set_depth_test_enable(commands, tests.depth.test);
                dynamic.cmd_set_depth_write_enable(commands, tests.depth.write);
                dynamic.cmd_set_depth_compare_op(commands, conv::comparison(tests.depth.function));
            }
            if bound.is_none_or(|bound| {
                (bound.stencil_test, bound.stencil_faces) != (tests.stencil_test, tests.stencil_faces)
            }) {
                dynamic.cmd_set_stencil_test_enable(commands, tests.stencil_test);
                let faces = [vk::StencilFaceFlags::FRONT, vk::StencilFaceFlags::BACK];
                for (face, it) in faces.into_iter().zip(tests.stencil_faces.map(conv::stencil_face)) {
                    dynamic.cmd_set_stencil_op(commands, face, it.fail_op, it.pass_op, it.depth_fail_op, it.compare_op);
                }
            }
        }
    }

    /// Returns false if the output states are dynamic, and so still to be set.
    fn put_output_in_key(&mut self) -> bool {
        let Some(in_key) = &mut self.state.key.output else { return false };
        *in_key = self.state.output;
        self.state.dirty |= PIPELINE;
        true
    }

    fn apply_blend(&mut self) {
        if self.put_output_in_key() {
            return;
        }
        let (state, dynamic) = (&mut self.state, &self.context.dynamic_state3);
        let targets = blend::attachments(self.context, &state.output.blend, &state.key.formats, state.color_outputs);
        let count = state.key.formats.color_count();
        let equations = targets.map(|target| vk::ColorBlendEquationEXT {
            src_color_blend_factor: target.src_color_blend_factor,
            dst_color_blend_factor: target.dst_color_blend_factor,
            color_blend_op: target.color_blend_op,
            src_alpha_blend_factor: target.src_alpha_blend_factor,
            dst_alpha_blend_factor: target.dst_alpha_blend_factor,
            alpha_blend_op: target.alpha_blend_op,
        });
        let (enables, masks) = (targets.map(|it| it.blend_enable), targets.map(|it| it.color_write_mask));
        // SAFETY: see the module `encoder`. The key leaves these out only where the extension is on.
        unsafe {
            dynamic.cmd_set_color_blend_equation(self.commands, 0, &equations[..count]);
            if state.bound_enables.replace((count, enables)) != Some((count, enables)) {
                dynamic.cmd_set_color_blend_enable(self.commands, 0, &enables[..count]);
            }
            if state.bound_masks.replace((count, masks)) != Some((count, masks)) {
                dynamic.cmd_set_color_write_mask(self.commands, 0, &masks[..count]);
            }
        }
    }

    fn apply_raster(&mut self) {
        let (rasterizer, formats) = (self.state.rasterizer, self.state.key.formats);
        // In Direct3D 9 the mask does nothing to a target with one sample.
        self.state.output.sample_mask = if formats.samples > 1 { self.state.sample_mask } else { u32::MAX };
        let output = self.state.output;
        let samples = vk::SampleCountFlags::from_raw(formats.samples);
        let can_center = self.context.adapter.features.centered_sample_counts.contains(samples);
        let wants_center = !rasterizer.multisample && formats.samples > 1;
        if wants_center && !can_center {
            log::warn_once!("this device cannot turn MultiSampleAntiAlias off: edges stay smooth");
        }
        self.state.key.centered_samples = wants_center && can_center;
        self.state.dirty |= PIPELINE;

        let (in_key, dynamic) = (self.put_output_in_key(), &self.context.dynamic_state3);
        let bias = rasterizer.depth_bias * conv::depth_bias_scale(formats.depth);
        // SAFETY: see the module `encoder`. The key leaves the output out only where the extension is on.
        unsafe {
            self.context.device.cmd_set_depth_bias(self.commands, bias, 0.0, rasterizer.slope_bias);
            if !in_key {
                let words = formats.samples.div_ceil(32) as usize;
                dynamic.cmd_set_sample_mask(self.commands, samples, &[output.sample_mask; 2][..words]);
                dynamic.cmd_set_polygon_mode(self.commands, conv::polygon_mode(output.fill));
            }
        }
    }

    fn bind_pipeline(&mut self) -> Result {
        let key = self.state.key;
        if self.state.bound_key == Some(key) {
            return Ok(());
        }
        let Backend { pipelines, resources, descriptors, .. } = &mut *self.backend;
        let pipeline = match pipelines.find(&key) {
            Some(pipeline) => pipeline,
            None => pipelines.build(self.context, resources, key, self.pass, *descriptors.layout)?,
        };
        // SAFETY: see the module `encoder`.
        unsafe { self.context.device.cmd_bind_pipeline(self.commands, vk::PipelineBindPoint::GRAPHICS, pipeline) };
        self.state.bound_key = Some(key);
        Ok(())
    }
}
