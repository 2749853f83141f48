//! The workloads in bare Vulkan: the bytes that each frame copies, and the commands that it records.

use crate::commands::{Commands, Use, command};
use crate::definition::{self, *};
use crate::scene::Scene;
use ash::vk::{self, BlendFactor as Factor, BlendOp, CompareOp as Compare};
use bytemuck::cast_slice;
use fastrand::Rng;

const SPRITE_BYTES: usize = 4 * size_of::<SpriteVertex>();

/// How many pixels the first frame should colour, estimated from the number and the area of its shapes.
pub fn painted(workload: &Workload) -> usize {
    match workload.pattern {
        Pattern::TextureSwitches | Pattern::SmallBatches => 55_400,
        Pattern::SpriteFlood => 174_000,
        Pattern::LitModels => 19_800,
        Pattern::UserPrimitives => 30_700,
        Pattern::TargetSwitches => 63,
        Pattern::GlyphUploads => 160,
        Pattern::NewStates => 253,
    }
}

pub fn bytes(&Workload { pattern, draws, shapes, .. }: &Workload, random: &mut Rng, scene: &Scene) -> Vec<u8> {
    let mut sprites = || cast_slice(&sprites(random, draws * shapes)).to_vec();
    match pattern {
        Pattern::LitModels => model_constants(draws, random, scene),
        Pattern::UserPrimitives => cast_slice(&(0..draws).map(grid_quad).collect::<Vec<_>>()).to_vec(),
        Pattern::GlyphUploads => [sprites(), (0..draws).flat_map(|_| glyph(random)).collect()].concat(),
        Pattern::TextureSwitches
        | Pattern::SmallBatches
        | Pattern::SpriteFlood
        | Pattern::TargetSwitches
        | Pattern::NewStates => sprites(),
    }
}

pub fn record(frame: &Frame) {
    match frame.workload.pattern {
        Pattern::TextureSwitches => texture_switches(frame),
        Pattern::SmallBatches => small_batches(frame),
        Pattern::SpriteFlood => sprite_flood(frame),
        Pattern::LitModels => lit_models(frame),
        Pattern::UserPrimitives => user_primitives(frame),
        Pattern::TargetSwitches => target_switches(frame),
        Pattern::GlyphUploads => glyph_uploads(frame),
        Pattern::NewStates => new_states(frame),
    }
}

pub struct Frame<'a> {
    pub workload: &'a Workload,
    pub scene: &'a Scene,
    pub commands: &'a Commands<'a>,
    pub number: usize,
    /// Where this frame's bytes start in the stream.
    pub base: usize,
}

impl Frame<'_> {
    /// Binds SpriteBatch's state, with the stream as the vertex buffer.
    pub fn start(&self, pipeline: vk::Pipeline) {
        let Self { scene, commands, .. } = self;
        command!(commands, cmd_bind_pipeline(vk::PipelineBindPoint::GRAPHICS, pipeline));
        command!(commands, cmd_bind_vertex_buffers(0, &[scene.stream.buffer], &[self.base as u64]));
        command!(commands, cmd_bind_index_buffer(scene.quad_indices, 0, vk::IndexType::UINT16));
        command!(commands, cmd_set_cull_mode(vk::CullModeFlags::NONE));
        command!(commands, blending.cmd_set_color_blend_enable(0, &[vk::TRUE]));
        commands.blend(Factor::ONE, Factor::ONE_MINUS_SRC_ALPHA, BlendOp::ADD);
        commands.depth(false, false, Compare::LESS_OR_EQUAL);
        commands.cover(scene.color.extent);
        self.bind(0, scene.identity_constants, &[0, 0]);
    }

    pub fn bind(&self, number: u32, set: vk::DescriptorSet, offsets: &[u32]) {
        let (point, layout) = (vk::PipelineBindPoint::GRAPHICS, self.scene.layout.handle);
        command!(self.commands, cmd_bind_descriptor_sets(point, layout, number, &[set], offsets));
    }

    pub fn draws(&self) -> std::ops::Range<usize> {
        0..self.workload.draws
    }

    pub fn sprites(&self, draw: usize) {
        let count = self.workload.shapes;
        command!(self.commands, cmd_draw_indexed(6 * count as u32, 1, 0, (4 * count * draw) as i32, 0));
    }

    /// A frame of one pass, which starts with the first sheet bound.
    pub fn single_pass(&self, pipeline: vk::Pipeline, draw: impl FnOnce()) {
        let Self { scene, commands, .. } = self;
        self.start(pipeline);
        self.bind(1, scene.sheets[0].set, &[]);
        commands.barrier([(&scene.color, Use::COLOR, Use::COLOR), (&scene.depth, Use::DEPTH, Use::DEPTH)]);
        commands.pass(&scene.clearing, draw);
    }
}

fn texture_switches(frame: &Frame) {
    frame.single_pass(frame.scene.sprites, || {
        for sprite in frame.draws() {
            frame.bind(1, frame.scene.sheets[sprite % SHEETS].set, &[]);
            frame.sprites(sprite);
        }
    });
}

fn small_batches(frame @ Frame { scene, commands, .. }: &Frame) {
    frame.single_pass(scene.sprites, || {
        for batch in frame.draws() {
            commands.blend(Factor::ONE, [Factor::ONE_MINUS_SRC_ALPHA, Factor::ONE][batch % 2], BlendOp::ADD);
            command!(commands, cmd_set_scissor(0, &[area(batch_scissor(batch))]));
            frame.bind(1, scene.sheets[batch % SHEETS].set, &[]);
            frame.sprites(batch);
        }
    });
}

fn sprite_flood(frame: &Frame) {
    frame.single_pass(frame.scene.sprites, || frame.draws().for_each(|batch| frame.sprites(batch)));
}

fn lit_models(frame @ Frame { scene, commands, base, .. }: &Frame) {
    let [vertex_stride, pixel_stride] = scene.constant_strides;
    frame.single_pass(scene.lit, || {
        command!(commands, blending.cmd_set_color_blend_enable(0, &[vk::FALSE]));
        command!(commands, cmd_set_cull_mode(vk::CullModeFlags::BACK));
        commands.depth(true, true, Compare::LESS_OR_EQUAL);
        for model in frame.draws() {
            let ([vertices, indices], at) = (scene.cubes[model % CUBES], base + model * (vertex_stride + pixel_stride));
            let sets = [scene.stream_constants, scene.sheets[model % CUBES].set];
            let (point, offsets) = (vk::PipelineBindPoint::GRAPHICS, [at as u32, (at + vertex_stride) as u32]);
            command!(commands, cmd_bind_descriptor_sets(point, scene.layout.handle, 0, &sets, &offsets));
            command!(commands, cmd_bind_vertex_buffers(0, &[vertices], &[0]));
            command!(commands, cmd_bind_index_buffer(indices, 0, vk::IndexType::UINT16));
            command!(commands, cmd_draw_indexed(36, 1, 0, 0, 0));
        }
    });
}

fn user_primitives(frame: &Frame) {
    frame.single_pass(frame.scene.sprites, || {
        frame.bind(1, frame.scene.unfiltered_sheet, &[]);
        for quad in frame.draws() {
            command!(frame.commands, cmd_draw(6, 1, 6 * quad as u32, 0));
        }
    });
}

/// Each pass samples the target of the one before, and the backbuffer shows the last.
fn target_switches(frame @ Frame { scene, commands, .. }: &Frame) {
    frame.start(scene.target_sprites);
    commands.cover(scene.targets[0].1.extent);
    let (mut source, last) = (&scene.sheets[0], frame.workload.draws - 1);
    for (step, (target, pass)) in scene.targets.iter().cycle().take(last).enumerate() {
        let reuse = (&target.image, Use::SPENT, Use::COLOR);
        match step {
            0 => commands.barrier([reuse]),
            _ => commands.barrier([reuse, (&source.image, Use::COLOR, Use::SAMPLED)]),
        }
        frame.bind(1, source.set, &[]);
        commands.pass(pass, || frame.sprites(step));
        source = target;
    }
    commands.barrier([(&source.image, Use::COLOR, Use::SAMPLED)]);
    frame.single_pass(scene.sprites, || {
        frame.bind(1, source.set, &[]);
        frame.sprites(last);
    });
}

/// Each upload changes a texture that the draw before it sampled, so it splits the pass.
fn glyph_uploads(frame @ Frame { workload, scene, commands, number, base }: &Frame) {
    let texels = base + workload.draws * workload.shapes * SPRITE_BYTES;
    let Scene { atlas, color, depth, .. } = scene;
    frame.start(scene.sprites);
    frame.bind(1, atlas.set, &[]);
    for glyph in frame.draws() {
        let cell = area([glyph_corner(*number, glyph), [GLYPH_SIDE; 2]]);
        commands.barrier([(&atlas.image, Use::SAMPLED, Use::COPY_TO)]);
        commands.upload(scene.stream.buffer, texels + glyph * size_of::<Glyph>(), &atlas.image, cell);
        let uploaded = (&atlas.image, Use::COPY_TO, Use::SAMPLED);
        commands.barrier([uploaded, (color, Use::COLOR, Use::COLOR), (depth, Use::DEPTH, Use::DEPTH)]);
        commands.pass(if glyph == 0 { &scene.clearing } else { &scene.resuming }, || frame.sprites(glyph));
    }
}

fn new_states(frame @ Frame { commands, number, .. }: &Frame) {
    // The Vulkan values of XNA's blend factors and comparisons, in XNA's order.
    let factor = |index: usize| Factor::from_raw([1, 0, 2, 3, 6, 7, 4, 5, 8, 9][index]);
    let compare = |index: usize| Compare::from_raw([7, 0, 1, 3, 2, 6, 4, 5][index]);
    frame.single_pass(frame.scene.sprites, || {
        for batch in frame.draws() {
            let states = definition::new_states(number * frame.workload.draws + batch);
            let [source, destination, function] = states.blend;
            commands.blend(factor(source), factor(destination), BlendOp::from_raw(function as i32));
            commands.depth(states.depth_test, states.depth_write, compare(states.depth_function));
            frame.sprites(batch);
        }
    });
}

fn area([[x, y], [width, height]]: [[u32; 2]; 2]) -> vk::Rect2D {
    vk::Rect2D { offset: vk::Offset2D { x: x as i32, y: y as i32 }, extent: vk::Extent2D { width, height } }
}

/// For each model, the registers of `lit.fxa`: two matrices, then the light, the ambient, the tint and the light's way.
fn model_constants(count: usize, random: &mut Rng, scene: &Scene) -> Vec<u8> {
    let mut bytes = Vec::new();
    for _ in 0..count {
        let (placement, tint) = model(random);
        let lighting = [LIGHT_COLOR, AMBIENT_COLOR, tint, TO_LIGHT];
        for (block, stride) in [&[IDENTITY, placement][..], &[lighting]].into_iter().zip(scene.constant_strides) {
            let end = bytes.len() + stride;
            bytes.extend_from_slice(cast_slice(block));
            bytes.resize(end, 0);
        }
    }
    bytes
}
