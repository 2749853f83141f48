//! The workloads as traces. They are the same on every run, and every library plays the same file.

pub mod definition;
mod recorder;

use std::path::Path;

use FNA3D::trace::{Call, IndexBuffer, Texture, VertexBuffer};
use FNA3D::xna::{Blend, CompareFunction, CullMode, SetDataOptions, TextureFilter, Usage, VertexFormat};
use anyhow::Result;
use bytemuck::cast_slice;
use fastrand::Rng;

use definition::*;
use recorder::{Declaration, Effect, Recorder};

const POSITION: (i32, VertexFormat, Usage) = (0, VertexFormat::Vector3, Usage::Position);
const SPRITE_VERTEX: Declaration = (
    [POSITION, (12, VertexFormat::Color, Usage::Color), (16, VertexFormat::Vector2, Usage::TextureCoordinate)],
    size_of::<SpriteVertex>(),
);
const CUBE_VERTEX: Declaration = (
    [POSITION, (12, VertexFormat::Vector3, Usage::Normal), (24, VertexFormat::Vector2, Usage::TextureCoordinate)],
    size_of::<CubeVertex>(),
);
const SPRITE_BYTES: usize = 4 * size_of::<SpriteVertex>();

const ALPHA_BLEND: [usize; 3] = [Blend::One as usize, Blend::InverseSourceAlpha as usize, 0];
const ADDITIVE: [usize; 3] = [Blend::One as usize, Blend::One as usize, 0];
const OPAQUE: [usize; 3] = [Blend::One as usize, Blend::Zero as usize, 0];

pub fn write_trace(workload: &Workload, frames: usize, path: &Path) -> Result<()> {
    let game = &mut Game::new(path, frames)?;
    let Workload { draws, shapes, .. } = *workload;
    let sheets = game.sheets.clone();
    match workload.pattern {
        Pattern::TextureSwitches => game.play(|game, _| {
            let textures: Vec<Texture> = (0..draws).map(|draw| sheets[draw % SHEETS]).collect();
            textures.chunks(draws / 2).try_for_each(|half| game.batch(half, shapes, false))
        }),
        Pattern::SmallBatches => game.play_draws(draws, |game, _, draw| {
            game.recorder.blend([ALPHA_BLEND, ADDITIVE][draw % 2])?;
            game.recorder.rasterizer(CullMode::None, true)?;
            game.recorder.scissor(batch_scissor(draw))?;
            game.batch(&[sheets[draw % SHEETS]], shapes, true)
        }),
        Pattern::SpriteFlood => game.play_draws(draws, |game, _, _| game.batch(&sheets[..1], shapes, false)),
        Pattern::LitModels => lit_models(game, draws),
        Pattern::UserPrimitives => user_primitives(game, draws),
        Pattern::TargetSwitches => target_switches(game, draws, shapes),
        Pattern::GlyphUploads => {
            let atlas = game.recorder.texture(ATLAS_SIDE, Some(&vec![0; ATLAS_SIDE.pow(2) as usize * 4]))?;
            game.play_draws(draws, |game, frame, draw| {
                game.recorder.upload(atlas, glyph_corner(frame, draw), GLYPH_SIDE, &glyph(&mut game.random))?;
                game.batch(&[atlas], shapes, false)
            })
        }
        Pattern::NewStates => game.play_draws(draws, |game, frame, draw| {
            game.recorder.states(&new_states(frame * draws + draw))?;
            game.batch(&sheets[..1], shapes, false)
        }),
    }
}

fn lit_models(game: &mut Game, draws: usize) -> Result<()> {
    let (corners, faces) = cube();
    let mut cubes = Vec::new();
    for _ in 0..CUBES {
        let vertices = game.recorder.vertex_buffer(size_of_val(&corners), false)?;
        game.recorder.write(vertices, 0, cast_slice(&corners), SetDataOptions::None)?;
        cubes.push((vertices, game.recorder.index_buffer(faces.as_flattened())?));
    }
    let mut effect = game.recorder.effect(LIT_EFFECT)?;
    effect.set("World", IDENTITY.as_flattened())?;
    effect.set("LightDirection", &TO_LIGHT.map(|component| -component)[..3])?;
    effect.set("LightColor", &LIGHT_COLOR[..3])?;
    effect.set("AmbientColor", &AMBIENT_COLOR[..3])?;
    game.recorder.states(&usual_states(OPAQUE, true))?;
    game.play_draws(draws, |Game { recorder, random, sheets, .. }, _, draw| {
        let ((placement, tint), (vertices, indices)) = (model(random), cubes[draw % CUBES]);
        effect.set("ViewProjection", placement.as_flattened())?;
        effect.set("DiffuseColor", &tint)?;
        recorder.apply(&effect)?;
        recorder.rasterizer(CullMode::CounterClockwise, false)?;
        recorder.sample(sheets[draw % CUBES], TextureFilter::Linear)?;
        recorder.bind(vertices, CUBE_VERTEX, 0)?;
        recorder.draw(indices, 0, corners.len(), 2 * faces.len())
    })
}

fn user_primitives(game: &mut Game, draws: usize) -> Result<()> {
    let buffer = game.recorder.vertex_buffer(64 << 10, true)?;
    game.recorder.apply(&game.effect)?;
    game.recorder.sample(game.sheets[0], TextureFilter::Point)?;
    game.play_draws(draws, |Game { recorder, .. }, _, draw| {
        recorder.rasterizer(CullMode::None, false)?;
        recorder.write(buffer, 0, cast_slice(&grid_quad(draw)), SetDataOptions::Discard)?;
        recorder.bind(buffer, SPRITE_VERTEX, 0)?;
        recorder.call(Call::DrawPrimitives { primitive_type: 0, vertex_start: 0, primitive_count: 2 })
    })
}

fn target_switches(game: &mut Game, draws: usize, shapes: usize) -> Result<()> {
    let targets = (0..TARGETS).map(|_| game.recorder.texture(TARGET_SIDE, None)).collect::<Result<Vec<_>>>()?;
    game.play(|game, _| {
        let mut source = game.sheets[0];
        for &target in targets.iter().cycle().take(draws - 1) {
            game.recorder.set_target(Some((target, TARGET_SIDE)))?;
            game.batch(&[source], shapes, false)?;
            source = target;
        }
        game.recorder.set_target(None)?;
        game.batch(&[source], shapes, false)
    })
}

fn usual_states(blend: [usize; 3], has_depth: bool) -> States {
    States { blend, depth_test: has_depth, depth_write: has_depth, depth_function: CompareFunction::LessEqual as usize }
}

/// What every workload has: some textures, a `SpriteBatch` and a loop of frames.
struct Game {
    recorder: Recorder,
    frames: usize,
    random: Rng,
    sheets: Vec<Texture>,
    effect: Effect,
    ring: VertexBuffer,
    sprites_in_ring: usize,
    indices: IndexBuffer,
}

impl Game {
    fn new(path: &Path, frames: usize) -> Result<Self> {
        let (mut recorder, mut random) = (Recorder::new(path)?, Rng::with_seed(1));
        let sheet = |_| recorder.texture(GLYPH_SIDE, Some(&glyph(&mut random)));
        let sheets = (0..SHEETS).map(sheet).collect::<Result<_>>()?;
        let mut effect = recorder.effect(SPRITE_EFFECT)?;
        effect.set("MatrixTransform", IDENTITY.as_flattened())?;
        let ring = recorder.vertex_buffer(BATCH_SPRITES * SPRITE_BYTES, true)?;
        let indices = recorder.index_buffer(&sprite_indices())?;
        recorder.states(&usual_states(ALPHA_BLEND, false))?;
        Ok(Self { recorder, frames, random, sheets, effect, ring, sprites_in_ring: 0, indices })
    }

    /// `draw_frame` is given the number of the frame.
    fn play(&mut self, mut draw_frame: impl FnMut(&mut Self, usize) -> Result<()>) -> Result<()> {
        for frame in 0..self.frames {
            self.recorder.clear()?;
            draw_frame(self, frame)?;
            self.recorder.call(Call::SwapBuffers { source: None, destination: None })?;
        }
        Ok(())
    }

    /// `step` is given the numbers of the frame and of the draw.
    fn play_draws(&mut self, draws: usize, mut step: impl FnMut(&mut Self, usize, usize) -> Result<()>) -> Result<()> {
        self.play(|game, frame| (0..draws).try_for_each(|draw| step(game, frame, draw)))
    }

    /// One `Begin` and `End`, with `count` sprites of each texture. They are appended to the ring with `NoOverwrite`, or
    /// restart it with `Discard`.
    fn batch(&mut self, textures: &[Texture], count: usize, has_scissor: bool) -> Result<()> {
        let vertices = sprites(&mut self.random, textures.len() * count);
        let mut options = SetDataOptions::NoOverwrite;
        if self.sprites_in_ring + vertices.len() > BATCH_SPRITES {
            (self.sprites_in_ring, options) = (0, SetDataOptions::Discard);
        }
        self.recorder.apply(&self.effect)?;
        self.recorder.write(self.ring, self.sprites_in_ring * SPRITE_BYTES, cast_slice(&vertices), options)?;
        for &texture in textures {
            let base_vertex = 4 * self.sprites_in_ring;
            self.recorder.rasterizer(CullMode::None, has_scissor)?;
            self.recorder.sample(texture, TextureFilter::Linear)?;
            self.recorder.bind(self.ring, SPRITE_VERTEX, base_vertex)?;
            self.recorder.draw(self.indices, base_vertex, 4 * count, 2 * count)?;
            self.sprites_in_ring += count;
        }
        Ok(())
    }
}
