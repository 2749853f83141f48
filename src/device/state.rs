//! Render and sampler state. A setter only compares and stores; the next draw records what changed.

use std::ops::BitOrAssign;

use bitflags::bitflags;

use super::{Device, Handle};
use crate::fault::{Fault, Result, refuse};
use crate::log;
use crate::recorder::{Command, ImageId, SAMPLER_SLOTS, is_change, set_bits};
use crate::xna::*;

bitflags! {
    /// The states that have been set since the last draw.
    #[derive(Clone, Copy, Default)]
    struct Dirty: u32 {
        const BLEND = 1 << 0;
        const BLEND_FACTOR = 1 << 1;
        const SAMPLE_MASK = 1 << 2;
        const DEPTH_STENCIL = 1 << 3;
        const STENCIL_REFERENCE = 1 << 4;
        const RASTERIZER = 1 << 5;
        const VIEWPORT = 1 << 6;
        const SCISSOR = 1 << 7;
    }
}

#[derive(Clone, Copy, Default)]
struct Slot {
    texture: Handle,
    /// The texture's, while that is alive.
    image: Option<ImageId>,
    is_render_target: bool,
    sampler: Sampler,
}

/// What the recording has, so that a state which is changed and changed back between two draws costs nothing.
#[derive(Default)]
struct Recorded {
    blend: Option<BlendState>,
    blend_factor: Option<[u8; 4]>,
    sample_mask: Option<i32>,
    depth_stencil: Option<(DepthState, StencilState)>,
    stencil_reference: Option<i32>,
    rasterizer: Option<RasterizerState>,
    viewport: Option<Viewport>,
    scissor: Option<Rect>,
}

/// All the states in force, as a capture needs them.
#[derive(Clone, Copy)]
pub struct Settings {
    pub blend: BlendState,
    pub blend_factor: [u8; 4],
    pub sample_mask: i32,
    pub depth: DepthState,
    pub stencil: StencilState,
    pub stencil_reference: i32,
    pub rasterizer: RasterizerState,
    pub viewport: Viewport,
    pub scissor: Rect,
    pub samplers: [(Handle, SamplerState); SAMPLER_SLOTS],
}

impl Settings {
    /// Those of a new device with a backbuffer of this size.
    pub fn initial(size: [u32; 2]) -> Self {
        State::new(size).settings()
    }
}

pub struct State {
    recorded: Recorded,
    dirty: Dirty,
    dirty_samplers: u32,
    /// A bit for each slot that has been recorded with a render target since the targets last changed.
    render_target_slots: u32,
    blend: BlendState,
    blend_factor: [u8; 4],
    sample_mask: i32,
    depth_stencil: (DepthState, StencilState),
    stencil_reference: i32,
    rasterizer: RasterizerState,
    viewport: Viewport,
    scissor: Rect,
    samplers: [Slot; SAMPLER_SLOTS],
    /// The viewport or the scissor has no area, so draws are dropped.
    is_clipped_away: bool,
    /// The bound depth buffer has been cleared to the far plane, and no draw has written to it since.
    is_depth_far: bool,
}

impl State {
    pub fn new(size: [u32; 2]) -> Self {
        Self {
            recorded: Recorded::default(),
            dirty: Dirty::all(),
            dirty_samplers: u32::MAX,
            render_target_slots: 0,
            blend: BlendState::default(),
            blend_factor: [255; 4],
            sample_mask: -1,
            depth_stencil: Default::default(),
            stencil_reference: 0,
            rasterizer: RasterizerState { multisample: true, ..Default::default() },
            viewport: Viewport { area: Rect::of_size(size), min_depth: 0.0, max_depth: 1.0 },
            scissor: Rect::of_size(size),
            samplers: Default::default(),
            is_clipped_away: false,
            is_depth_far: false,
        }
    }

    pub fn blend(&self) -> BlendState {
        self.blend
    }

    pub fn rasterizer(&self) -> &RasterizerState {
        &self.rasterizer
    }

    #[inline]
    pub fn viewport(&self) -> &Viewport {
        &self.viewport
    }

    /// The tests that a draw has to make. Every pixel passes against the far plane, so that need not be read, or cleared.
    pub fn tests(&self) -> (DepthState, StencilState) {
        let (depth, stencil) = self.depth_stencil;
        let cannot_fail = self.is_depth_far && depth.function == CompareFunction::LessEqual;
        (if cannot_fail && !depth.write { DepthState::default() } else { depth }, stencil)
    }

    pub fn set_depth_is_far(&mut self, is_far: bool) {
        update(&mut self.is_depth_far, is_far, &mut self.dirty, Dirty::DEPTH_STENCIL);
    }

    pub fn pixel_sampler(&self, slot: usize) -> (Handle, SamplerState) {
        (self.samplers[slot].texture, self.samplers[slot].sampler.unpack())
    }

    /// The pixels that a draw may touch in targets of this size.
    #[inline]
    pub fn scissor_for(&self, size: [u32; 2]) -> Rect {
        if self.rasterizer.scissor_test { self.scissor.clipped_to(size) } else { Rect::of_size(size) }
    }

    pub fn forget_recorded(&mut self) {
        (self.recorded, self.dirty, self.dirty_samplers) = (Recorded::default(), Dirty::all(), u32::MAX);
    }

    pub fn targets_changed(&mut self, is_resized: bool) {
        // A slot may hold one of the new targets.
        self.dirty_samplers |= std::mem::take(&mut self.render_target_slots);
        self.set_depth_is_far(false);
        if is_resized {
            self.dirty |= Dirty::SCISSOR;
        }
    }

    pub fn settings(&self) -> Settings {
        let Self { blend, blend_factor, sample_mask, stencil_reference, rasterizer, viewport, scissor, .. } = *self;
        let (depth, stencil) = self.depth_stencil;
        let samplers = self.samplers.map(|slot| (slot.texture, slot.sampler.unpack()));
        Settings {
            blend,
            blend_factor,
            sample_mask,
            depth,
            stencil,
            stencil_reference,
            rasterizer,
            viewport,
            scissor,
            samplers,
        }
    }

    /// The slots that hold it then sample as null.
    pub fn texture_disposed(&mut self, texture: Handle) {
        for (number, slot) in self.samplers.iter_mut().enumerate().filter(|(_, slot)| slot.texture == texture) {
            (slot.image, slot.is_render_target) = (None, false);
            self.dirty_samplers |= 1 << number;
        }
    }
}

#[inline]
fn update<T: PartialEq, B: BitOrAssign>(current: &mut T, new: T, dirty: &mut B, bits: B) {
    if *current != new {
        *current = new;
        *dirty |= bits;
    }
}

impl Device {
    #[inline]
    pub fn set_blend(&mut self, blend: BlendState) {
        update(&mut self.state.blend, blend, &mut self.state.dirty, Dirty::BLEND);
    }

    pub fn blend_factor(&self) -> [u8; 4] {
        self.state.blend_factor
    }

    #[inline]
    pub fn set_blend_factor(&mut self, factor: [u8; 4]) {
        update(&mut self.state.blend_factor, factor, &mut self.state.dirty, Dirty::BLEND_FACTOR);
    }

    pub fn sample_mask(&self) -> i32 {
        self.state.sample_mask
    }

    #[inline]
    pub fn set_sample_mask(&mut self, mask: i32) {
        update(&mut self.state.sample_mask, mask, &mut self.state.dirty, Dirty::SAMPLE_MASK);
    }

    #[inline]
    pub fn set_depth_stencil(&mut self, depth: DepthState, stencil: StencilState) {
        update(&mut self.state.depth_stencil, (depth, stencil), &mut self.state.dirty, Dirty::DEPTH_STENCIL);
    }

    pub fn stencil_reference(&self) -> i32 {
        self.state.stencil_reference
    }

    #[inline]
    pub fn set_stencil_reference(&mut self, reference: i32) {
        update(&mut self.state.stencil_reference, reference, &mut self.state.dirty, Dirty::STENCIL_REFERENCE);
    }

    #[inline]
    pub fn set_rasterizer(&mut self, rasterizer: RasterizerState) {
        update(&mut self.state.rasterizer, rasterizer, &mut self.state.dirty, Dirty::RASTERIZER | Dirty::SCISSOR);
    }

    #[inline]
    pub fn set_scissor(&mut self, scissor: Rect) -> Result {
        if scissor.w < 0 || scissor.h < 0 {
            refuse!("the size of scissor is {} by {}, and cannot be negative", scissor.w, scissor.h);
        }
        let bits = if self.state.rasterizer.scissor_test { Dirty::SCISSOR } else { Dirty::empty() };
        update(&mut self.state.scissor, scissor, &mut self.state.dirty, bits);
        Ok(())
    }

    pub fn set_viewport(&mut self, viewport: Viewport) -> Result {
        let (limits, Rect { x, y, w, h }) = (self.gpu.capabilities(), viewport.area);
        let [least, most] = limits.viewport_bounds;
        for (start, length, longest) in [(x, w, limits.max_viewport_size[0]), (y, h, limits.max_viewport_size[1])] {
            if length < 0 || length as u32 > longest {
                refuse!("a side of viewport is {length}, not 0 to {longest}");
            }
            if i64::from(start) < least || i64::from(start) + i64::from(length) > most {
                refuse!("viewport starts at {start} and is {length} long, which is not within {least} to {most}");
            }
        }
        if viewport.min_depth.is_nan() || viewport.max_depth.is_nan() {
            refuse!("a depth of viewport is not a number");
        }
        let [min_depth, max_depth] = [viewport.min_depth, viewport.max_depth].map(|depth| depth.clamp(0.0, 1.0));
        let viewport = Viewport { min_depth, max_depth, ..viewport };
        update(&mut self.state.viewport, viewport, &mut self.state.dirty, Dirty::VIEWPORT);
        Ok(())
    }

    /// A disposed texture binds as null, with a warning.
    #[inline]
    pub fn set_sampler(&mut self, slot: usize, texture: Handle, sampler: Sampler) -> Result {
        let State { samplers, dirty_samplers, .. } = &mut self.state;
        update(&mut samplers[slot].sampler, sampler, dirty_samplers, 1 << slot);
        if self.try_set_texture(slot, texture) {
            return Ok(());
        }
        self.try_set_texture(slot, Handle::NULL);
        self.textures.get(texture, "texture").map(drop).map_err(Fault::partial)
    }

    /// Keeps the slot's sampler. Returns false, and changes nothing, if the texture has been disposed.
    #[inline(always)]
    pub fn try_set_texture(&mut self, slot: usize, texture: Handle) -> bool {
        let found = self.textures.find(texture);
        let is_good = found.is_some() || texture == Handle::NULL;
        let Some(current) = self.state.samplers.get_mut(slot).filter(|_| is_good) else { return false };
        if current.texture != texture {
            current.texture = texture;
            current.image = found.map(|texture| texture.image);
            current.is_render_target = found.is_some_and(|texture| texture.is_target);
            self.state.dirty_samplers |= 1 << slot;
        }
        true
    }

    /// Returns whether a draw can be seen at all.
    #[inline]
    pub(super) fn record_state(&mut self) -> bool {
        if !self.state.dirty.is_empty() {
            self.record_changed_state();
        }
        !self.state.is_clipped_away
    }

    #[inline(never)]
    fn record_changed_state(&mut self) {
        let (state, recorder) = (&mut self.state, &mut self.recorder);
        let (scissor, tests @ (depth, stencil)) = (state.scissor_for(recorder.targets().size), state.tests());
        state.is_depth_far &= !(depth.test && depth.write);
        let (dirty, recorded) = (std::mem::take(&mut state.dirty), &mut state.recorded);
        if dirty.contains(Dirty::BLEND) && is_change(&mut recorded.blend, state.blend) {
            recorder.set(Command::Blend(state.blend));
        }
        if dirty.contains(Dirty::BLEND_FACTOR) && is_change(&mut recorded.blend_factor, state.blend_factor) {
            recorder.set(Command::BlendFactor(state.blend_factor));
        }
        if dirty.contains(Dirty::SAMPLE_MASK) && is_change(&mut recorded.sample_mask, state.sample_mask) {
            recorder.set(Command::SampleMask(state.sample_mask as u32));
        }
        if dirty.contains(Dirty::DEPTH_STENCIL) && is_change(&mut recorded.depth_stencil, tests) {
            recorder.set(Command::DepthStencil(depth, stencil));
        }
        if dirty.contains(Dirty::STENCIL_REFERENCE)
            && is_change(&mut recorded.stencil_reference, state.stencil_reference)
        {
            recorder.set(Command::StencilReference(state.stencil_reference as u8));
        }
        if dirty.contains(Dirty::RASTERIZER) && is_change(&mut recorded.rasterizer, state.rasterizer) {
            let mut rasterizer = state.rasterizer;
            if rasterizer.fill == FillMode::Wireframe && !self.gpu.capabilities().has_wireframe {
                log::warn_once!("this device has no wireframe: triangles are drawn solid");
                rasterizer.fill = FillMode::Solid;
            }
            recorder.set(Command::Rasterizer(rasterizer));
        }
        if dirty.contains(Dirty::VIEWPORT)
            && !state.viewport.area.is_empty()
            && is_change(&mut recorded.viewport, state.viewport)
        {
            recorder.set(Command::Viewport(state.viewport));
        }
        if dirty.contains(Dirty::SCISSOR) && is_change(&mut recorded.scissor, scissor) {
            recorder.set(Command::Scissor(scissor));
        }
        state.is_clipped_away = scissor.is_empty() || state.viewport.area.is_empty();
    }

    /// Records only the slots that the shaders read, so a target that is merely left in a slot costs nothing.
    #[inline(always)]
    pub(super) fn record_samplers(&mut self, read: u32) -> Result {
        let slots = self.state.dirty_samplers & read;
        self.state.dirty_samplers &= !read;
        for slot in set_bits(slots.into()) {
            let Slot { texture, mut image, is_render_target, sampler } = self.state.samplers[slot];
            if is_render_target {
                self.state.render_target_slots |= 1 << slot;
                if let Some(binding) = self.targets.binding_of(texture) {
                    // Each draw needs a snapshot of its own, and a failure leaves the other slots still to record.
                    self.state.dirty_samplers |= slots & (u32::MAX << slot);
                    image = Some(self.snapshot_target(&binding)?);
                }
            }
            self.recorder.set(Command::Texture { slot: slot as u8, image, sampler });
        }
        Ok(())
    }
}
