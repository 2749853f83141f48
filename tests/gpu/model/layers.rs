//! Random stacks of large sprites, which invite the library to cut and unblend them, or just miss a condition for it.

use fastrand::Rng;

use super::on_and_off::*;
use crate::harness::*;

const SIZE: [i32; 2] = [256, 192];
const AREA: Rect = rect(0, 0, SIZE[0], SIZE[1]);
const FRAMES: u64 = 160;
const FOR_SPRITES: &str = "skip-blending,cull-overdraw";
const KILLS: &str = "ps_3_0\n dcl_color v0\n dcl_texcoord v1\n dcl_2d s0\n def c0, -0.3, 0, 0, 0
    add r1, v1.x, c0.x\n texkill r1\n texld r0, v1, s0\n mul oC0, r0, v0";
const FADES: &str = "ps_3_0\n dcl_color v0\n dcl_texcoord v1\n dcl_2d s0\n texld r0, v1, s0\n mul oC0, r0, v1.x";

/// Noise in bands that are opaque, empty or translucent, with a margin and with single texels that spoil them.
fn texels(random: &mut Rng) -> Vec<u8> {
    let edges = [(); 2].map(|()| pick(random, &[0, 0, 4, 63, 64, 65, 127, 188, SIZE[1]]));
    let alphas = [pick(random, &[0, 0, 255]), pick(random, &[0, 128, 254, 255]), pick(random, &[0, 255, 255, 255])];
    let margin = mostly(random, 0, &[31, 32, 33, 200]);
    let mut texels = Vec::from_iter(pixels_of(AREA).map(|(x, y)| {
        let alpha = if x < margin { 0 } else { alphas[edges.iter().filter(|&&edge| y >= edge).count()] };
        [random.u8(..=alpha), random.u8(..=alpha), random.u8(..=alpha), alpha]
    }));
    for _ in 0..mostly(random, 0, &[1, 3]) {
        let at = random.usize(..texels.len());
        texels[at] = pick(random, &[[90, 0, 0, 0], [0, 0, 0, 1], [9, 9, 9, 254], [0; 4]]);
    }
    texels.into_flattened()
}

fn random_sprite(random: &mut Rng) -> Sprite {
    let nudges = [-40.0, -1.0, -0.51, -0.01, 0.01, 0.3, 0.49, 0.5, 0.51, 1.0, 17.25];
    let mut edges = [0, 0, SIZE[0], SIZE[1]].map(|edge| edge as f32 + mostly(random, 0.0, &nudges));
    let mut source = [0.0, 0.0, 1.0, 1.0].map(|edge| edge + mostly(random, 0.0, &[-0.3, -0.002, 0.002, 0.25]));
    match random.u8(..24) {
        0 => source.swap(1, 3),
        1 => edges.swap(0, 2),
        2 => edges = [-200.0, -150.0, 500.0, 400.0],
        3 => edges = [20.0, 30.0, 60.0, 50.0],
        _ => {}
    }
    let color = mostly(random, [255; 4], &[[255, 255, 255, 254], [90, 200, 30, 255], [0; 4], [128; 4]]);
    let depth = mostly(random, 0.0, &[-0.001, 0.5, 1.0, 1.001]);
    let mut sprite = sprite_of(edges, source);
    sprite.iter_mut().for_each(|vertex| (vertex.color, vertex.position[2]) = (color, depth));
    let corner = &mut sprite[random.usize(..4)];
    match random.u8(..40) {
        0 => corner.position[1] += 9.0,
        1 => corner.coordinate[1] += 0.4,
        2 => corner.color[3] = 100,
        _ => {}
    }
    sprite
}

fn set_states(gpu: &Gpu, random: &mut Rng) {
    let blends = [
        OPAQUE,
        OPAQUE,
        ADDITIVE,
        blending(Blend::SourceAlpha, Blend::InverseSourceAlpha),
        blending(Blend::DestinationColor, Blend::Zero),
        blending(Blend::One, Blend::InverseSourceColor),
        FNA3D_BlendState { color_blend_function: BlendFunction::ReverseSubtract as i32, ..PREMULTIPLIED },
        FNA3D_BlendState { alpha_blend_function: BlendFunction::Min as i32, ..PREMULTIPLIED },
        FNA3D_BlendState { alpha_destination_blend: Blend::One as i32, ..PREMULTIPLIED },
        FNA3D_BlendState { color_write_enable: 7, ..PREMULTIPLIED },
        FNA3D_BlendState { multi_sample_mask: 5, ..OPAQUE },
    ];
    gpu.set_blend(if random.u8(..3) > 0 { PREMULTIPLIED } else { pick(random, &blends) });
    let stencil = stencil_test(CompareFunction::GreaterEqual, StencilOperation::Increment, 1);
    gpu.set_depth_stencil(mostly(random, NO_DEPTH, &[NO_DEPTH, DEPTH, stencil]));
    let culling = FNA3D_RasterizerState { cull_mode: CullMode::CounterClockwise as i32, ..SOLID };
    let wireframe = FNA3D_RasterizerState { fill_mode: FillMode::Wireframe as i32, ..SOLID };
    gpu.set_rasterizer(mostly(random, culling, &[SOLID, SCISSORED, SCISSORED, wireframe]));
    let parts = [rect(0, 1, 256, 191), rect(0, 0, 255, 192), rect(10, 20, 230, 170)];
    gpu.set_scissor(pick(random, &parts));
    gpu.set_viewport(mostly(random, AREA, &parts));
}

/// Gives each frame's picture, and the count of its query.
fn play(gpu: &Gpu, samples: i32) -> Vec<(Vec<u8>, i32)> {
    let batch = SpriteBatch::new(gpu);
    let other_batches = [KILLS, FADES].map(|shader| SpriteBatch::with_shader(gpu, shader));
    let textures = [(); 6].map(|()| gpu.texture(SIZE[0], SIZE[1]));
    let (edged, whole) = (Picture::filled(3, 5, RED).with(rect(2, 4, 1, 1), CLEAR), Picture::filled(2, 2, BLUE));
    let stretched =
        [Picture::filled(1, 1, CLEAR), Picture::filled(1, 1, WHITE), edged, whole].map(|it| gpu.texture_of(&it));
    let targets = [0, 0, samples].map(|samples| gpu.target_in(SurfaceFormat::Color, SIZE[0], SIZE[1], samples));
    let depths = targets.map(|target| gpu.depth_for(target, DepthFormat::D24S8));
    for (target, depth) in std::iter::zip(targets, depths) {
        gpu.set_targets(&[target], Some(depth));
        gpu.clear(CLEAR);
    }
    let frames = Vec::from_iter((0..FRAMES).map(|frame| {
        let (random, query) = (&mut Rng::with_seed(frame), gpu.measure(gpu.query(), || {}));
        gpu.write(pick(random, &textures), &texels(random));
        if random.u8(..8) == 0 {
            let patch = rect(random.i32(0..200), random.i32(0..150), 9, 9);
            gpu.write_color(pick(random, &textures).level(0).area(patch), pick(random, &[CLEAR, RED]));
        }
        let mut last = 0;
        for _ in 0..random.usize(1..4) {
            last = random.usize(..3);
            gpu.set_targets(&[targets[last]], random.bool().then_some(depths[last]));
            if random.u8(..3) > 0 {
                gpu.clear(pick(random, &[CLEAR, CLEAR, BLUE, [0.0, 0.0, 0.0, STEP]]));
            }
            for _ in 0..random.usize(1..6) {
                set_states(gpu, random);
                let texture = pick(random, &textures);
                let texture = mostly(random, texture, &stretched);
                let texture = mostly(random, texture, &targets.map(|target| target.texture));
                let filter = pick(random, &[TextureFilter::Point, TextureFilter::Linear]);
                let address = mostly(random, AddressMode::Clamp, &[AddressMode::Wrap, AddressMode::Mirror]);
                let sprites = Vec::from_iter((0..mostly(random, 1, &[2, 4])).map(|_| random_sprite(random)));
                let draw = |batch: SpriteBatch| batch.draw(texture, sampling(filter, address), &sprites);
                match random.u8(..24) {
                    0 => _ = gpu.measure(query, || draw(batch)),
                    1 => gpu.clear_some(CLEAR_COLOR, GREEN, 0.0, 0),
                    _ => draw(mostly(random, batch, &other_batches)),
                }
            }
        }
        let copy = gpu.target(SIZE[0], SIZE[1]);
        gpu.set_targets(&[copy], None);
        super::surface::States::default().apply(gpu);
        gpu.show(AREA, targets[last].texture);
        gpu.bind_backbuffer();
        gpu.swap();
        (copy, query)
    }));
    frames.into_iter().map(|(copy, query)| (gpu.read(copy.texture), gpu.pixel_count(query))).collect()
}

/// Small sprites in one part of the target, of which some are sheared, or reach far away.
fn tiles(random: &mut Rng) -> Vec<Sprite> {
    let corner = [random.i32(-8..200), random.i32(-8..150)];
    let tile = |_| {
        let [x, y] = corner.map(|side| (side + random.i32(0..60)) as f32 + mostly(random, 0.0, &[0.3, 0.5]));
        let mut tile = sprite_of([x, y, x + 16.0, y + 16.0], [0.0, 0.5, 1.0, 1.0]);
        if random.u8(..6) == 0 {
            tile[random.usize(..4)].position[random.usize(..2)] += mostly(random, 9.5, &[-70.0, 1e9]);
        }
        tile
    };
    (0..4).map(tile).collect()
}

/// Each frame shows a layer of tiles, whose margins are empty unless something else has written to it.
fn play_tiles(gpu: &Gpu) -> Vec<Vec<u8>> {
    let (batch, tile) = (SpriteBatch::new(gpu), gpu.solid_texture([0.5, 0.25, 0.5, 0.5]));
    let layers = [0, 4].map(|samples| gpu.target_in(SurfaceFormat::Color, SIZE[0], SIZE[1], samples));
    let (other, small) = (gpu.target(SIZE[0], SIZE[1]), gpu.depth_for(gpu.target(99, 99), DepthFormat::D16));
    let screens = Vec::from_iter((0..FRAMES).map(|frame| {
        let (random, screen) = (&mut Rng::with_seed(frame), gpu.target(SIZE[0], SIZE[1]));
        let (layer, depth) = mostly(random, (layers[0], None), &[(layers[0], Some(small)), (layers[1], None)]);
        gpu.set_targets(&[layer], depth);
        gpu.clear_some(mostly(random, CLEAR_COLOR, &[0]), mostly(random, CLEAR, &[[0.0, 0.0, 0.0, 0.5]]), 0.0, 0);
        for _ in 0..random.usize(..4) {
            set_states(gpu, random);
            let spot = rect(random.i32(0..200), random.i32(0..150), 9, 9);
            match random.u8(..16) {
                0 => gpu.fill(spot, GREEN),
                1 => gpu.write_color(layer.texture.level(0).area(spot), RED),
                2 => gpu.set_targets(&[layer], None),
                3 => {
                    gpu.set_targets(&[other, layers[0]], None);
                    gpu.clear(pick(random, &[CLEAR, GREEN]));
                    gpu.set_targets(&[layer], None);
                }
                _ => batch.draw(tile, POINT, &tiles(random)),
            }
        }
        gpu.set_targets(&[screen], None);
        if random.u8(..8) == 0 {
            gpu.write_color(layer.texture.level(0).area(rect(1, 1, 2, 2)), RED);
        }
        gpu.clear(BLUE);
        set_states(gpu, random);
        let filter = pick(random, &[TextureFilter::Point, TextureFilter::Linear]);
        let address = mostly(random, AddressMode::Clamp, &[AddressMode::Wrap, AddressMode::Mirror]);
        batch.draw(layer.texture, sampling(filter, address), &[random_sprite(random)]);
        screen
    }));
    gpu.bind_backbuffer();
    screens.into_iter().map(|screen| gpu.read(screen.texture)).collect()
}

#[test]
fn stacks_of_sprites_are_the_same_without_optimisations() {
    assert_same_without(FOR_SPRITES, |gpu| play(gpu, 4), Layer::take_scissored_pixels);
}

#[test]
fn stacks_of_sprites_are_the_same_without_optimisations_at_the_most_samples() {
    assert_same_without(FOR_SPRITES, |gpu| play(gpu, most_samples(gpu)), Layer::take_scissored_pixels);
}

#[test]
fn layers_of_tiles_are_the_same_without_optimisations() {
    assert_same_without(FOR_SPRITES, play_tiles, Layer::take_scissored_pixels);
}
