//! Calls that repeat their last arguments, which the presenting thread answers by a comparison. Whatever else has
//! changed in between must still count.

use std::ptr::null_mut;

use crate::effects::{select_technique, tinted};
use crate::harness::*;

fn after_a_present(test: impl Fn(&Gpu, &mut Tiles)) {
    on_gpu(|gpu| {
        let mut tiles = Tiles::new();
        gpu.swap();
        gpu.clear(BLACK);
        test(gpu, &mut tiles);
        tiles.check(&gpu.backbuffer());
    });
}

#[test]
fn a_refused_rasterizer_is_refused_every_time_and_changes_nothing() {
    after_a_present(|gpu, tiles| {
        gpu.set_scissor(rect(0, 0, 0, 0));
        for (state, color) in
            [(SCISSORED, BLACK), (SCISSORED, BLACK), (SOLID, GREEN), (SOLID, GREEN), (SCISSORED, BLACK)]
        {
            gpu.set_rasterizer(state);
            for _ in 0..2 {
                gpu.set_rasterizer(FNA3D_RasterizerState { cull_mode: 9, ..SOLID });
                log::expect_warning("cullMode");
            }
            call!(gpu, FNA3D_ApplyRasterizerState, null_mut());
            log::expect_warning("null");
            gpu.fill(tiles.expect(color, format_args!("{state:?}")), GREEN);
        }
    });
}

#[test]
fn a_repeated_sampler_takes_the_new_texture() {
    after_a_present(|gpu, tiles| {
        let [red, disposed] = [RED, BLUE].map(|color| gpu.solid_texture(color));
        let halves = gpu.texture_of(&Picture::filled(2, 1, GREEN).with(rect(1, 0, 1, 1), BLUE));
        let (null, wrap) = (Texture { raw: null_mut(), ..red }, sampling(TextureFilter::Point, AddressMode::Wrap));
        gpu.dispose_texture(disposed);
        gpu.use_shader(Shader::Textured);
        let steps = [
            (red, POINT, RED),
            (halves, POINT, BLUE),
            (null, POINT, BLACK),
            (halves, wrap, GREEN),
            (red, wrap, RED),
            (disposed, wrap, BLACK),
            (disposed, POINT, BLACK),
            (halves, wrap, GREEN),
            (halves, POINT, BLUE),
        ];
        for (step, (texture, sampler, color)) in steps.into_iter().enumerate() {
            gpu.set_texture(0, texture, sampler);
            assert_eq!(log::allow_warnings("disposed") > 0, texture.raw == disposed.raw, "step {step}");
            // Neither of these is slot 0.
            gpu.set_texture(1, red, wrap);
            gpu.set_vertex_texture(0, red, wrap);
            gpu.draw(quad(tiles.expect(color, step)).at([1.25, 0.5, 0.0, 1.0]));
        }
        for index in [-1, 16] {
            gpu.set_texture(index, red, POINT);
            log::expect_warning("index");
        }
    });
}

#[test]
fn a_repeated_declaration_takes_the_new_buffer_offset_and_elements() {
    after_a_present(|gpu, tiles| {
        let mut stored = |colors: [Color; 2]| {
            gpu.vertices(&colors.map(|color| gpu.triangles(quad(tiles.expect(color, "stored")).color(color))))
        };
        let buffers = [stored([RED, GREEN]), stored([BLUE, YELLOW])];
        gpu.use_shader(Shader::Colored);
        for (buffer, vertex_offset) in [(buffers[0], 0), (buffers[1], 0), (buffers[1], 6), (buffers[0], 6)] {
            gpu.bind_vertices(&[FNA3D_VertexBufferBinding { vertex_offset, ..buffer.standard_binding() }], 0);
            gpu.draw_primitives(PrimitiveType::TriangleList, 0, 2);
        }
        gpu.bind_vertices(&[FNA3D_VertexBufferBinding { vertex_offset: -1, ..buffers[0].standard_binding() }], 0);
        log::expect_warning("vertexOffset");
        gpu.dispose_buffer(buffers[0]);
        gpu.bind_vertices(&[buffers[0].standard_binding()], 0);
        log::expect_warning("disposed");

        // The host changes its elements in place, so that the coordinate is read as the colour.
        let mut elements = Vertex::ELEMENTS;
        for color in [RED, GREEN] {
            let buffer = gpu.vertices(&gpu.triangles(quad(tiles.expect(color, "elements")).color(RED).at(GREEN)));
            gpu.bind_vertices(&[buffer.binding(size_of::<Vertex>(), &elements)], 0);
            gpu.draw_primitives(PrimitiveType::TriangleList, 0, 2);
            elements[1].offset = elements[2].offset;
        }
    });
}

#[test]
fn a_repeated_apply_takes_new_values_and_undoes_other_effects() {
    after_a_present(|gpu, tiles| {
        let (effect, other) = (tinted(gpu, RED), tinted(gpu, BLUE));
        let begin = |it: Effect| call!(gpu, FNA3D_BeginPassRestore, it.raw, &mut <_>::default());
        let steps: [(&dyn Fn(), Color); 8] = [
            (&|| (), RED),
            (&|| (), RED),
            (&|| effect.set("Tint", &GREEN), GREEN),
            (&|| gpu.apply(other), GREEN),
            (&|| begin(other), GREEN),
            (&|| gpu.apply(other), GREEN),
            (&|| (effect.set("Tint", &YELLOW), gpu.apply(effect)).1, YELLOW),
            (&|| call!(gpu, FNA3D_EndPassRestore, other.raw), YELLOW),
        ];
        for (step, (change, color)) in steps.into_iter().enumerate() {
            change();
            gpu.apply(effect);
            gpu.draw(quad(tiles.expect(color, step)));
        }
        call!(gpu, FNA3D_ApplyEffect, effect.raw, 0, null_mut());
        log::expect_warning("stateChanges");
        gpu.dispose_effect(effect);
        gpu.apply(effect);
        log::expect_warning("disposed");
    });
}

#[test]
fn a_repeated_apply_follows_the_technique_and_pass_and_lists_their_states() {
    after_a_present(|gpu, tiles| {
        let pass = |color: &str, states: &str| {
            let pixel = format!("asm {{ ps_3_0\n def c0, {color}, 1\n mov oC0, c0 }}");
            format!("pass {{ VertexShader = V; PixelShader = {pixel}; {states} }}")
        };
        let effect = gpu.effect(&format!(
            "shader V {{ {PASS_THROUGH} }} technique {{ {} {} }} technique {{ {} }}",
            pass("1, 0, 0", "ZEnable = 1;"),
            pass("0, 1, 0", ""),
            pass("0, 0, 1", ""),
        ));
        for (technique, pass, color, states) in [(0, 0, RED, 3), (0, 1, GREEN, 2), (0, 0, RED, 3), (1, 0, BLUE, 2)] {
            select_technique(gpu, effect, technique);
            for _ in 0..2 {
                assert_eq!(gpu.apply_pass(effect, pass).render_state_change_count, states);
                gpu.draw(quad(tiles.expect(color, format_args!("technique {technique}, pass {pass}"))));
            }
        }
    });
}
