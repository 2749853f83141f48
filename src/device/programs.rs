//! The shaders in force, and their constants.
//!
//! Each shader has a packed block of the constants that it reads, which is uploaded only when it differs from the last.

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashSet;

use super::Device;
use crate::fault::{Result, refuse};
use crate::recorder::{BufferId, Command, LayoutId, Program, ShaderId, is_change};
use crate::shader::{Shader, has_huge_constants};
use crate::vulkan::PageKind;
use crate::xna::{PIXEL_SAMPLERS, Stage};

/// Shaders of disposed effects that keep their pipelines, for games that load the same effect again and again.
const SPARE_SHADERS: usize = 1024;

/// One for each distinct bytecode, so that equal effects share pipelines.
pub struct DeviceShader {
    id: ShaderId,
    shader: Arc<Shader>,
    /// A bit for each sampler slot that it reads.
    slots: u32,
    is_warm: AtomicBool,
}

struct ByBytecode(Arc<DeviceShader>);

impl Borrow<[u32]> for ByBytecode {
    fn borrow(&self) -> &[u32] {
        self.0.shader.tokens()
    }
}

impl Hash for ByBytecode {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.shader.tokens().hash(hasher);
    }
}

impl PartialEq for ByBytecode {
    fn eq(&self, other: &Self) -> bool {
        self.0.shader.tokens() == other.0.shader.tokens()
    }
}

impl Eq for ByBytecode {}

/// Each stage's shader and constants.
#[derive(Default)]
pub struct Stages {
    shaders: [Option<Arc<DeviceShader>>; 2],
    constants: [Vec<u32>; 2],
}

#[derive(Default)]
pub struct Programs {
    known: FxHashSet<ByBytecode>,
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
    pub fn forget_recorded(&mut self) {
        (self.slots, self.recorded, self.page, self.offsets) = Default::default();
    }

    #[inline]
    pub fn set_layout(&mut self, layout: LayoutId) {
        if is_change(&mut self.layout, layout) {
            self.slots = None;
        }
    }

    #[inline(always)]
    fn set_stage(&mut self, stage: usize, shader: Option<&Arc<DeviceShader>>, constants: &[u32]) {
        let Stages { shaders, constants: blocks } = &mut self.stages;
        if shaders[stage].as_ref().map(Arc::as_ptr) != shader.map(Arc::as_ptr) {
            (shaders[stage], self.slots) = (shader.cloned(), None);
        }
        if !is_same(&blocks[stage], constants) {
            blocks[stage].clear();
            blocks[stage].extend_from_slice(constants);
            self.offsets[stage] = None;
            if stage == Stage::Pixel as usize {
                self.has_huge_constants = has_huge_constants(constants);
            }
        }
    }
}

impl Device {
    pub fn register_shader(&mut self, shader: &Arc<Shader>) -> Arc<DeviceShader> {
        let (programs, storage) = (&mut self.programs, self.gpu.storage());
        if let Some(known) = programs.known.get(shader.tokens()) {
            return known.0.clone();
        }
        if programs.known.len() >= 2 * programs.last_live + SPARE_SHADERS {
            for unused in programs.known.extract_if(|known| Arc::strong_count(&known.0) == 1) {
                storage.free_shader(unused.0.id);
            }
            programs.last_live = programs.known.len();
        }
        let first_slot = if shader.stage() == Stage::Vertex { PIXEL_SAMPLERS } else { 0 };
        let slots = shader.samplers().iter().fold(0, |slots, sampler| slots | 1 << sampler.register << first_slot);
        let id = storage.add_shader(shader.clone());
        let registered = Arc::new(DeviceShader { id, shader: shader.clone(), slots, is_warm: false.into() });
        programs.known.insert(ByBytecode(registered.clone()));
        self.submit_if_full();
        registered
    }

    /// Starts compiling the shaders of a pass, unless another pass has had them.
    pub fn warm_up(&self, vertex: Option<&DeviceShader>, pixel: &DeviceShader) {
        let was_cold = |shader: &DeviceShader| !shader.is_warm.swap(true, Ordering::Relaxed);
        if vertex.is_some_and(was_cold) | was_cold(pixel) {
            self.gpu.warm_up(vertex.map(|vertex| &vertex.shader), &pixel.shader);
        }
    }

    #[inline(always)]
    pub fn set_shader(&mut self, stage: Stage, shader: &Arc<DeviceShader>, constants: &[u32]) {
        self.programs.set_stage(stage as usize, Some(shader), constants);
    }

    pub fn save_stages(&self, saved: &mut Stages) {
        saved.shaders.clone_from(&self.programs.stages.shaders);
        saved.constants.clone_from(&self.programs.stages.constants);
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
