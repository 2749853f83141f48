//! The shaders in force, and their constants.
//!
//! Each shader has a packed block of the constants that it reads, which is uploaded only when it differs from the last.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::Device;
use crate::effect::{Effect, Mode};
use crate::fault::{Result, refuse};
use crate::recorder::{BufferId, Command, LayoutId, Program, ShaderId, is_change};
use crate::shader::{Facts, Fingerprint, Position, Shader, has_huge_constants};
use crate::vulkan::{Compiler, PageKind};
use crate::xna::{PIXEL_SAMPLERS, Stage};

/// Shaders of disposed effects that keep their pipelines, for games that load the same effect again and again.
const SPARE_SHADERS: usize = 1024;

/// One for each distinct bytecode, so that equal effects share pipelines.
pub struct DeviceShader {
    id: ShaderId,
    shader: Arc<Shader>,
    /// A bit for each sampler slot that it reads.
    slots: u32,
    /// Most of an effect's shaders are never asked, so this waits for the first question.
    facts: OnceLock<Facts>,
}

impl DeviceShader {
    #[inline]
    pub fn facts(&self) -> &Facts {
        self.facts.get_or_init(|| Facts::of(&self.shader))
    }

    pub fn writes_target(&self, target: usize) -> bool {
        self.shader.color_outputs() >> target & 1 != 0
    }
}

/// Each stage's shader and constants.
#[derive(Clone, Default)]
pub struct Stages {
    shaders: [Option<Arc<DeviceShader>>; 2],
    constants: [Vec<u32>; 2],
}

impl Stages {
    pub fn get(&self, stage: Stage) -> Option<(&Shader, &[u32])> {
        Some((&self.shaders[stage as usize].as_ref()?.shader, &self.constants[stage as usize]))
    }

    /// Returns whether the shader has changed, and whether the constants have. Comparing first spares a reference count,
    /// whose atomic instruction waits for every store before it.
    #[inline(always)]
    fn set(&mut self, stage: usize, shader: Option<&Arc<DeviceShader>>, constants: &[u32]) -> [bool; 2] {
        let (old_shader, block) = (&mut self.shaders[stage], &mut self.constants[stage]);
        let changes = [old_shader.as_ref().map(Arc::as_ptr) != shader.map(Arc::as_ptr), !is_same(block, constants)];
        if changes[0] {
            *old_shader = shader.cloned();
        }
        if changes[1] {
            block.clear();
            block.extend_from_slice(constants);
        }
        changes
    }
}

#[derive(Default)]
pub struct Programs {
    known: FxHashMap<Fingerprint, Arc<DeviceShader>>,
    /// How many were in use at the last sweep.
    last_live: usize,
    stages: Stages,
    layout: Option<LayoutId>,
    /// The sampler slots that the shaders read. `None` once a shader or the layout has changed.
    slots: Option<u32>,
    recorded: Option<Program>,
    /// The page with this recording's constants, and each stage's offset if they have not changed since.
    page: Option<BufferId>,
    offsets: [Option<u32>; 2],
    has_huge_constants: bool,
}

/// Not `memcmp`, which takes a microcode assist on an empty block's dangling pointer. Blocks are whole registers.
#[inline(always)]
fn is_same(a: &[u32], b: &[u32]) -> bool {
    a.len() == b.len() && std::iter::zip(a.as_chunks::<4>().0, b.as_chunks::<4>().0).all(|(a, b)| a == b)
}

impl Programs {
    /// A bit for each sampler slot that the shaders in force read.
    pub fn sampler_slots(&self) -> u32 {
        self.stages.shaders.iter().flatten().fold(0, |slots, shader| slots | shader.slots)
    }

    pub fn forget_recorded(&mut self) {
        (self.slots, self.recorded, self.page, self.offsets) = Default::default();
    }

    /// The rows of the matrix that positions are multiplied by, if the vertex shader in force is a sprite's.
    #[inline]
    pub fn sprite_transform(&self) -> Option<[&[f32; 4]; 4]> {
        let [x, y, z, w] = self.stages.shaders[Stage::Vertex as usize].as_ref()?.facts().sprite_transform?;
        let block: &[f32] = bytemuck::cast_slice(&self.stages.constants[Stage::Vertex as usize]);
        let row = |word: usize| block.get(word..)?.first_chunk();
        Some([row(x)?, row(y)?, row(z)?, row(w)?])
    }

    /// Where the vertex shader in force puts a vertex, if that can be told, with the constants that it takes.
    pub fn position(&self) -> Option<(&Position, &[u32])> {
        let position = self.stages.shaders[Stage::Vertex as usize].as_ref()?.facts().position.as_ref()?;
        Some((position, &self.stages.constants[Stage::Vertex as usize]))
    }

    pub fn pixel_shader(&self) -> Option<&DeviceShader> {
        self.stages.shaders[Stage::Pixel as usize].as_deref()
    }

    #[inline]
    pub fn set_layout(&mut self, layout: LayoutId) {
        if is_change(&mut self.layout, layout) {
            self.slots = None;
        }
    }

    #[inline(always)]
    fn set_stage(&mut self, stage: usize, shader: Option<&Arc<DeviceShader>>, constants: &[u32]) {
        let [has_new_shader, has_new_constants] = self.stages.set(stage, shader, constants);
        if has_new_shader {
            self.slots = None;
        }
        if has_new_constants {
            self.offsets[stage] = None;
            if stage == Stage::Pixel as usize {
                self.has_huge_constants = has_huge_constants(constants);
            }
        }
    }
}

impl Device {
    /// Registers an effect's shaders. If any is new, its modes start to compile in the background.
    pub fn register_shaders(&mut self, effect: &Effect) -> Arc<[Arc<DeviceShader>]> {
        let shaders = effect.shaders();
        let has_new = shaders.iter().any(|shader| !self.programs.known.contains_key(&shader.fingerprint()));
        let registered = shaders.iter().map(|shader| self.register_shader(shader)).collect();
        if has_new {
            let pair = |Mode { vertex, pixel }| (vertex.map(|vertex| &shaders[vertex]), &shaders[pixel]);
            self.gpu.compiler().add_effect(effect.modes().into_iter().map(pair), effect.has_selector());
        }
        self.sweep_shaders();
        registered
    }

    pub(super) fn register_shader(&mut self, shader: &Arc<Shader>) -> Arc<DeviceShader> {
        if let Some(known) = self.programs.known.get(&shader.fingerprint()) {
            return known.clone();
        }
        let first_slot = if shader.stage() == Stage::Vertex { PIXEL_SAMPLERS } else { 0 };
        let slots = shader.samplers().iter().fold(0, |slots, sampler| slots | 1 << sampler.register << first_slot);
        let registered = Arc::new(DeviceShader {
            id: self.gpu.storage().add_shader(shader.clone()),
            shader: shader.clone(),
            slots,
            facts: OnceLock::new(),
        });
        self.programs.known.insert(shader.fingerprint(), registered.clone());
        self.gpu.compiler().add_shader(shader);
        self.submit_if_full();
        registered
    }

    /// Frees the shaders that no effect has, once there may be too many.
    fn sweep_shaders(&mut self) {
        let Programs { known, last_live, .. } = &mut self.programs;
        if known.len() > 2 * *last_live + SPARE_SHADERS {
            for (_, unused) in known.extract_if(|_, shader| Arc::strong_count(shader) == 1) {
                self.gpu.storage().free_shader(unused.id);
            }
            *last_live = known.len();
            self.gpu.compiler().keep_shaders(|shader| known.contains_key(&shader));
            self.submit_if_full();
        }
    }

    /// It may be waited for after the device's lock has been released.
    pub fn compiler(&self) -> &Arc<Compiler> {
        self.gpu.compiler()
    }

    #[inline(always)]
    pub fn set_shader(&mut self, stage: Stage, shader: &Arc<DeviceShader>, constants: &[u32]) {
        self.programs.set_stage(stage as usize, Some(shader), constants);
    }

    pub fn save_stages(&self, saved: &mut Stages) {
        let Stages { shaders, constants } = &self.programs.stages;
        for stage in 0..2 {
            saved.set(stage, shaders[stage].as_ref(), &constants[stage]);
        }
    }

    pub fn restore_stages(&mut self, saved: &Stages) {
        for stage in 0..2 {
            self.programs.set_stage(stage, saved.shaders[stage].as_ref(), &saved.constants[stage]);
        }
    }

    /// Returns the sampler slots that the program reads.
    #[inline(always)]
    pub(super) fn record_program(&mut self) -> Result<u32> {
        let slots = match self.programs.slots {
            Some(slots) => slots,
            None => self.record_changed_program()?,
        };
        if let [None, _] | [_, None] = self.programs.offsets {
            self.record_constants()?;
        }
        Ok(slots)
    }

    #[inline(never)]
    fn record_changed_program(&mut self) -> Result<u32> {
        let Some(layout) = self.programs.layout else { refuse!("no vertex buffers are bound") };
        let [Some(vertex), Some(pixel)] = &self.programs.stages.shaders else {
            refuse!("no effect with both a vertex and a pixel shader has been applied");
        };
        let (program, slots) = (Program { vertex: vertex.id, pixel: pixel.id, layout }, vertex.slots | pixel.slots);
        if is_change(&mut self.programs.recorded, program) {
            self.recorder.set(Command::Program { program, samplers: slots });
        }
        Ok(*self.programs.slots.insert(slots))
    }

    /// One descriptor set reaches one page, so when the page changes both stages move to it.
    #[inline(never)]
    fn record_constants(&mut self) -> Result {
        let alignment = self.gpu.capabilities().constants_alignment;
        let Programs { stages, page, offsets, has_huge_constants, .. } = &mut self.programs;
        let blocks = stages.constants.each_ref().map(|block| bytemuck::cast_slice::<u32, u8>(block));
        while let Some(stage) = offsets.iter().position(Option::is_none) {
            let block = blocks[stage];
            if block.is_empty() {
                offsets[stage] = Some(0);
                continue;
            }
            // The alignment is a power of two, and a division would show here.
            let length = (block.len() as u32 + alignment - 1) & !(alignment - 1);
            let (location, room) = self.gpu.storage().scratch(PageKind::Constants, length)?;
            room[..block.len()].copy_from_slice(block);
            if is_change(page, location.buffer) {
                *offsets = [None; 2];
            }
            offsets[stage] = Some(location.offset);
        }
        if let Some(page) = *page {
            let offsets = offsets.map(|offset| offset.unwrap_or(0));
            self.recorder.set(Command::Constants { page, offsets, huge: *has_huge_constants });
        }
        Ok(())
    }
}
