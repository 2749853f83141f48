//! The eight workloads: the bytes that each frame copies, and the commands that it records.

use crate::commands::{Commands, Use, command};
use crate::scene::{IDENTITY, Scene, glyph};
use ash::vk::{self, BlendFactor as Factor, BlendOp, CompareOp as Compare};
use bytemuck::cast_slice;
use fastrand::Rng;

pub struct Workload {
    pub name: &'static str,
    /// The warm-up frames included.
    pub frames: usize,
    /// How many pixels the first frame should colour, estimated from the number and the area of its shapes.
    pub painted: usize,
    pub bytes: fn(&mut Rng, &Scene) -> Vec<u8>,
    pub record: fn(&Frame),
}

#[rustfmt::skip]
pub const WORKLOADS: [Workload; 8] = [
    Workload { name: "texture-switches", frames: 60, painted: 55_400, bytes: sprites::<4000>, record: texture_switches },
    Workload { name: "small-batches", frames: 60, painted: 55_500, bytes: sprites::<4500>, record: small_batches },
    Workload { name: "sprite-flood", frames: 30, painted: 174_000, bytes: sprites::<20480>, record: sprite_flood },
    Workload { name: "lit-models", frames: 40, painted: 19_800, bytes: model_constants, record: lit_models },
    Workload { name: "user-primitives", frames: 60, painted: 30_700, bytes: grid, record: user_primitives },
    Workload { name: "target-switches", frames: 60, painted: 63, bytes: sprites::<404>, record: target_switches },
    Workload { name: "glyph-uploads", frames: 60, painted: 160, bytes: sprites_and_glyphs, record: glyph_uploads },
    Workload { name: "new-states", frames: 60, painted: 253, bytes: sprites::<32>, record: new_states },
];

pub const SPRITE_BYTES: usize = 96;

pub struct Frame<'a> {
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

    pub fn sprites(&self, first: usize, count: u32) {
        command!(self.commands, cmd_draw_indexed(6 * count, 1, 0, 4 * first as i32, 0));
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
        for sprite in 0..4000 {
            frame.bind(1, frame.scene.sheets[sprite % 64].set, &[]);
            frame.sprites(sprite, 1);
        }
    });
}

fn small_batches(frame @ Frame { scene, commands, .. }: &Frame) {
    frame.single_pass(scene.sprites, || {
        for batch in 0..1500 {
            commands.blend(Factor::ONE, [Factor::ONE_MINUS_SRC_ALPHA, Factor::ONE][batch % 2], BlendOp::ADD);
            command!(commands, cmd_set_scissor(0, &[area(batch % 50, 0, 580, 360)]));
            frame.bind(1, scene.sheets[batch % 64].set, &[]);
            frame.sprites(3 * batch, 3);
        }
    });
}

fn sprite_flood(frame: &Frame) {
    frame.single_pass(frame.scene.sprites, || (0..10).for_each(|batch| frame.sprites(2048 * batch, 2048)));
}

fn lit_models(frame @ Frame { scene, commands, base, .. }: &Frame) {
    let [vertex_stride, pixel_stride] = scene.constant_strides;
    frame.single_pass(scene.lit, || {
        command!(commands, blending.cmd_set_color_blend_enable(0, &[vk::FALSE]));
        command!(commands, cmd_set_cull_mode(vk::CullModeFlags::BACK));
        commands.depth(true, true, Compare::LESS_OR_EQUAL);
        for model in 0..2000 {
            let ([vertices, indices], at) = (scene.cubes[model % 16], base + model * (vertex_stride + pixel_stride));
            let sets = [scene.stream_constants, scene.sheets[model % 16].set];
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
        for quad in 0..2000 {
            command!(frame.commands, cmd_draw(6, 1, 6 * quad, 0));
        }
    });
}

/// Each of 100 passes samples the target of the one before, and the backbuffer shows the last.
fn target_switches(frame @ Frame { scene, commands, .. }: &Frame) {
    frame.start(scene.target_sprites);
    commands.cover(scene.targets[0].1.extent);
    let mut source = &scene.sheets[0];
    for (step, (target, pass)) in scene.targets.iter().cycle().take(100).enumerate() {
        let reuse = (&target.image, Use::SPENT, Use::COLOR);
        match step {
            0 => commands.barrier([reuse]),
            _ => commands.barrier([reuse, (&source.image, Use::COLOR, Use::SAMPLED)]),
        }
        frame.bind(1, source.set, &[]);
        commands.pass(pass, || frame.sprites(4 * step, 4));
        source = target;
    }
    commands.barrier([(&source.image, Use::COLOR, Use::SAMPLED)]);
    frame.single_pass(scene.sprites, || {
        frame.bind(1, source.set, &[]);
        frame.sprites(400, 4);
    });
}

/// Each upload changes a texture that the draw before it sampled, so it splits the pass.
fn glyph_uploads(frame @ Frame { scene, commands, number, base }: &Frame) {
    let Scene { atlas, color, depth, .. } = scene;
    frame.start(scene.sprites);
    frame.bind(1, atlas.set, &[]);
    for glyph in 0..100 {
        let cell = area(16 * (glyph % 64), 16 * ((2 * number + glyph / 64) % 64), 16, 16);
        commands.barrier([(&atlas.image, Use::SAMPLED, Use::COPY_TO)]);
        commands.upload(scene.stream.buffer, base + 800 * SPRITE_BYTES + 1024 * glyph, &atlas.image, cell);
        let uploaded = (&atlas.image, Use::COPY_TO, Use::SAMPLED);
        commands.barrier([uploaded, (color, Use::COLOR, Use::COLOR), (depth, Use::DEPTH, Use::DEPTH)]);
        commands.pass(if glyph == 0 { &scene.clearing } else { &scene.resuming }, || frame.sprites(8 * glyph, 8));
    }
}

fn new_states(frame @ Frame { commands, number, .. }: &Frame) {
    // The Vulkan values of XNA's blend factors and comparisons, in XNA's order.
    let factor = |index: usize| Factor::from_raw([1, 0, 2, 3, 6, 7, 4, 5, 8, 9][index % 10]);
    let compare = |index: usize| Compare::from_raw([7, 0, 1, 3, 2, 6, 4, 5][index % 8]);
    frame.single_pass(frame.scene.sprites, || {
        for batch in 0..8 {
            let state = 8 * number + batch;
            commands.blend(factor(state), factor(state / 10), BlendOp::from_raw((state / 100 % 3) as i32));
            commands.depth(state & 1 != 0, state & 2 != 0, compare(state / 4));
            frame.sprites(4 * batch, 4);
        }
    });
}

pub fn area(x: usize, y: usize, width: u32, height: u32) -> vk::Rect2D {
    vk::Rect2D { offset: vk::Offset2D { x: x as i32, y: y as i32 }, extent: vk::Extent2D { width, height } }
}

/// The vertices of a rectangle in clip space: top left, top right, bottom left, bottom right.
fn corners([x, y, z]: [f32; 3], [width, height]: [f32; 2], tint: u32) -> [[u32; 6]; 4] {
    [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)].map(|(u, v)| {
        let [x, y, z, u, v] = [x + u * width, y - v * height, z, u, v].map(f32::to_bits);
        [x, y, z, tint, u, v]
    })
}

/// Sprites of about 4 by 4 pixels.
fn sprites<const COUNT: usize>(random: &mut Rng, _: &Scene) -> Vec<u8> {
    let sprite = |_| {
        let position = [random.f32() * 1.98 - 1.0, 1.0 - random.f32() * 1.98, 0.0];
        corners(position, [0.0125, 0.022], random.u32(..) | 0xff00_0000)
    };
    cast_slice(&(0..COUNT).map(sprite).collect::<Vec<_>>()).to_vec()
}

fn sprites_and_glyphs(random: &mut Rng, scene: &Scene) -> Vec<u8> {
    let mut bytes = sprites::<800>(random, scene);
    bytes.extend((0..100).flat_map(|_| glyph(random)));
    bytes
}

/// 50 by 40 quads without indices.
fn grid(_: &mut Rng, _: &Scene) -> Vec<u8> {
    let quad = |index: u16| {
        let position = [f32::from(index % 50) / 25.0 - 1.0, 1.0 - f32::from(index / 50) / 20.0, 0.5];
        let [a, b, c, d] = corners(position, [0.012, 0.02], u32::MAX);
        [a, b, c, b, d, c]
    };
    cast_slice(&(0..2000).map(quad).collect::<Vec<_>>()).to_vec()
}

/// For each model, the registers of `lit.fxa`: two matrices, then the light, the ambient, the tint and the light's way.
fn model_constants(random: &mut Rng, scene: &Scene) -> Vec<u8> {
    let mut bytes = Vec::new();
    for _ in 0..2000 {
        let [x, y] = [random.f32(), random.f32()].map(|unit| 2.0 * unit - 1.0);
        let placement = [[0.005, 0.0, 0.0, x], [0.0, 0.009, 0.0, y], [0.0, 0.0, 0.01, 0.5], IDENTITY[3]];
        let lighting = [[0.8; 4], [0.2; 4], [random.f32(), 1.0, 1.0, 1.0], [0.0, 0.0, -1.0, 0.0]];
        for (block, stride) in [&[IDENTITY, placement][..], &[lighting]].into_iter().zip(scene.constant_strides) {
            let end = bytes.len() + stride;
            bytes.extend_from_slice(cast_slice(block));
            bytes.resize(end, 0);
        }
    }
    bytes
}
