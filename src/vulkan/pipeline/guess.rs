//! What to compile for a pass that has not been drawn with.
//!
//! With `pipeline-libraries` that is its two stages, as nearly every draw needs them. With only `shared-stages` it is a
//! whole pipeline for a likely vertex layout and target, whose stages the driver uses again. Any other driver would compile
//! the real pipeline from the start, so nothing is guessed there.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashSet;

use super::desc::{Desc, PipelineDesc, ProgramDesc};
use super::key::{PassFormats, PipelineKey};
use crate::shader::Shader;
use crate::vulkan::core::{Context, Features};
use crate::xna::{Semantic, StreamLayout, SurfaceFormat, Usage, VertexElement, VertexFormat, VertexLayout};

/// Each keeps some of the driver's memory.
const MAX_GUESSES: usize = if cfg!(target_pointer_width = "64") { 8192 } else { 1024 };
const MAX_SPRITE_SHADERS: usize = 4;
const MAX_SIGNATURES: usize = 32;

/// `vs_2_0`, `dcl_position v0`, `mov oPos, v0`: it stands in where a pass has no vertex shader.
static BARE_VERTEX: LazyLock<Option<Arc<Shader>>> = LazyLock::new(|| {
    let tokens: [u32; 8] =
        [0xFFFE_0200, 0x0200_001F, 0x8000_0000, 0x900F_0000, 0x0200_0001, 0xC00F_0000, 0x90E4_0000, 0x0000_FFFF];
    Shader::parse(tokens.map(u32::to_le_bytes).as_flattened()).ok().map(Arc::new)
});

#[derive(Default)]
pub struct Guesses {
    made: FxHashSet<Desc>,
    /// The first few that look like SpriteBatch's, which is what a pass without a vertex shader is drawn with.
    sprite_shaders: Vec<Arc<Shader>>,
    /// Of such passes, one pixel shader for each list of inputs.
    signatures: Vec<Arc<Shader>>,
}

fn likely_desc(context: &Context, vertex: &Arc<Shader>, pixel: &Arc<Shader>) -> PipelineDesc {
    let element = |&semantic: &Semantic| {
        let format = if semantic.usage == Usage::BlendIndices { VertexFormat::Byte4 } else { VertexFormat::Vector4 };
        VertexElement { stream: 0, offset: 0, format, semantic }
    };
    let stream = StreamLayout { stride: VertexFormat::Vector4.bytes(), frequency: 0 };
    let layout = VertexLayout { streams: vec![stream], elements: vertex.inputs().iter().map(element).collect() };
    let is_bound = |target: usize| target == 0 || pixel.color_outputs() >> target != 0;
    let colors = std::array::from_fn(|target| is_bound(target).then_some(SurfaceFormat::Color));
    let key = PipelineKey::<()> {
        formats: PassFormats { colors, samples: 1, ..Default::default() },
        ..PipelineKey::new(context)
    };
    key.with(ProgramDesc::new(vertex.clone(), pixel.clone(), &layout)).for_device(context)
}

fn reads_sprites(vertex: &Shader) -> bool {
    let usages = [Usage::Position, Usage::Color, Usage::TextureCoordinate];
    vertex.inputs().len() == 3 && usages.iter().all(|&usage| vertex.inputs().contains(&Semantic { usage, index: 0 }))
}

impl Guesses {
    /// Returns what has not been guessed before. `is_alone` says that the effect has no other shaders.
    pub fn for_pass(
        &mut self,
        context: &Context,
        vertex: Option<&Arc<Shader>>,
        pixel: &Arc<Shader>,
        is_alone: bool,
    ) -> Vec<Desc> {
        let Some(partner) = vertex.or(BARE_VERTEX.as_ref()) else { return Vec::new() };
        let (desc, mut guesses) = (likely_desc(context, partner, pixel), Vec::new());
        if let Some([vertex_stage, pixel_stage]) = desc.libraries(context) {
            guesses.push(pixel_stage);
            guesses.extend(vertex.map(|_| vertex_stage));
            for [vertex, pixel] in self.new_sprite_pairs(vertex, pixel, is_alone) {
                guesses.extend(likely_desc(context, &vertex, &pixel).libraries(context).map(|[stage, _]| stage));
            }
        } else if context.has(Features::SHARED_STAGES) && desc.program.is_short() {
            guesses.push(Desc::Whole(desc));
        }
        guesses.retain(|guess| self.made.len() < MAX_GUESSES && self.made.insert(guess.clone()));
        guesses
    }

    /// SpriteBatch's effect may be loaded before the passes that borrow its vertex shader, or after them.
    fn new_sprite_pairs(
        &mut self,
        vertex: Option<&Arc<Shader>>,
        pixel: &Arc<Shader>,
        is_alone: bool,
    ) -> Vec<[Arc<Shader>; 2]> {
        let Self { sprite_shaders, signatures, .. } = self;
        match vertex {
            Some(vertex) if is_alone && reads_sprites(vertex) && sprite_shaders.len() < MAX_SPRITE_SHADERS => {
                sprite_shaders.push(vertex.clone());
                signatures.iter().map(|pixel| [vertex.clone(), pixel.clone()]).collect()
            }
            None if signatures.len() < MAX_SIGNATURES && signatures.iter().all(|it| it.inputs() != pixel.inputs()) => {
                signatures.push(pixel.clone());
                sprite_shaders.iter().map(|vertex| [vertex.clone(), pixel.clone()]).collect()
            }
            Some(_) | None => Vec::new(),
        }
    }

    pub fn forget(&mut self, is_gone: impl Fn(&Shader) -> bool) {
        self.made.retain(|guess| !guess.shaders().any(&is_gone));
        self.sprite_shaders.retain(|shader| !is_gone(shader));
    }
}
