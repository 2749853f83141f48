//! Brings the command buffer up to date with the state, then draws.

use ash::vk;

use super::state::*;
use super::{Backend, Encoder};
use crate::recorder::{BufferId, Command, Draw, is_change};
use crate::vulkan::blend::Blending;
use crate::vulkan::conv;
use crate::vulkan::descriptors::{CONSTANTS_SET, textures_set};
use crate::vulkan::error::Result;
use crate::vulkan::features::Feature;
use crate::vulkan::pipeline::{PipelineKey, TestStates};
use crate::xna::{FillMode, MAX_TARGETS, Stage};

/// What the command buffer has.
#[derive(Default)]
pub struct Bound {
    key: Option<PipelineKey>,
    tests: Option<TestStates>,
    stencil_masks: Option<[u8; 2]>,
    /// With the number of targets.
    enables: Option<(usize, [bool; MAX_TARGETS])>,
    masks: Option<(usize, [u8; MAX_TARGETS])>,
    depth_bias: Option<(f32, f32)>,
    /// With the number of samples.
    sample_mask: Option<(u32, u32)>,
    fill: Option<FillMode>,
    page: Option<(BufferId, vk::DescriptorSet)>,
    textures: [vk::DescriptorSet; 2],
}

impl Encoder<'_> {
    /// Passes on the state that Vulkan takes directly. The rest waits for a draw.
    #[inline(always)]
    pub(super) fn pass_on(&mut self, command: &Command) {
        let (device, commands, resources) = (&self.context.device, self.commands, &self.backend.resources);
        let both_faces = vk::StencilFaceFlags::FRONT_AND_BACK;
        // SAFETY: see the module `encoder`. The device has checked each value against its limits.
        unsafe {
            match *command {
                Command::Vertices { stream, location } => {
                    let (buffers, offsets) = ([resources[location.buffer].handle], [location.offset.into()]);
                    device.cmd_bind_vertex_buffers(commands, stream.into(), &buffers, &offsets);
                }
                Command::Indices { buffer, size } => {
                    device.cmd_bind_index_buffer(commands, resources[buffer].handle, 0, conv::index_type(size));
                }
                Command::Scissor(scissor) => device.cmd_set_scissor(commands, 0, &[conv::rect(scissor)]),
                Command::Viewport(viewport) => device.cmd_set_viewport(commands, 0, &[conv::viewport(viewport)]),
                Command::BlendFactor(factor) => {
                    device.cmd_set_blend_constants(commands, &factor.map(|byte| f32::from(byte) / 255.0));
                }
                Command::StencilReference(value) => {
                    device.cmd_set_stencil_reference(commands, both_faces, value.into())
                }
                Command::DepthStencil(_, stencil) => {
                    let masks = [stencil.read_mask, stencil.write_mask];
                    if is_change(&mut self.bound.stencil_masks, masks) {
                        device.cmd_set_stencil_compare_mask(commands, both_faces, stencil.read_mask.into());
                        device.cmd_set_stencil_write_mask(commands, both_faces, stencil.write_mask.into());
                    }
                }
                _ => {}
            }
        }
    }

    #[inline]
    pub(super) fn draw(&mut self, draw: Draw) {
        if !self.in_pass || self.starved {
            return;
        }
        if self.state.dirty != 0
            && let Err(error) = self.apply_state()
        {
            self.starved = error.is_out_of_memory();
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
        self.bind_textures(Stage::Vertex)?;
        self.bind_textures(Stage::Pixel)?;
        if self.state.dirty & CONSTANTS != 0 {
            self.bind_constants()?;
        }
        if self.state.dirty & (PIPELINE | TESTS | BLEND | RASTER) != 0 {
            self.state.resolve_states(self.context);
            if self.state.dirty & TESTS != 0 && self.state.key.tests.is_none() {
                self.apply_tests();
            }
            if self.state.dirty & BLEND != 0 && self.state.key.output.is_none() {
                self.apply_blend();
            }
            if self.state.dirty & RASTER != 0 {
                self.apply_raster();
            }
        }
        if self.state.dirty & PIPELINE != 0 {
            self.bind_pipeline()?;
        }
        self.state.dirty = 0;
        Ok(())
    }

    #[inline]
    fn bind_set(&self, number: u32, set: vk::DescriptorSet, offsets: &[u32]) {
        let (point, layout) = (vk::PipelineBindPoint::GRAPHICS, **self.backend.descriptors.layout);
        // SAFETY: see the module `encoder`. Offsets of constants are aligned, and their pages padded.
        unsafe { self.context.device.cmd_bind_descriptor_sets(self.commands, point, layout, number, &[set], offsets) };
    }

    #[inline(always)]
    fn bind_textures(&mut self, stage: Stage) -> Result {
        if self.state.dirty & TEXTURES[stage as usize] == 0 {
            return Ok(());
        }
        let Backend { resources, descriptors, bindings, .. } = &mut *self.backend;
        let bindings = self.state.resolve_textures(resources, stage, bindings);
        if !bindings.is_empty() {
            let set = descriptors.textures(stage, bindings)?;
            if std::mem::replace(&mut self.bound.textures[stage as usize], set) != set {
                self.bind_set(textures_set(stage), set, &[]);
            }
        }
        Ok(())
    }

    #[inline]
    fn bind_constants(&mut self) -> Result {
        let Some((page, offsets)) = self.state.constants else { return Ok(()) };
        let set = match self.bound.page {
            Some((bound, set)) if bound == page => set,
            _ => self.backend.descriptors.constants(&self.backend.resources[page])?,
        };
        self.bound.page = Some((page, set));
        self.bind_set(CONSTANTS_SET, set, &offsets);
        Ok(())
    }

    fn apply_tests(&mut self) {
        let (tests, commands, dynamic) = (self.state.tests, self.commands, &self.context.dynamic_state);
        let bound = self.bound.tests.replace(tests);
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

    fn apply_blend(&mut self) {
        let (state, dynamic) = (&self.state, &self.context.dynamic_state3);
        let blending = Blending::new(self.context, &state.output.blend, &state.key.formats, state.color_outputs);
        let count = blending.count;
        // SAFETY: see the module `encoder`. The key leaves these out only where the extension is on.
        unsafe {
            dynamic.cmd_set_color_blend_equation(self.commands, 0, &blending.equations[..count]);
            if is_change(&mut self.bound.enables, (count, blending.enables)) {
                dynamic.cmd_set_color_blend_enable(self.commands, 0, &blending.enables.map(Into::into)[..count]);
            }
            if is_change(&mut self.bound.masks, (count, blending.masks)) {
                dynamic.cmd_set_color_write_mask(self.commands, 0, &blending.masks.map(conv::write_mask)[..count]);
            }
        }
    }

    fn apply_raster(&mut self) {
        let DrawState { rasterizer, output, key: PipelineKey { formats, .. }, .. } = self.state;
        let (samples, dynamic) = (vk::SampleCountFlags::from_raw(formats.samples), &self.context.dynamic_state3);
        let bias = rasterizer.depth_bias * conv::depth_bias_scale(formats.depth);
        let is_dynamic = self.state.key.output.is_none();
        // SAFETY: see the module `encoder`. The key leaves the output out only where the extension is on.
        unsafe {
            if is_change(&mut self.bound.depth_bias, (bias, rasterizer.slope_bias)) {
                self.set_depth_bias(bias, rasterizer.slope_bias);
            }
            if is_dynamic && is_change(&mut self.bound.sample_mask, (formats.samples, output.sample_mask)) {
                let words = formats.samples.div_ceil(32) as usize;
                dynamic.cmd_set_sample_mask(self.commands, samples, &[output.sample_mask; 2][..words]);
            }
            if is_dynamic && is_change(&mut self.bound.fill, output.fill) {
                dynamic.cmd_set_polygon_mode(self.commands, conv::polygon_mode(output.fill));
            }
        }
    }

    /// `steps` counts the smallest steps of the depth format, or of 24-bit depth if the format is a float.
    fn set_depth_bias(&self, steps: f32, slope: f32) {
        // Without a depth buffer the steps are zero. Lavapipe 26.2 crashes if a unit is named there.
        if steps == 0.0 || !self.context.has(Feature::DepthBiasControl) {
            // SAFETY: the command buffer is recording, and a clamp of zero needs no feature.
            return unsafe { self.context.device.cmd_set_depth_bias(self.commands, steps, 0.0, slope) };
        }
        let mut unit = vk::DepthBiasRepresentationInfoEXT::default()
            .depth_bias_representation(vk::DepthBiasRepresentationEXT::LEAST_REPRESENTABLE_VALUE_FORCE_UNORM)
            .depth_bias_exact(self.context.adapter.features.has_exact_depth_bias);
        let info = vk::DepthBiasInfoEXT::default()
            .depth_bias_constant_factor(steps)
            .depth_bias_slope_factor(slope)
            .push_next(&mut unit);
        // SAFETY: the command buffer is recording, and the device was made with both of the features that this uses.
        unsafe { (self.context.depth_bias_control.fp().cmd_set_depth_bias2_ext)(self.commands, &info) };
    }

    fn bind_pipeline(&mut self) -> Result {
        let key = self.state.key;
        if self.bound.key == Some(key) {
            return Ok(());
        }
        let Backend { pipelines, resources, .. } = &mut *self.backend;
        let pipeline = match pipelines.find(&key) {
            Some(pipeline) => pipeline,
            None => pipelines.build(resources, key, || keys_in(self.recording, self.context, resources))?,
        };
        // SAFETY: see the module `encoder`.
        unsafe { self.context.device.cmd_bind_pipeline(self.commands, vk::PipelineBindPoint::GRAPHICS, pipeline) };
        self.bound.key = Some(key);
        Ok(())
    }
}
