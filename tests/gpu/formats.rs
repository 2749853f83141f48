//! Every surface format, through upload, sampling, read-back and rendering.

use crate::harness::*;

/// The coordinate of a texel's centre, with its level. Cube faces are laid out as in Direct3D.
fn coordinate(part: Part, texel: [i32; 3]) -> [f32; 4] {
    let [u, v, w] = [0, 1, 2].map(|axis| (texel[axis] as f32 + 0.5) / part.size[axis] as f32);
    let (s, t) = (2.0 * u - 1.0, 2.0 * v - 1.0);
    let [x, y, z] = match part.texture.kind {
        TextureKind::Cube => {
            [[1.0, -t, -s], [-1.0, -t, s], [s, 1.0, t], [s, -1.0, -t], [s, -t, 1.0], [-s, -t, -1.0]][part.face as usize]
        }
        _ => [u, v, w],
    };
    [x, y, z, part.level as f32]
}

/// Draws the corners and the middle of a part, and expects what its bytes say.
fn sample_part(gpu: &Gpu, tiles: &mut Tiles, part: Part, bytes: &[u8]) {
    let (Texture { format, kind, .. }, [w, h, d]) = (part.texture, part.size);
    tiles.tolerance = texels::tolerance(format);
    let vertices =
        [[0, 0, 0], [w - 1, 0, d - 1], [0, h - 1, 0], [w - 1, h - 1, d - 1], [w / 2, h / 3, d / 2]].map(|texel| {
            let what = format_args!("{format:?} {kind:?}, face {}, level {}, texel {texel:?}", part.face, part.level);
            gpu.triangles(
                quad(tiles.expect(texels::decode(format, part.size, bytes, texel), what)).at(coordinate(part, texel)),
            )
        });
    gpu.set_texture(0, part.texture, POINT);
    gpu.use_shader(Shader::level_of(kind));
    gpu.draw_user(PrimitiveType::TriangleList, vertices.as_flattened(), 10);
}

/// Replaces one block or texel away from the origin, in the texture and in its expected bytes.
fn patch(gpu: &Gpu, part: Part, bytes: &mut [u8], random: &mut fastrand::Rng) -> (Part, Vec<u8>) {
    let (format, side) = (part.texture.format, texels::block(part.texture.format).0);
    let origin = [(part.size[0] / 2) / side * side, (part.size[1] / 3) / side * side, part.size[2] / 2];
    let block =
        Part { origin, size: [side.min(part.size[0] - origin[0]), side.min(part.size[1] - origin[1]), 1], ..part };
    let data = texels::random(format, block.size, random);
    gpu.write(block, &data);
    bytes[texels::offset(format, part.size, origin)..][..data.len()].copy_from_slice(&data);
    (block, data)
}

fn round_trip(gpu: &Gpu, kind: TextureKind, size: [i32; 3], formats: &[SurfaceFormat]) {
    let (target, mut tiles, mut random) =
        (gpu.bind_float_target(SIDE, SIDE), Tiles::of(1, SIDE), fastrand::Rng::with_seed(1));
    let mut written = Vec::new();
    for &format in formats {
        let texture = gpu.create_texture(kind, format, size, size[0].ilog2() as i32 + 1, false);
        if texture.raw.is_null() {
            // Vulkan promises compressed formats only in two dimensions.
            let is_optional = !gpu.can_sample(format) || (kind == TextureKind::Volume && format.is_compressed());
            assert!(is_optional, "{format:?} {kind:?} was refused");
            log::allow_warnings("FNA3D_CreateTexture");
            continue;
        }
        assert!(gpu.can_sample(format), "{format:?} is said to be unsupported");
        for part in texture.parts() {
            let mut bytes = texels::random(format, part.size, &mut random);
            gpu.write(part, &bytes);
            if part.level < 2 && part.face % 5 == 0 {
                written.push(patch(gpu, part, &mut bytes, &mut random));
            }
            written.push((part, bytes));
        }
    }
    for (part, bytes) in written.iter().filter(|(part, _)| part.size == part.texture.level(part.level).size) {
        sample_part(gpu, &mut tiles, *part, bytes);
    }
    for (part, bytes) in &written {
        assert_eq!(&gpu.read(*part), bytes, "{part:?}");
    }
    tiles.check(&gpu.resolved(target));
}

// The sizes make levels that are not whole blocks, and rows that are not whole words.

#[test]
fn every_format_works_as_a_2d_texture() {
    on_gpu(|gpu| round_trip(gpu, TextureKind::Flat, [20, 12, 1], SurfaceFormat::ALL));
}

#[test]
fn every_format_works_as_a_cube() {
    on_gpu(|gpu| round_trip(gpu, TextureKind::Cube, [12, 12, 1], SurfaceFormat::ALL));
}

#[test]
fn every_format_works_as_a_volume() {
    on_gpu(|gpu| round_trip(gpu, TextureKind::Volume, [12, 8, 5], SurfaceFormat::ALL));
}

#[test]
fn masked_formats_work_or_are_truthfully_unsupported() {
    use SurfaceFormat::*;
    Process::new().disable("bc,4444").run(|| {
        let gpu = Gpu::new();
        assert!(!gpu.can_sample(Dxt1) && !gpu.can_sample(Bc7));
        round_trip(&gpu, TextureKind::Flat, [7, 5, 1], &[Color, Bgra4444, Dxt1, Dxt3, Dxt5, Dxt5Srgb, Bc7, Bc7Srgb]);
    });
}

/// What is left of a colour in a format, and how far off the format's precision may leave it.
fn stored(format: SurfaceFormat, [r, g, b, a]: Color) -> (Color, f32) {
    use SurfaceFormat::*;
    match format {
        Bgr565 => ([r, g, b, 1.0], 1.0 / 31.0),
        Bgra5551 => ([r, g, b, a.round()], 1.0 / 31.0),
        Alpha8 => ([0.0, 0.0, 0.0, a], STEP),
        Byte | UShort | Single | HalfSingle => ([r, 0.0, 0.0, 1.0], STEP),
        NormalizedByte2 | Rg32 | Vector2 | HalfVector2 => ([r, g, 0.0, 1.0], 2.0 * STEP),
        _ => ([r, g, b, a], 2.0 * STEP),
    }
}

fn render_in(gpu: &Gpu, formats: &[SurfaceFormat]) {
    // Whole steps of a four-bit channel, and of a two-bit alpha.
    let (cleared, drawn) = (rgba(34, 119, 204, 85), rgba(187, 68, 17, 170));
    let mut targets = Vec::new();
    for &format in formats {
        let texture = gpu.create_texture(TextureKind::Flat, format, [2, 1, 1], 1, true);
        assert_eq!(!texture.raw.is_null(), gpu.can_render(format), "{format:?}");
        if texture.raw.is_null() {
            log::allow_warnings("FNA3D_CreateTexture");
            continue;
        }
        let samples = call!(gpu, FNA3D_GetMaxMultiSampleCount, format as i32, 4);
        let multisampled = (samples > 1).then(|| gpu.target_in(format, 2, 1, samples));
        for target in multisampled.into_iter().chain([gpu.target_of(texture, 0)]) {
            gpu.set_targets(&[target], None);
            gpu.clear(cleared);
            gpu.fill(rect(1, 0, 1, 1), drawn);
            targets.push(target);
        }
    }

    let sampled = gpu.bind_float_target(2, SIDE);
    (0..).zip(&targets).for_each(|(y, target)| gpu.show(rect(0, y, 2, 1), target.texture));
    let sampled = gpu.resolved(sampled);
    for (y, target) in (0..).zip(targets) {
        let [(cleared, tolerance), (drawn, _)] = [cleared, drawn].map(|color| stored(target.texture.format, color));
        let expected = Picture::filled(2, 1, cleared).with(rect(1, 0, 1, 1), drawn);
        gpu.picture(target).assert_near(&expected, tolerance, format_args!("{target:?}, read"));
        sampled.cropped(rect(0, y, 2, 1)).assert_near(&expected, tolerance, format_args!("{target:?}, sampled"));
    }
}

#[test]
fn every_format_renders_or_is_truthfully_not_a_target() {
    on_gpu(|gpu| render_in(gpu, SurfaceFormat::ALL));
    Process::new().disable("4444").run(|| render_in(&Gpu::new(), &[SurfaceFormat::Bgra4444]));
}

#[test]
fn blending_works_on_srgb_half_float_and_alpha_targets() {
    use SurfaceFormat::*;
    on_gpu(|gpu| {
        gpu.set_blend(blending(Blend::SourceAlpha, Blend::InverseDestinationAlpha));
        let (under, over) = ([0.4, 0.8, 0.2, 0.25], [0.6, 0.2, 1.0, 0.5]);
        for format in
            [ColorSrgb, HdrBlendable, ColorBgra, Bgr565, Alpha8].into_iter().filter(|&format| gpu.can_render(format))
        {
            let target = gpu.target_in(format, 1, 1, 0);
            gpu.set_targets(&[target], None);
            gpu.clear(under);
            gpu.fill(target.area(), over);
            let kept = 1.0 - stored(format, under).0[3];
            let (expected, tolerance) =
                stored(format, [0, 1, 2, 3].map(|channel| over[channel] * over[3] + under[channel] * kept));
            gpu.resolved(target).assert_near(&Picture::filled(1, 1, expected), tolerance, format_args!("{format:?}"));
        }
    });
}
