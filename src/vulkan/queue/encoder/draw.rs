//! Brings the command buffer up to date with the state, then draws.

use ash::vk;

use super::state::{Dirty, DrawState, keys_in};
use super::{CommandList, Encoder};
use crate::recorder::{BufferId, Draw, Location, is_change};
use crate::vulkan::core::{Features, Result, conv};
use crate::vulkan::pipeline::{
    Blending, CONSTANTS_SET, PipelineKey, STORAGE_CONSTANTS_SET, TestStates, ZEROS_STREAM, textures_set,
};
use crate::xna::{ColorWriteChannels, FillMode, IndexSize, MAX_TARGETS, Rect, Stage, Viewport};

const BOTH_FACES: vk::StencilFaceFlags = vk::StencilFaceFlags::FRONT_AND_BACK;

/// What the command buffer has, so that nothing is set twice.
#[derive(Default)]
pub struct Bound {
    key: Option<PipelineKey>,
    tests: Option<TestStates>,
    stencil_masks: Option<[u8; 2]>,
    /// With the number of targets.
    enables: Option<(usize, [bool; MAX_TARGETS])>,
    masks: Option<(usize, [ColorWriteChannels; MAX_TARGETS])>,
    depth_bias: Option<(f32, f32)>,
    /// With the number of samples.
    sample_mask: Option<(u32, u32)>,
    fill: Option<FillMode>,
    /// The page of constants as a uniform buffer, and as a storage buffer.
    pages: [Option<(BufferId, vk::DescriptorSet)>; 2],
    textures: [vk::DescriptorSet; 2],
}

impl CommandList<'_> {
    #[inline]
    pub(super) fn bind_vertices(&self, stream: u8, location: Location) {
        let (buffers, offsets) = ([self.encoder.resources[location.buffer].handle], [location.offset.into()]);
        // SAFETY: the buffer has vertex usage, the offset lies within it, and every device has 16 bindings.
        unsafe { self.context.device.cmd_bind_vertex_buffers(self.commands, stream.into(), &buffers, &offsets) };
    }

    #[inline]
    pub(super) fn bind_indices(&self, buffer: BufferId, size: IndexSize) {
        let handle = self.encoder.resources[buffer].handle;
        // SAFETY: the buffer has index usage.
        unsafe { self.context.device.cmd_bind_index_buffer(self.commands, handle, 0, conv::index_type(size)) };
    }

    #[inline]
    pub(super) fn set_scissor(&self, scissor: Rect) {
        // SAFETY: the rectangle has been clipped to the targets.
        unsafe { self.context.device.cmd_set_scissor(self.commands, 0, &[conv::rect(scissor)]) };
    }

    pub(super) fn set_viewport(&self, viewport: Viewport) {
        // SAFETY: the viewport has been checked against the device's limits, and is not empty.
        unsafe { self.context.device.cmd_set_viewport(self.commands, 0, &[conv::viewport(viewport)]) };
    }

    pub(super) fn set_blend_factor(&self, factor: [u8; 4]) {
        let constants = factor.map(|byte| f32::from(byte) / 255.0);
        // SAFETY: the command buffer is recording, and any constants are valid.
        unsafe { self.context.device.cmd_set_blend_constants(self.commands, &constants) };
    }

    pub(super) fn set_stencil_reference(&self, reference: u8) {
        // SAFETY: the command buffer is recording, and any reference is valid.
        unsafe { self.context.device.cmd_set_stencil_reference(self.commands, BOTH_FACES, reference.into()) };
    }

    pub(super) fn set_stencil_masks(&mut self, masks @ [read, write]: [u8; 2]) {
        if is_change(&mut self.bound.stencil_masks, masks) {
            // SAFETY: the command buffer is recording, and any masks are valid.
            unsafe {
                self.context.device.cmd_set_stencil_compare_mask(self.commands, BOTH_FACES, read.into());
                self.context.device.cmd_set_stencil_write_mask(self.commands, BOTH_FACES, write.into());
            }
        }
    }

    #[inline]
    pub(super) fn draw(&mut self, draw: Draw) {
        if self.is_out_of_memory {
            return;
        }
        if !self.state.dirty.is_empty()
            && let Err(error) = self.apply_state()
        {
            self.is_out_of_memory = error.is_out_of_memory();
            return self.context.progress.fail(error);
        }
        let (device, Draw { first, count, base_vertex, instances, .. }) = (&self.context.device, draw);
        // SAFETY: a pass is open and all state is set. Indices lie within their buffer, and vertex reads are robust.
        unsafe {
            if draw.indexed {
                device.cmd_draw_indexed(self.commands, count, instances, first, base_vertex, 0);
            } else {
                device.cmd_draw(self.commands, count, instances, first, 0);
            }
        }
        self.draws += 1;
    }

    #[inline]
    fn apply_state(&mut self) -> Result {
        // Textures come first, as their kinds can choose the pipeline.
        self.bind_textures(Stage::Vertex)?;
        self.bind_textures(Stage::Pixel)?;
        if self.state.dirty.contains(Dirty::CONSTANTS) {
            self.bind_constants()?;
        }
        if self.state.dirty.intersects(Dirty::PIPELINE | Dirty::TESTS | Dirty::BLEND | Dirty::RASTER) {
            self.state.resolve_states(self.context);
            if self.state.dirty.contains(Dirty::TESTS) && self.state.key.tests.is_none() {
                self.apply_tests();
            }
            if self.state.dirty.contains(Dirty::BLEND) && self.state.key.output.is_none() {
                self.apply_blend();
            }
            if self.state.dirty.contains(Dirty::RASTER) {
                self.apply_raster();
            }
        }
        if self.state.dirty.contains(Dirty::PIPELINE) {
            self.bind_pipeline()?;
        }
        self.state.dirty = Dirty::empty();
        Ok(())
    }

    #[inline]
    fn bind_set(&self, number: u32, set: vk::DescriptorSet, offsets: &[u32]) {
        let (point, layout) = (vk::PipelineBindPoint::GRAPHICS, *self.encoder.descriptors.layout.handle);
        // SAFETY: the set was made for this layout. Offsets of constants are aligned, and their pages are padded.
        unsafe { self.context.device.cmd_bind_descriptor_sets(self.commands, point, layout, number, &[set], offsets) };
    }

    #[inline(always)]
    fn bind_textures(&mut self, stage: Stage) -> Result {
        if !self.state.dirty.contains(Dirty::textures(stage)) {
            return Ok(());
        }
        let Encoder { resources, descriptors, bindings, .. } = &mut *self.encoder;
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
        self.bind_page(CONSTANTS_SET, page, &offsets)?;
        if self.state.indexes_constants && self.context.has(Features::STORAGE_CONSTANTS) {
            self.bind_page(STORAGE_CONSTANTS_SET, page, &[offsets[Stage::Vertex as usize]])?;
        }
        Ok(())
    }

    #[inline(always)]
    fn bind_page(&mut self, number: u32, page: BufferId, offsets: &[u32]) -> Result {
        let last = &mut self.bound.pages[usize::from(number == STORAGE_CONSTANTS_SET)];
        let set = match *last {
            Some((bound, set)) if bound == page => set,
            _ => self.encoder.descriptors.constants(number, &self.encoder.resources[page])?,
        };
        *last = Some((page, set));
        self.bind_set(number, set, offsets);
        Ok(())
    }

    fn apply_tests(&mut self) {
        let (tests, commands, dynamic) = (self.state.tests, self.commands, &self.context.dynamic_state);
        let bound = self.bound.tests.replace(tests);
        // SAFETY: the key leaves these states out only where the device was made with their extension.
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
        // SAFETY: the key leaves these states out only where the device was made with their extension.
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
        // SAFETY: a clamp of zero needs no feature, and the key leaves the output out only where its extension is on.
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
        if !self.context.has(Features::DEPTH_BIAS_CONTROL) {
            // SAFETY: the command buffer is recording, and a clamp of zero needs no feature.
            return unsafe { self.context.device.cmd_set_depth_bias(self.commands, steps, 0.0, slope) };
        }
        // Lavapipe 26.2 crashes if the forced unit is still set in a pass that has no depth buffer. The steps are zero there.
        let representation = if steps == 0.0 {
            vk::DepthBiasRepresentationEXT::LEAST_REPRESENTABLE_VALUE_FORMAT
        } else {
            vk::DepthBiasRepresentationEXT::LEAST_REPRESENTABLE_VALUE_FORCE_UNORM
        };
        let mut unit = vk::DepthBiasRepresentationInfoEXT::default()
            .depth_bias_representation(representation)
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
        let Encoder { pipelines, resources, .. } = &mut *self.encoder;
        let upcoming = || keys_in(self.recording, self.context, resources);
        let pipeline = match pipelines.find(&key) {
            Some(pipeline) => pipeline,
            None => pipelines.add(self.context, &resources.programs, key, upcoming)?,
        };
        if pipeline.reads_zeros {
            let zeros = self.zeros()?;
            // SAFETY: the buffer has vertex usage, and a pipeline reads this stream only where the device has it.
            unsafe { self.context.device.cmd_bind_vertex_buffers(self.commands, ZEROS_STREAM.into(), &[zeros], &[0]) };
        }
        let point = vk::PipelineBindPoint::GRAPHICS;
        // SAFETY: the pipeline was built for the formats of the open pass.
        unsafe { self.context.device.cmd_bind_pipeline(self.commands, point, pipeline.handle) };
        if let Some(output) = key.output.filter(|_| pipeline.is_linked) {
            // SAFETY: a device links only if it can set this state.
            unsafe { self.context.dynamic_state3.cmd_set_polygon_mode(self.commands, conv::polygon_mode(output.fill)) };
        }
        if pipeline.is_linked && self.context.has(Features::BRESENHAM_LINES) {
            use vk::LineRasterizationModeKHR as Mode;
            let mode = if key.bresenham_lines { Mode::BRESENHAM } else { Mode::DEFAULT };
            // SAFETY: a device links only if it can set this state, and the mode's feature is on.
            unsafe { self.context.dynamic_state3.cmd_set_line_rasterization_mode(self.commands, mode) };
        }
        self.bound.key = Some(key);
        Ok(())
    }
}
