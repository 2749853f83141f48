//! How much memory dynamic buffers take, and when.

use crate::harness::*;

const MIB: usize = 1 << 20;

/// Runs without validation, which would only slow these down.
fn unvalidated(test: impl FnOnce(&Gpu, &Layer)) {
    isolated(|| {
        let layer = install_layer();
        test(&Gpu::try_create(parameters(SIDE, SIDE), false).unwrap(), &layer);
    });
}

fn mebibytes(layer: &Layer) -> usize {
    layer.allocated().total() as usize / MIB
}

#[test]
fn idle_buffers_move_a_few_in_each_frame_and_are_not_all_held_twice() {
    const BUFFERS: usize = 12_000;
    unvalidated(|gpu, layer| {
        let mut bytes = vec![0; 16 << 10];
        bytes[..QUAD_BYTES].copy_from_slice(bytemuck::bytes_of(&gpu.triangles(quad(WHOLE).color(GREEN))));
        let buffers = Vec::from_iter((0..BUFFERS).map(|_| gpu.vertex_buffer(true, bytes.len())));
        buffers.iter().for_each(|&buffer| gpu.write_buffer(buffer, 0, &bytes, SetDataOptions::None));
        let (mut moved, mut most_moved, mut peak) = (0, 0, 0);
        for _ in 0..300 {
            layer.reset_calls();
            gpu.swap();
            let made = layer.calls("vkCreateBuffer");
            (moved, most_moved, peak) = (moved + made, most_moved.max(made), peak.max(mebibytes(layer)));
        }
        gpu.use_shader(Shader::Colored);
        gpu.draw_stored(buffers[BUFFERS - 1], 0, 1);
        gpu.backbuffer().assert_all(GREEN);
        // The data alone takes 188 MiB.
        assert!(moved > BUFFERS as u64 * 9 / 10 && most_moved <= 64 && peak < 300, "{moved}, {most_moved}, {peak} MiB");
    });
}

#[test]
fn a_large_buffer_with_one_quad_in_it_takes_little_memory() {
    unvalidated(|gpu, layer| {
        let mut tiles = Tiles::new();
        gpu.use_shader(Shader::Colored);
        let buffers = Vec::from_iter((0..60).map(|number| {
            let (buffer, color) = (gpu.vertex_buffer(true, 2 * MIB), numbered(number));
            let vertices = gpu.triangles(quad(tiles.expect(color, number)).color(color));
            gpu.write_buffer(buffer, 0, &vertices, SetDataOptions::ALL[number % 3]);
            buffer
        }));
        (0..40).for_each(|_| gpu.swap());
        buffers.iter().for_each(|&buffer| gpu.draw_stored(buffer, 0, 1));
        tiles.check(&gpu.backbuffer());
        assert!(mebibytes(layer) < 40, "{} MiB", mebibytes(layer));
    });
}

#[test]
fn a_draw_finds_zeros_in_what_was_never_written() {
    on_gpu(|gpu| {
        // Each buffer's neighbour in its page has a quad that would cover the picture.
        let with_neighbour = |buffer: Buffer, bytes: &[u8]| {
            gpu.write_buffer(buffer, 0, bytes, SetDataOptions::NoOverwrite);
            let whole = [gpu.triangles(quad(WHOLE).color(RED)); 2];
            gpu.write_buffer(gpu.vertex_buffer(true, MIB), 0, &whole, SetDataOptions::None);
            buffer
        };
        let corner = gpu.triangles(quad(rect(0, 0, 4, 4)).color(GREEN));
        let vertices = with_neighbour(gpu.vertex_buffer(true, MIB), bytemuck::bytes_of(&corner));
        let first_twelve = Vec::from_iter(0..12_u16);
        let indices =
            with_neighbour(gpu.index_buffer(true, MIB, IndexSize::Sixteen), bytemuck::cast_slice(&first_twelve));
        gpu.clear(BLUE);
        gpu.use_shader(Shader::Colored);
        gpu.bind_vertices(&[vertices.standard_binding()], 0);
        gpu.draw_indexed(PrimitiveType::TriangleList, indices, 0, 0, 100);

        // These points are at (0, 0, 0, 1), since the position has only two components.
        let points = with_neighbour(gpu.vertex_buffer(true, MIB), bytemuck::bytes_of(&[0.5_f32; 2]));
        gpu.set_blend(blending(Blend::Zero, Blend::One));
        gpu.bind_vertices(&[points.binding(8, &[element(0, VertexFormat::Vector2, Usage::Position, 0)])], 0);
        let query = gpu.measure(gpu.query(), || gpu.draw_primitives(PrimitiveType::PointList, 20, 5));
        gpu.backbuffer().assert_only(rect(0, 0, 4, 4), GREEN, BLUE);
        crate::queries::assert_count(gpu, query, 5);
    });
}

#[test]
fn small_discards_of_a_large_ring_do_not_each_reserve_the_ring() {
    for piece in [MIB, 64 * MIB] {
        unvalidated(|gpu, layer| {
            let (ring, bytes, mut peak) = (gpu.vertex_buffer(true, 64 * MIB), vec![0_u8; piece], 0);
            let mut tiles = Tiles::of(2, SIDE);
            gpu.use_shader(Shader::Colored);
            for frame in 0..6 {
                for offset in (QUAD_BYTES..64 * MIB).step_by(piece) {
                    let bytes = &bytes[..piece.min(64 * MIB - offset)];
                    gpu.write_buffer(ring, offset, bytes, SetDataOptions::NoOverwrite);
                }
                for number in 20 * frame..20 * frame + 20 {
                    let tile = quad(tiles.expect(numbered(number), number)).color(numbered(number));
                    gpu.write_buffer(ring, 0, &gpu.triangles(tile), SetDataOptions::Discard);
                    gpu.draw_stored(ring, 0, 1);
                }
                peak = peak.max(mebibytes(layer));
                gpu.swap();
            }
            tiles.check(&gpu.backbuffer());
            assert!(peak < 280, "{peak} MiB");
        });
    }
}

#[test]
fn small_static_buffers_share_pages_and_need_no_copy() {
    on_layered_gpu(|gpu, layer| {
        let mut tiles = Tiles::new();
        gpu.use_shader(Shader::Colored);
        gpu.finish();
        layer.reset_calls();
        let buffers = Vec::from_iter(
            (0..60).map(|it| gpu.vertices(&gpu.triangles(quad(tiles.expect(numbered(it), it)).color(numbered(it))))),
        );
        (0..40).for_each(|_| gpu.swap());
        buffers.iter().for_each(|&buffer| gpu.draw_stored(buffer, 0, 1));
        tiles.check(&gpu.backbuffer());
        assert_eq!(layer.calls("vkCmdCopyBuffer"), 0);
        assert!(layer.calls("vkCreateBuffer") <= 3);
    });
}

#[test]
fn a_sprite_batch_that_has_not_wrapped_yet_appends_without_copies() {
    on_layered_gpu(|gpu, layer| {
        let (buffer, mut tiles) = (gpu.vertex_buffer(true, 192 << 10), Tiles::new());
        let indices = gpu.indices(&Vec::from_iter(0..6_u16));
        gpu.use_shader(Shader::Colored);
        for number in 0..40 {
            if number == 1 {
                gpu.finish();
                layer.reset_calls();
            }
            let vertices = gpu.triangles(quad(tiles.expect(numbered(number), number)).color(numbered(number)));
            gpu.write_buffer(buffer, number * QUAD_BYTES, &vertices, SetDataOptions::NoOverwrite);
            gpu.bind_vertices(&[buffer.standard_binding()], 6 * number as i32);
            gpu.draw_indexed(PrimitiveType::TriangleList, indices, 6 * number as i32, 0, 2);
        }
        tiles.check(&gpu.backbuffer());
        assert_eq!(layer.calls("vkCmdCopyBuffer"), 0);
    });
}
