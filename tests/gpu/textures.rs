//! The order and extent of texture uploads and reads.

use std::time::Duration;

use crate::harness::*;

#[test]
fn each_draw_sees_the_uploads_before_it_and_none_after() {
    on_layered_gpu(|gpu, layer| {
        layer.slow_down(Duration::from_millis(5));
        let mut expected = Picture::filled(SIDE, SIDE, BLACK);
        gpu.clear(BLACK);
        for (y, texture) in [(0, gpu.texture(4, 4)), (4, gpu.target(4, 4).texture)] {
            let mut content = Picture::filled(4, 4, CLEAR);
            let areas = [
                rect(0, 0, 4, 4),
                rect(1, 1, 2, 2),
                rect(0, 0, 2, 4),
                rect(3, 3, 1, 1),
                rect(0, 0, 4, 4),
                rect(0, 2, 4, 1),
            ];
            for (step, area) in (0..12).zip(areas.into_iter().cycle()) {
                // Two overlapping uploads in a row, so that their order matters too.
                for first in [1000, 20 * step as usize] {
                    let patch = Picture::numbered(area.w, area.h, first);
                    gpu.write(texture.level(0).area(area), &patch.bytes());
                    content.paste(area.x, area.y, &patch);
                }
                gpu.show(rect(4 * step, y, 4, 4), texture);
                expected.paste(4 * step, y, &content);
                if step % 5 == 4 {
                    gpu.swap();
                }
            }
        }
        gpu.backbuffer().assert_is(&expected);
    });
}

#[test]
fn uploads_keep_their_order_for_vertex_textures_cubes_and_volumes() {
    const FETCH: &str = "vs_3_0
        dcl_position v0
        dcl_texcoord v1
        dcl_position o0
        dcl_color o1
        dcl_2d s0
        mov o0, v0
        texldl r0, v1, s0
        mov o1, r0";
    on_gpu(|gpu| {
        let mut tiles = Tiles::new();
        let fetch = gpu.use_shaders(FETCH, &Shader::Colored.source());
        for &kind in TextureKind::ALL {
            let texture = gpu.create_texture(kind, SurfaceFormat::Color, [1; 3], 1, false);
            if kind == TextureKind::Flat {
                gpu.set_vertex_texture(0, texture, POINT);
                gpu.apply(fetch);
            } else {
                gpu.set_texture(0, texture, POINT);
                gpu.use_shader(Shader::level_of(kind));
            }
            for color in [RED, GREEN, BLUE] {
                gpu.write_color(texture, color);
                gpu.draw(quad(tiles.expect(color, format_args!("{kind:?}"))).at([1.0, 0.0, 0.0, 0.0]));
            }
        }
        tiles.check(&gpu.backbuffer());
    });
}

#[test]
fn uploads_and_draws_to_one_target_interleave() {
    on_gpu(|gpu| {
        let target = gpu.target(8, 1);
        gpu.set_targets(&[target], None);
        for x in 0..8 {
            let (rest, color) = (rect(x, 0, 8 - x, 1), numbered(x as usize));
            match x % 2 {
                0 => gpu.fill(rest, color),
                _ => gpu.write_color(target.texture.level(0).area(rest), color),
            }
            if x == 4 {
                gpu.picture(target).assert_is(&Picture::numbered(8, 1, 0).with(rest, color));
            }
        }
        gpu.resolved(target).assert_is(&Picture::numbered(8, 1, 0));
    });
}

#[test]
fn a_longer_array_is_touched_only_for_the_rectangle() {
    on_gpu(|gpu| {
        for &kind in TextureKind::ALL {
            let texture = gpu.create_texture(kind, SurfaceFormat::Color, [4, 4, 1], 1, false);
            let (part, patch) = (texture.level(0).area(rect(1, 1, 2, 2)), Picture::numbered(2, 2, 0));
            gpu.write_color(texture, BLUE);
            gpu.write(part, &[patch.bytes(), vec![0xEE; 100]].concat());

            let mut bytes = vec![UNWRITTEN; 116];
            gpu.read_into(part, &mut bytes);
            assert_eq!(bytes, [patch.bytes(), vec![UNWRITTEN; 100]].concat(), "{kind:?}");
            let mut expected = Picture::filled(4, 4, BLUE);
            expected.paste(1, 1, &patch);
            gpu.picture(texture).assert_is(&expected);
        }
    });
}

#[test]
fn a_huge_data_length_is_neither_read_nor_staged() {
    on_gpu(|gpu| {
        let (texture, bytes) = (gpu.texture(1, 1), bytes_of(GREEN));
        call!(gpu, FNA3D_SetTextureData2D, texture.raw, 0, 0, 1, 1, 0, input(&bytes), i32::MAX);
        gpu.picture(texture).assert_all(GREEN);
        assert!(gpu.counters().bytes_uploaded < 1024);
    });
}

#[test]
fn a_box_inside_a_volume_is_written_and_read() {
    on_gpu(|gpu| {
        let (size, mut random) = ([5, 4, 3], fastrand::Rng::with_seed(2));
        let volume = gpu.create_texture(TextureKind::Volume, SurfaceFormat::Alpha8, size, 1, false);
        let inner = Part { origin: [1, 2, 1], size: [3, 2, 2], ..volume.level(0) };
        let [mut whole, patch] =
            [size, inner.size].map(|size| texels::random(SurfaceFormat::Alpha8, size, &mut random));
        gpu.write(volume, &whole);
        gpu.write(inner, &patch);
        for (row, bytes) in patch.chunks(3).enumerate() {
            whole[(1 + row / 2) * 20 + (2 + row % 2) * 5 + 1..][..3].copy_from_slice(bytes);
        }
        assert_eq!((gpu.read(inner), gpu.read(volume)), (patch, whole));
    });
}

#[test]
fn yuv_planes_reach_their_textures_frame_after_frame() {
    on_gpu(|gpu| {
        let (mut random, mut expected) = (fastrand::Rng::with_seed(3), Picture::filled(SIDE, SIDE, CLEAR));
        gpu.clear(CLEAR);
        // Odd sizes leave the later planes unaligned. Ten-bit video has two bytes a texel.
        for (top, format) in [(0, SurfaceFormat::Alpha8), (8, SurfaceFormat::Byte), (16, SurfaceFormat::UShort)] {
            let planes = [[7, 5, 1], [3, 3, 1], [3, 3, 1]]
                .map(|size| gpu.create_texture(TextureKind::Flat, format, size, 1, false));
            for frame in 0..2 {
                let data = planes.map(|plane| texels::random(format, plane.size, &mut random));
                let ([y, u, v], all) = (planes.map(|plane| plane.raw), data.concat());
                call!(gpu, FNA3D_SetTextureDataYUV, y, u, v, 7, 5, 3, 3, input(&all), all.len() as i32);
                for (index, (plane, bytes)) in (0..).zip(planes.into_iter().zip(&data)) {
                    let (left, [w, h, _]) = (24 * frame + 8 * index, plane.size);
                    gpu.show(rect(left, top, w, h), plane);
                    expected.paste(left, top, &Picture::decode(format, [w, h], bytes));
                }
            }
        }
        gpu.backbuffer().assert_near(&expected, STEP, "the planes");
    });
}

#[test]
fn new_textures_and_targets_start_as_transparent_black() {
    on_gpu(|gpu| {
        // Leaves something in the memory that they are likely to get.
        let used = [(); 8].map(|()| gpu.texture_of(&Picture::filled(16, 16, WHITE)));
        gpu.finish();
        used.into_iter().for_each(|texture| gpu.dispose_texture(texture));
        (0..3).for_each(|_| gpu.swap());
        gpu.finish();

        let (unwritten, partial, target) = (gpu.texture(16, 16), gpu.texture(16, 16), gpu.target(16, 16));
        gpu.write_color(partial.level(0).area(rect(0, 0, 2, 2)), RED);
        gpu.set_targets(&[target], None);
        gpu.fill(rect(0, 0, 4, 4), RED);
        gpu.show(rect(2, 0, 8, 8), unwritten);
        gpu.resolved(target).assert_only(rect(0, 0, 2, 4), RED, CLEAR);
        gpu.picture(partial).assert_only(rect(0, 0, 2, 2), RED, CLEAR);
    });
}

#[test]
fn the_rest_of_a_partly_written_compressed_texture_is_zero() {
    on_gpu(|gpu| {
        // Compressed images cannot be cleared, and this one is too large to be zeroed by one small copy.
        let format = if gpu.can_sample(SurfaceFormat::Dxt5) { SurfaceFormat::Dxt5 } else { SurfaceFormat::Byte };
        let texture = gpu.create_texture(TextureKind::Flat, format, [1024, 1000, 1], 11, false);
        let block = texture.level(0).area(rect(0, 0, 4, 4));
        gpu.write(block, &[0xFF; 16]);
        let written = texture.parts().map(|part| gpu.read(part).into_iter().filter(|&byte| byte != 0).count());
        assert_eq!((written.sum::<usize>(), gpu.read(block)), (16, vec![0xFF; 16]));
    });
}

#[test]
fn uploads_larger_than_any_page_arrive_whole_and_in_order() {
    on_layered_gpu(|gpu, layer| {
        layer.slow_down(Duration::from_millis(20));
        let (texture, mut tiles) = (gpu.texture(2048, 2560), Tiles::new());
        let mut bytes = vec![0; texture.level(0).length()];
        for number in 0..3 {
            let end = bytes.len() - 4;
            bytes[end..].copy_from_slice(&bytes_of(numbered(number)));
            gpu.write(texture, &bytes);
            gpu.set_texture(0, texture, POINT);
            gpu.draw_with(Shader::Textured, quad(tiles.expect(numbered(number), number)).at([1.0; 4]));
        }
        tiles.check(&gpu.backbuffer());
        assert!(gpu.read(texture) == bytes);
    });
}

#[test]
fn a_side_of_zero_means_one_where_the_level_has_one() {
    on_gpu(|gpu| {
        let shapes = [(TextureKind::Flat, [8, 2, 1]), (TextureKind::Flat, [1, 8, 1]), (TextureKind::Volume, [2, 8, 2])];
        for (kind, size) in shapes {
            let texture = gpu.create_texture(kind, SurfaceFormat::Color, size, 4, false);
            let (level, bytes) = (texture.level(2), [bytes_of(RED), bytes_of(GREEN)].concat());
            // FNA shifts the sides without clamping them.
            let mut shifted = Part { size: size.map(|side| side >> 2), ..level };
            shifted.size[2] |= i32::from(kind == TextureKind::Flat);
            let mut read = [UNWRITTEN; 8];
            gpu.write(shifted, &bytes);
            gpu.read_into(shifted, &mut read);
            assert_eq!((gpu.read(level), &read[..]), (bytes.clone(), &bytes[..]), "{size:?}");
        }
    });
}

#[test]
fn a_compressed_rectangle_starts_at_its_block() {
    Process::new().without_env("FNAVK_DISABLE").run(|| {
        let (gpu, mut blocks) = (Gpu::new(), Vec::from_iter(1..=32));
        let texture = gpu.create_texture(TextureKind::Flat, SurfaceFormat::Dxt1, [8, 8, 1], 1, false);
        gpu.write(texture, &blocks);
        gpu.write(texture.level(0).area(rect(7, 5, 4, 4)), &[99; 8]);
        assert_eq!(gpu.read(texture.level(0).area(rect(5, 1, 4, 4))), blocks[8..16]);
        blocks[24..].fill(99);
        assert_eq!(gpu.read(texture), blocks);
    });
}

#[test]
fn a_level_that_is_read_again_and_again_is_fetched_once_until_it_is_written() {
    on_gpu(|gpu| {
        let shapes = [
            (TextureKind::Flat, SurfaceFormat::Color, [23, 14, 1]),
            (TextureKind::Cube, SurfaceFormat::Bgr565, [20, 20, 1]),
            (TextureKind::Volume, SurfaceFormat::Alpha8, [19, 13, 6]),
            (TextureKind::Flat, SurfaceFormat::Dxt1, [22, 26, 1]),
        ];
        for (kind, format, size) in shapes.into_iter().filter(|&(_, format, _)| gpu.can_sample(format)) {
            let [texture, twin] = [(); 2].map(|()| gpu.create_texture(kind, format, size, 2, false));
            let mut random = fastrand::Rng::with_seed(1);
            for _ in 0..3 {
                for (part, twin) in texture.parts().zip(twin.parts()) {
                    let bytes = Vec::from_iter((0..part.length()).map(|_| random.u8(..)));
                    [part, twin].into_iter().for_each(|part| gpu.write(part, &bytes));
                }
                let [level, twin] = [texture, twin].map(|it| it.parts().last().unwrap());
                let areas = [rect(0, 0, 4, 4), rect(4, 0, 4, 4), rect(4, 4, 4, 2), rect(0, 4, 8, 2)];
                // A write before each read keeps the twin out of the cache.
                let expected = areas.map(|area| {
                    gpu.write(twin, &gpu.read(twin));
                    gpu.read(twin.area(area))
                });
                gpu.finish();
                let submissions = gpu.counters().submissions;
                assert_eq!(areas.map(|area| gpu.read(level.area(area))), expected, "{kind:?}, {format:?}");
                assert_eq!(gpu.counters().submissions - submissions, 2);
            }
        }
    });
}

#[test]
fn a_target_is_read_anew_every_time() {
    on_gpu(|gpu| {
        let target = gpu.target(4, 4);
        for number in 0..4 {
            gpu.set_targets(&[target], None);
            gpu.clear(numbered(number));
            gpu.resolved(target).assert_all(numbered(number));
        }
    });
}
