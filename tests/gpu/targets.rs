//! Render targets: what they keep, and how they resolve.

use crate::harness::*;

#[test]
fn colour_depth_and_stencil_survive_unbinds_and_frames() {
    on_gpu(|gpu| {
        for samples in [0, 4] {
            gpu.reset(FNA3D_PresentationParameters { multi_sample_count: samples, ..parameters(8, 8) });
            let target = gpu.target_in(SurfaceFormat::Color, 8, 8, samples);
            let depth = gpu.depth_for(target, DepthFormat::D24S8);
            let on_each = |step: &dyn Fn()| {
                gpu.set_targets(&[target], Some(depth));
                step();
                gpu.bind_backbuffer();
                step();
                gpu.swap();
            };
            on_each(&|| gpu.clear_some(CLEAR_ALL, CLEAR, 1.0, 6));
            on_each(&|| {
                let mark = stencil_test(CompareFunction::Always, StencilOperation::Replace, 9);
                gpu.set_depth_stencil(FNA3D_DepthStencilState {
                    depth_buffer_enable: 1,
                    depth_buffer_write_enable: 1,
                    ..mark
                });
                gpu.fill_at(rect(0, 0, 4, 4), RED, 0.25);
            });
            on_each(&|| ());
            on_each(&|| {
                gpu.set_depth_stencil(DEPTH);
                gpu.fill_at(rect(0, 0, 8, 4), BLUE, 0.5);
            });
            on_each(&|| gpu.reveal_stencil(rect(0, 0, 8, 8)));

            let expected = Picture::filled(8, 8, rgba(0, 6, 0, 0)).with(rect(0, 0, 8, 4), rgba(0, 6, 255, 255));
            let expected = expected.with(rect(0, 0, 4, 4), rgba(255, 9, 0, 255));
            gpu.picture(target).assert_near(&expected, EXACT, format_args!("a target with {samples} samples"));
            gpu.backbuffer().assert_near(&expected, EXACT, format_args!("a backbuffer with {samples} samples"));
        }
    });
}

fn fill_samples(gpu: &Gpu, mask: i32, color: Color) {
    gpu.set_blend(FNA3D_BlendState { multi_sample_mask: mask, ..OPAQUE });
    gpu.fill(WHOLE, color);
    gpu.set_blend(OPAQUE);
}

#[test]
fn single_samples_survive_a_resolve() {
    on_gpu(|gpu| {
        gpu.reset(FNA3D_PresentationParameters { multi_sample_count: 4, ..parameters(4, 4) });
        let target = gpu.target_in(SurfaceFormat::Color, 4, 4, 4);
        // Were the resolved colour loaded into all samples, the green would not replace the red.
        for (mask, color) in [(15, BLUE), (1, RED), (1, GREEN)] {
            gpu.set_targets(&[target], None);
            fill_samples(gpu, mask, color);
            gpu.bind_backbuffer();
            fill_samples(gpu, mask, color);
            gpu.swap();
        }
        let expected = Picture::filled(4, 4, [0.0, 0.25, 0.75, 1.0]);
        gpu.picture(target).assert_near(&expected, STEP, "the target");
        gpu.backbuffer().assert_near(&expected, STEP, "the backbuffer");
    });
}

fn cube_target(gpu: &Gpu, levels: i32, samples: i32) -> Target {
    gpu.target_of(gpu.create_texture(TextureKind::Cube, SurfaceFormat::Color, [4, 4, 1], levels, true), samples)
}

#[test]
fn a_cubes_faces_share_one_depth_buffer() {
    on_gpu(|gpu| {
        for samples in [0, 4] {
            let cube = cube_target(gpu, 1, samples);
            let depth = Some(gpu.depth_for(cube, DepthFormat::D16));
            gpu.set_depth_stencil(depth_test(CompareFunction::Less));
            for face in 0..4 {
                gpu.set_targets(&[cube.face(face)], depth);
                gpu.clear_some(if face == 0 { CLEAR_ALL } else { CLEAR_COLOR }, BLUE, 1.0, 0);
                gpu.fill(rect(0, 0, face + 1, 4), RED);
            }
            for face in 0..4 {
                gpu.resolved(cube.face(face)).assert_only(rect(face, 0, 1, 4), RED, BLUE);
            }
        }
    });
}

#[test]
fn every_face_keeps_its_samples_and_is_resolved_with_its_mips() {
    on_gpu(|gpu| {
        for samples in [0, 4] {
            let cube = cube_target(gpu, 3, samples);
            let color = |face: i32| rgba(40 * face as u8, 200, 0, 255);
            for face in 0..6 {
                gpu.set_targets(&[cube.face(face)], None);
                gpu.clear(color(face));
                // The last face is only cleared.
                if face < 5 {
                    fill_samples(gpu, 3, if samples == 0 { color(face) } else { BLUE });
                }
            }
            for face in [2, 0, 4, 1, 3] {
                gpu.set_targets(&[cube.face(face)], None);
                fill_samples(gpu, 3, color(face));
            }
            gpu.bind_backbuffer();
            for part in cube.texture.parts() {
                let expected = Picture::filled(part.size[0], part.size[1], color(part.face));
                gpu.picture(part).assert_near(&expected, EXACT, format_args!("{samples} samples, {part:?}"));
            }
        }
    });
}

#[test]
fn resolving_rebuilds_mips_with_linear_filtering_while_the_next_target_is_bound() {
    on_gpu(|gpu| {
        let source = Picture::numbered(8, 4, 0);
        let texture = gpu.texture_of(&source);
        for samples in [0, 4] {
            let target =
                gpu.target_of(gpu.create_texture(TextureKind::Flat, SurfaceFormat::Color, [8, 4, 1], 4, true), samples);
            let next = gpu.target(1, 1);
            for shown in [Texture::NULL, texture] {
                gpu.set_targets(&[target], None);
                gpu.show(target.area(), shown);
                gpu.set_targets(&[next], None);
                gpu.set_texture(0, target.texture, POINT);
                gpu.draw_with(Shader::FlatLevel, quad(next.area()).at([0.5, 0.5, 0.0, 3.0]));
            }

            let mut expected = source.clone();
            for part in target.texture.parts().skip(1) {
                let larger = expected;
                expected = Picture::from_fn(part.size[0], part.size[1], |x, y| {
                    let four = pixels_of(rect(2 * x, 2 * y, 2, 2)).map(|(x, y)| larger.at(x, y.min(larger.height - 1)));
                    four.fold(CLEAR, |sum, texel| [0, 1, 2, 3].map(|channel| sum[channel] + texel[channel] / 4.0))
                });
                gpu.picture(part).assert_near(
                    &expected,
                    2.5 * STEP,
                    format_args!("{samples} samples, level {}", part.level),
                );
            }
            gpu.resolved(next).assert_near(&expected, 2.5 * STEP, "the last level, sampled");
        }
    });
}

#[test]
fn up_to_four_targets_of_different_formats_get_their_own_outputs() {
    use SurfaceFormat::{Color, HalfVector4, Rgba64, Vector4};
    on_gpu(|gpu| {
        let color = rgba(51, 102, 153, 204);
        for (count, samples) in [(1, 0), (2, 0), (3, 0), (4, 0), (4, 4)] {
            let formats =
                if samples == 0 && gpu.can_render(Rgba64) { [Color, Vector4, HalfVector4, Rgba64] } else { [Color; 4] };
            let targets = Vec::from_iter(formats[..count].iter().map(|&format| gpu.target_in(format, 4, 4, samples)));
            gpu.set_targets(&targets, Some(gpu.depth_for(targets[0], DepthFormat::D24S8)));
            gpu.clear(BLUE);
            gpu.draw_with(Shader::FourTargets, quad(rect(0, 0, 2, 4)).color(color));
            for (index, &target) in targets.iter().enumerate() {
                let expected = Picture::filled(4, 4, BLUE).with(rect(0, 0, 2, 4), rotated(color, index));
                gpu.resolved(target).assert_near(&expected, EXACT, format_args!("target {index} of {count}"));
            }
        }
    });
}

#[test]
fn a_target_that_the_shader_does_not_write_is_kept_or_a_warning_says_not() {
    on_gpu(|gpu| {
        let targets = [gpu.target(4, 4), gpu.target(4, 4)];
        gpu.set_targets(&targets, None);
        gpu.clear(BLUE);
        gpu.fill(rect(0, 0, 4, 4), RED);
        gpu.resolved(targets[0]).assert_all(RED);
        // Masking one target needs independent write masks.
        if gpu.has("independent-blend") || log::allow_warnings("independent") == 0 {
            gpu.resolved(targets[1]).assert_all(BLUE);
        } else {
            // Older layers repeat what our warning has just said.
            assert!(log::take_validation_messages().iter().all(|message| message.contains("InputNotProduced")));
        }
    });
}

#[test]
fn a_target_left_in_a_sampler_slot_is_harmless_and_works_after_the_unbind() {
    on_gpu(|gpu| {
        let (target, mut tiles) = (gpu.target(4, 4), Tiles::new());
        gpu.set_texture(0, target.texture, POINT);
        gpu.set_vertex_texture(0, target.texture, POINT);
        for color in [RED, GREEN] {
            gpu.set_targets(&[target], None);
            gpu.fill(target.area(), color);
            gpu.bind_backbuffer();
            gpu.draw_with(Shader::Textured, quad(tiles.expect(color, "after the unbind")));
        }
        tiles.check(&gpu.backbuffer());
    });
}

#[test]
fn a_target_left_in_a_sampler_slot_costs_no_copy_and_no_pass() {
    on_layered_gpu(|gpu, layer| {
        let target = gpu.target(4, 4);
        gpu.show(WHOLE, target.texture);
        gpu.finish();
        layer.reset_calls();
        gpu.set_targets(&[target], None);
        (0..4).for_each(|row| gpu.fill(rect(0, row, 4, 1), RED));
        gpu.resolved(target).assert_all(RED);
        assert_eq!((layer.calls("vkCmdCopyImage"), layer.calls("vkCmdBeginRender*")), (0, 1));
    });
}

#[test]
fn a_target_that_is_sampled_while_bound_gives_what_it_held_before_each_draw() {
    on_gpu(|gpu| {
        let step = rgba(10, 0, 0, 0);
        let targets = [0, 4].map(|samples| {
            let (other, target) = [(); 2].map(|()| gpu.target_in(SurfaceFormat::Color, 8, 1, samples)).into();
            // It is in its slot, and has been sampled, before it is bound as the second target.
            gpu.show(WHOLE, target.texture);
            gpu.set_targets(&[other, target], None);
            gpu.clear(step);
            let shader = "ps_3_0\n dcl_color v0\n dcl_texcoord v1\n dcl_2d s0\n texld r0, v1, s0\n add r0, r0, v0";
            gpu.use_shaders(PASS_THROUGH, &format!("{shader}\n mov oC0, r0\n mov oC1, r0"));
            // Each draw adds a step to the pixel that the last one wrote.
            for x in 1..8 {
                gpu.draw(quad(rect(x, 0, 1, 1)).color(step).at([(x as f32 - 0.5) / 8.0, 0.5, 0.0, 0.0]));
            }
            gpu.bind_backbuffer();
            target
        });
        for target in targets {
            gpu.picture(target).assert_is(&Picture::from_fn(8, 1, |x, _| rgba(10 * (x as u8 + 1), 0, 0, 0)));
        }
    });
}

#[test]
fn a_cube_can_be_sampled_while_one_of_its_faces_is_bound() {
    on_gpu(|gpu| {
        let cubes = [0, 4].map(|samples| {
            let cube = cube_target(gpu, 2, samples);
            gpu.set_targets(&[cube.face(0)], None);
            gpu.clear(GREEN);
            gpu.set_targets(&[cube.face(1)], None);
            gpu.clear(RED);
            gpu.set_texture(0, cube.texture, POINT);
            gpu.draw_with(Shader::CubeLevel, quad(rect(0, 0, 1, 1)).at([1.0, 0.0, 0.0, 0.0]));
            gpu.bind_backbuffer();
            cube
        });
        cubes.iter().for_each(|cube| gpu.picture(cube.face(1)).assert_only(rect(0, 0, 1, 1), GREEN, RED));
    });
}

#[test]
fn after_a_refused_binding_clears_and_draws_go_nowhere() {
    on_gpu(|gpu| {
        let (target, other) = (gpu.target(SIDE, SIDE), gpu.target_in(SurfaceFormat::Color, SIDE, SIDE, 4));
        let null = Target { texture: Texture::NULL, ..target }.binding();
        let refusals = [(vec![null], 1), (vec![target.binding(), other.binding()], 2), (vec![target.binding()], -1)];
        gpu.clear(BLUE);
        gpu.set_targets(&[target], None);
        gpu.clear(GREEN);
        let query = gpu.measure(gpu.query(), || {
            for (bindings, count) in &refusals {
                for last in [&[target][..], &[]] {
                    gpu.set_targets(last, None);
                    call!(gpu, FNA3D_SetRenderTargets, input(bindings), *count, std::ptr::null_mut(), 0, 0);
                    gpu.clear(RED);
                    gpu.fill(WHOLE, RED);
                    gpu.swap();
                    gpu.fill(WHOLE, RED);
                }
            }
        });
        gpu.bind_backbuffer();
        gpu.fill(rect(0, 0, 1, 1), WHITE);
        gpu.picture(target).assert_all(GREEN);
        gpu.backbuffer().assert_only(rect(0, 0, 1, 1), WHITE, BLUE);
        assert_eq!((gpu.pixel_count(query), log::allow_warnings("FNA3D_SetRenderTargets")), (0, 6));
    });
}

#[test]
fn targets_of_unequal_size_are_drawn_where_they_overlap() {
    on_gpu(|gpu| {
        let (wide, tall, small) = (gpu.target(16, 4), gpu.target(4, 16), gpu.target(2, 2));
        gpu.set_targets(&[wide, tall], None);
        gpu.clear(BLUE);
        gpu.draw_with(Shader::FourTargets, quad(wide.area()));
        let pictures = [gpu.resolved(wide), gpu.resolved(tall)];
        pictures.iter().for_each(|picture| picture.cropped(rect(0, 0, 4, 4)).assert_all(WHITE));

        // Direct3D 9 allows a depth buffer that is larger than the target.
        gpu.set_depth_stencil(DEPTH);
        for (target, depth_like) in [(small, wide), (wide, small)] {
            gpu.set_targets(&[target], Some(gpu.depth_for(depth_like, DepthFormat::D24S8)));
            gpu.clear(BLUE);
            gpu.fill_at(target.area(), RED, 0.25);
            gpu.fill_at(target.area(), GREEN, 0.5);
            gpu.resolved(target).cropped(small.area()).assert_all(RED);
        }
    });
}

#[test]
fn a_target_keeps_what_lies_outside_a_smaller_one() {
    on_gpu(|gpu| {
        let (large, small) = (gpu.target(8, 8), gpu.target(2, 2));
        gpu.set_targets(&[large], None);
        gpu.clear(BLUE);
        gpu.set_targets(&[large, small], None);
        gpu.draw_with(Shader::FourTargets, quad(small.area()));
        gpu.resolved(large).assert_only(small.area(), WHITE, BLUE);
    });
}

#[test]
fn a_renderbuffer_takes_the_next_sample_count_that_exists() {
    on_gpu(|gpu| {
        let most = call!(gpu, FNA3D_GetMaxMultiSampleCount, SurfaceFormat::Color as i32, 64);
        assert!(most >= 4 && most.count_ones() == 1, "{most} samples");
        assert_eq!(call!(gpu, FNA3D_GetMaxMultiSampleCount, SurfaceFormat::Color as i32, 4), 4);
        assert!(call!(gpu, FNA3D_GetMaxMultiSampleCount, SurfaceFormat::Color as i32, 0) <= 1);
        for (asked, applied) in [(1, 1), (3, 4), (4, 4), (1000, most)] {
            assert_eq!(call!(gpu, FNA3D_GetMaxMultiSampleCount, SurfaceFormat::Color as i32, asked), applied);
            let target = gpu.target_in(SurfaceFormat::Color, 4, 4, asked);
            gpu.set_targets(&[target], Some(gpu.depth_for(target, DepthFormat::D24S8)));
            gpu.clear(CLEAR);
            fill_samples(gpu, 1, WHITE);
            gpu.resolved(target).assert_near(
                &Picture::filled(4, 4, [1.0 / applied as f32; 4]),
                STEP,
                format_args!("{asked} samples"),
            );
        }
    });
}
