//! A captured frame stands alone: whatever earlier frames left behind, it replays to the same bytes.

#![cfg(target_os = "linux")]

#[path = "../../tests/gpu/harness/mod.rs"]
#[allow(unused_imports, reason = "each suite uses a part of the harness")]
mod harness;

use std::process::Command;

use FNA3D::trace::survey;
use harness::*;

/// Plays `before` in one frame and captures `frame` in the next. `check` gets the capture's bytes.
fn assert_stands_alone<T>(samples: i32, before: impl Fn(&Gpu) -> T, frame: impl Fn(&Gpu, T), check: impl Fn(&[u8])) {
    let directory = tempfile::tempdir().unwrap();
    Process::new().env("FNAVK_CAPTURE_DIR", directory.path()).run(|| {
        let directory = std::path::PathBuf::from(std::env::var_os("FNAVK_CAPTURE_DIR").unwrap());
        let [plain, captured] = [false, true].map(|is_captured| {
            let gpu = Gpu::with(FNA3D_PresentationParameters { multi_sample_count: samples, ..parameters(SIDE, SIDE) });
            let left_behind = before(&gpu);
            if is_captured {
                call!(gpu, FNAVK_CaptureFrames, 1);
            }
            gpu.swap();
            frame(&gpu, left_behind);
            gpu.swap();
            (gpu.read_backbuffer(WHOLE), gpu.counters().draws)
        });
        assert!(plain == captured, "capturing changed the frame");
        assert!(plain.0.chunks(4).any(|pixel| pixel != &plain.0[..4]), "the frame shows nothing");

        let mut replay = Command::new(env!("CARGO_BIN_EXE_fnavk"));
        replay.args(["replay", "frame-1.trace", "--headless", "--debug", "--out", "."]).current_dir(&directory);
        let output = replay.env_remove("FNAVK_TRACE").output().unwrap();
        let text = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !text.contains("warning"), "{text}");
        let replayed = image::open(directory.join("frame-0.png")).unwrap().into_rgb8();
        let wrong = replayed.chunks(3).zip(plain.0.chunks(4)).filter(|(found, expected)| **found != expected[..3]);
        assert_eq!(wrong.count(), 0, "pixels differ");
        check(&std::fs::read(directory.join("frame-1.trace")).unwrap());
    });
}

/// Draws triangles whose edges cross each other and whose depths slope.
fn shards(gpu: &Gpu, first: usize) {
    let mut random = fastrand::Rng::with_seed(first as u64);
    let mut vertex = |_| {
        let [x, y] = [(); 2].map(|()| random.f32() * SIDE as f32);
        Vertex {
            position: gpu.position(x, y, random.f32()),
            color: [(); 4].map(|()| random.f32()),
            ..Vertex::default()
        }
    };
    gpu.use_shader(Shader::Colored);
    gpu.draw_user(PrimitiveType::TriangleList, &Vec::from_iter((0..36).map(&mut vertex)), 12);
}

fn lay_down_depth_and_stencil(gpu: &Gpu) {
    gpu.clear_some(CLEAR_ALL, BLUE, 0.9, 126);
    let counting = stencil_test(CompareFunction::Always, StencilOperation::Increment, 0);
    gpu.set_depth_stencil(FNA3D_DepthStencilState { depth_buffer_enable: 1, depth_buffer_write_enable: 1, ..counting });
    shards(gpu, 1);
}

/// The same triangles pass an equal test only where depth is exactly what they wrote.
fn use_depth_and_stencil(gpu: &Gpu) {
    gpu.set_depth_stencil(depth_test(CompareFunction::Equal));
    gpu.set_blend(blending(Blend::Zero, Blend::SourceColor));
    shards(gpu, 1);
    gpu.set_blend(OPAQUE);
    gpu.set_depth_stencil(DEPTH);
    shards(gpu, 2);
    gpu.reveal_stencil(rect(0, 0, SIDE / 2, SIDE));
}

#[test]
fn the_backbuffer_keeps_its_colour_depth_stencil_and_samples() {
    for samples in [0, 4] {
        assert_stands_alone(samples, lay_down_depth_and_stencil, |gpu, ()| use_depth_and_stencil(gpu), |_| {});
    }
}

#[test]
fn a_target_that_is_still_bound_keeps_them_too() {
    for samples in [0, 4] {
        let before = |gpu: &Gpu| {
            let target = gpu.target_in(SurfaceFormat::Color, SIDE, SIDE, samples);
            gpu.set_targets(&[target], Some(gpu.depth_for(target, DepthFormat::D24S8)));
            lay_down_depth_and_stencil(gpu);
            target
        };
        let frame = |gpu: &Gpu, target: Target| {
            use_depth_and_stencil(gpu);
            gpu.bind_backbuffer();
            gpu.show(WHOLE, target.texture);
        };
        assert_stands_alone(0, before, frame, |_| {});
    }
}

#[test]
fn a_frame_that_only_presents_shows_the_last_one() {
    assert_stands_alone(4, |gpu| shards(gpu, 1), |_, ()| {}, |_| {});
}

#[test]
fn shaders_constants_streams_and_states_stay_in_force_after_their_effect_has_gone() {
    let before = |gpu: &Gpu| {
        let pixel = "ps_3_0\n bind c3, Tint\n bind b2, IsOn\n bind i1, Times\n dcl_texcoord v0\n dcl_2d s5
            texld r0, v0, s5\n if b2\n rep i1\n mul r0, r0, c3\n endrep\n endif\n mov oC0, r0";
        let parameters = "float4 Tint; bool IsOn = true; int Times = 2;";
        let effect = gpu.effect(&one_pass(parameters, PASS_THROUGH, pixel));
        effect.set("Tint", &[0.9f32, 0.5, 0.7, 1.0]);
        gpu.apply(effect);
        effect.set("Tint", &[0f32; 4]);
        gpu.dispose_effect(effect);
        gpu.set_texture(
            5,
            gpu.texture_of(&Picture::numbered(4, 4, 9000)),
            sampling(TextureFilter::Linear, AddressMode::Mirror),
        );
        gpu.set_viewport(rect(4, 4, 50, 40));
        gpu.set_scissor(rect(9, 0, 40, 30));
        gpu.set_rasterizer(SCISSORED);
        gpu.set_blend(blending(Blend::BlendFactor, Blend::One));
        call!(gpu, FNA3D_SetBlendFactor, &mut FNA3D_Color { r: 200, g: 255, b: 100, a: 255 });
        gpu.draw(quad(rect(0, 0, 50, 40)).mapped([0.0; 2], [2.0; 2]));
    };
    let frame = |gpu: &Gpu, ()| {
        gpu.clear(BLACK);
        gpu.draw_primitives(PrimitiveType::TriangleList, 0, 2);
    };
    assert_stands_alone(0, before, frame, |capture| assert_eq!(survey(capture).unwrap().draws, 1));
}

#[test]
fn a_pass_and_a_query_that_began_earlier_can_end() {
    let before = |gpu: &Gpu| {
        let (effect, query) = (gpu.effect(&one_pass("", PASS_THROUGH, &Shader::Textured.source())), gpu.query());
        gpu.use_shader(Shader::Colored);
        call!(gpu, FNA3D_BeginPassRestore, effect.raw, &mut Default::default());
        gpu.set_depth_stencil(DEPTH);
        call!(gpu, FNA3D_QueryBegin, query.raw);
        (effect, query)
    };
    let frame = |gpu: &Gpu, (effect, query): (Effect, Query)| {
        gpu.clear_some(CLEAR_COLOR, BLUE, 0.0, 0);
        gpu.draw(quad(rect(0, 0, 8, 8)).color(RED));
        call!(gpu, FNA3D_EndPassRestore, effect.raw);
        gpu.draw(quad(rect(8, 0, 8, 8)).color(RED));
        call!(gpu, FNA3D_QueryEnd, query.raw);
        assert_eq!(gpu.pixel_count(query), 128, "the capture's own draws were counted");
    };
    assert_stands_alone(0, before, frame, |_| {});
}

#[test]
fn resources_have_their_contents_from_before_the_frame_changes_or_disposes_them() {
    let before = |gpu: &Gpu| {
        let cube = gpu.create_texture(TextureKind::Cube, SurfaceFormat::Color, [4, 4, 1], 3, false);
        let volume = gpu.create_texture(TextureKind::Volume, SurfaceFormat::Color, [4, 4, 4], 3, false);
        cube.parts()
            .chain(volume.parts())
            .zip(1..)
            .for_each(|(part, index)| gpu.write_color(part, numbered(index * 999)));
        let buffer = gpu.vertex_buffer(true, 4 * QUAD_BYTES);
        gpu.write_buffer(buffer, 0, &gpu.triangles(quad(rect(0, 0, 8, 8))), SetDataOptions::Discard);
        (
            gpu.solid_texture(RED),
            [cube, volume],
            buffer,
            gpu.vertices(&gpu.corners(quad(rect(0, 16, 8, 8)))),
            gpu.indices(&QUAD_INDICES),
        )
    };
    let frame =
        |gpu: &Gpu, (flat, others, buffer, corners, indices): (Texture, [Texture; 2], Buffer, Buffer, Buffer)| {
            gpu.clear(BLUE);
            gpu.set_texture(0, flat, POINT);
            gpu.use_shader(Shader::Textured);
            gpu.write_buffer(buffer, QUAD_BYTES, &gpu.triangles(quad(rect(16, 0, 8, 8))), SetDataOptions::NoOverwrite);
            gpu.draw_stored(buffer, 0, 2);
            gpu.write_color(flat, GREEN);
            gpu.write_buffer(buffer, 0, &gpu.triangles(quad(rect(32, 0, 8, 8))), SetDataOptions::Discard);
            gpu.draw_stored(buffer, 0, 1);
            gpu.bind_vertices(&[corners.standard_binding()], 0);
            gpu.draw_indexed(PrimitiveType::TriangleList, indices, 0, 0, 2);
            [buffer, corners, indices].into_iter().for_each(|buffer| gpu.dispose_buffer(buffer));
            for (x, texture) in [0, 16].into_iter().zip(others) {
                gpu.set_texture(0, texture, POINT);
                gpu.draw_with(Shader::level_of(texture.kind), quad(rect(x, 32, 8, 8)).at([0.1, -1.0, 0.6, 1.0]));
                gpu.dispose_texture(texture);
            }
        };
    assert_stands_alone(0, before, frame, |_| {});
}

#[test]
fn what_the_frame_does_not_read_is_left_out() {
    let before = |gpu: &Gpu| {
        gpu.set_texture(1, gpu.texture_of(&Picture::numbered(256, 256, 0)), POINT);
        let target = gpu.target_in(SurfaceFormat::Color, 256, 256, 4);
        let depth = gpu.depth_for(target, DepthFormat::D24S8);
        gpu.set_targets(&[target], Some(depth));
        lay_down_depth_and_stencil(gpu);
        gpu.bind_backbuffer();
        (target, depth)
    };
    let frame = |gpu: &Gpu, (target, depth): (Target, DepthBuffer)| {
        gpu.set_targets(&[target], Some(depth));
        lay_down_depth_and_stencil(gpu);
        gpu.bind_backbuffer();
        gpu.clear(BLACK);
        gpu.show(WHOLE, target.texture);
    };
    assert_stands_alone(0, before, frame, |capture| assert!(capture.len() < 8 << 10, "{} bytes", capture.len()));
}
