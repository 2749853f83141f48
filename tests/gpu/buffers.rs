//! The order and cost of buffer writes. The GPU is slow or held, so a write to data in flight shows in the picture.

use std::time::Duration;

use crate::harness::SetDataOptions::{Discard, NoOverwrite};
use crate::harness::*;

/// Hands out quads that each belong in a tile of their own, with a colour of their own.
struct Quads<'a> {
    gpu: &'a Gpu,
    tiles: Tiles,
    count: usize,
}

impl Quads<'_> {
    fn next(&mut self) -> Quad {
        self.count += 1;
        quad(self.tiles.expect(numbered(self.count), format_args!("quad {}", self.count))).color(numbered(self.count))
    }

    fn write(&mut self, buffer: Buffer, slot: usize, options: SetDataOptions) {
        let vertices = self.gpu.triangles(self.next());
        self.gpu.write_buffer(buffer, slot * QUAD_BYTES, &vertices, options);
    }

    fn write_and_draw(&mut self, buffer: Buffer, slot: usize, options: SetDataOptions) {
        self.write(buffer, slot, options);
        self.gpu.draw_stored(buffer, slot, 1);
    }
}

/// Checks that every quad that `test` took was drawn.
fn with_quads(test: impl FnOnce(&Gpu, &Layer, &mut Quads)) {
    on_layered_gpu(|gpu, layer| {
        let mut quads = Quads { gpu, tiles: Tiles::of(1, SIDE), count: 0 };
        gpu.clear(BLACK);
        gpu.use_shader(Shader::Colored);
        layer.slow_down(Duration::from_millis(5));
        test(gpu, layer, &mut quads);
        quads.tiles.check(&gpu.backbuffer());
    });
}

#[test]
fn whole_and_partial_writes_keep_their_order_with_draws() {
    with_quads(|gpu, _, quads| {
        for (dynamic, options) in
            [(false, SetDataOptions::None), (true, SetDataOptions::None), (true, Discard), (false, Discard)]
        {
            let (single, triple) = (gpu.vertex_buffer(dynamic, QUAD_BYTES), gpu.vertex_buffer(dynamic, 3 * QUAD_BYTES));
            for round in 0..8 {
                quads.write_and_draw(single, 0, options);
                quads.write_and_draw(triple, round % 3, options);
                if round % 3 == 2 {
                    gpu.swap();
                }
            }
        }
    });
}

#[test]
fn a_plain_write_to_a_buffer_in_use_keeps_the_rest() {
    with_quads(|gpu, _, quads| {
        for dynamic in [false, true] {
            let buffer = gpu.vertex_buffer(dynamic, 3 * QUAD_BYTES);
            (0..3).for_each(|slot| quads.write(buffer, slot, SetDataOptions::None));
            gpu.draw_stored(buffer, 1, 1);
            quads.write_and_draw(buffer, 1, SetDataOptions::None);
            gpu.swap();
            quads.write(buffer, 1, SetDataOptions::None);
            gpu.draw_stored(buffer, 0, 3);
        }
    });
}

#[test]
fn index_writes_keep_their_order_with_draws() {
    with_quads(|gpu, _, quads| {
        for (dynamic, options) in [(false, SetDataOptions::None), (true, SetDataOptions::None), (true, Discard)] {
            let vertices = gpu.vertices(&[(); 6].map(|()| gpu.corners(quads.next())));
            let indices = gpu.index_buffer(dynamic, 26, IndexSize::Sixteen);
            for at in 0..6 {
                gpu.bind_vertices(&[vertices.standard_binding()], 0);
                // After the bindings, as in FNA's user draws, and at an offset that is not a whole word.
                gpu.write_buffer(indices, 14, &QUAD_INDICES.map(|index| index + 4 * at), options);
                gpu.draw_indexed(PrimitiveType::TriangleList, indices, 0, 7, 2);
                if at == 3 {
                    gpu.swap();
                }
            }
        }
    });
}

#[test]
fn a_write_after_the_bindings_reaches_the_draw() {
    with_quads(|gpu, _, quads| {
        let buffer = gpu.vertex_buffer(true, 400 * QUAD_BYTES);
        gpu.bind_vertices(&[buffer.standard_binding()], 0);
        for (slot, options) in [(0, Discard), (0, Discard), (399, NoOverwrite), (0, SetDataOptions::None)] {
            quads.write(buffer, slot, options);
            gpu.draw_primitives(PrimitiveType::TriangleList, 6 * slot as i32, 2);
        }
    });
}

#[test]
fn no_overwrite_keeps_the_rest_for_any_number_of_frames() {
    with_quads(|gpu, _, quads| {
        let churn = gpu.vertex_buffer(true, 1 << 20);
        let filler = vec![0xFF_u8; 1 << 20];
        // It may be a buffer's first write, and may go beyond what a discard wrote.
        let rings = [NoOverwrite, Discard].map(|first| (gpu.vertex_buffer(true, 30 * QUAD_BYTES), first));
        let idle = gpu.vertex_buffer(true, QUAD_BYTES);
        quads.write(idle, 0, Discard);
        for frame in 0..30 {
            for (ring, first) in rings {
                quads.write(ring, frame, if frame == 0 { first } else { NoOverwrite });
            }
            // Recycles every page that the library believes to be free.
            gpu.write_buffer(churn, 0, &filler, Discard);
            gpu.swap();
        }
        rings.into_iter().for_each(|(ring, _)| gpu.draw_stored(ring, 0, 30));
        gpu.draw_stored(idle, 0, 1);
    });
}

#[test]
fn discard_and_no_overwrite_never_wait_for_the_gpu() {
    with_quads(|gpu, layer, quads| {
        assert_eq!(call!(gpu, FNA3D_SupportsNoOverwrite), 1);
        layer.hold();
        let ring = gpu.vertex_buffer(true, 16 * QUAD_BYTES);
        for index in 0..200 {
            quads.write_and_draw(ring, index % 16, if index % 16 == 0 { Discard } else { NoOverwrite });
            if index == 100 {
                gpu.swap();
            }
        }
        layer.release();
    });
}

#[test]
fn a_ring_and_its_constants_survive_many_slow_frames() {
    const TINTED: &str = "ps_3_0\n bind c0, Tint\n dcl_color v0\n add oC0, v0, c0";
    with_quads(|gpu, _, quads| {
        let effect = gpu.effect(&one_pass("float4 Tint;", PASS_THROUGH, TINTED));
        // Large vertices fill pages quickly, so that they are reused within the test.
        let (stride, slots) = (2048, 24);
        let ring = gpu.vertex_buffer(true, slots * 6 * stride);
        for index in 0..1500 {
            let (quad, slot) = (quads.next(), index % slots);
            effect.set("Tint", &[0.0, quad.color[1], quad.color[2], 0.0]);
            gpu.apply(effect);
            let mut bytes = vec![0_u8; 6 * stride];
            for (vertex, place) in
                gpu.triangles(quad.color([quad.color[0], 0.0, 0.0, 1.0])).iter().zip(bytes.chunks_mut(stride))
            {
                place[..size_of::<Vertex>()].copy_from_slice(bytemuck::bytes_of(vertex));
            }
            gpu.write_buffer(ring, slot * bytes.len(), &bytes, if slot == 0 { Discard } else { NoOverwrite });
            gpu.bind_vertices(&[ring.binding(stride, &Vertex::ELEMENTS)], 0);
            gpu.draw_primitives(PrimitiveType::TriangleList, 6 * slot as i32, 2);
            if index % 50 == 49 {
                gpu.swap();
            }
        }
    });
}

#[test]
fn one_stages_constants_stay_while_the_others_fill_many_pages() {
    with_quads(|gpu, _, quads| {
        // An indexed array is uploaded whole.
        let indexed = "bind c0, Palette\n mova a0.x, v2.z\n mov o1, c0[a0.x]";
        let scaled = "ps_3_0\n bind c0, Scale\n dcl_color v0\n mul oC0, v0, c0";
        let parameters = "float4 Palette[250]; float4 Scale = { 2, 2, 2, 2 };";
        let effect = gpu.effect(&one_pass(parameters, &PASS_THROUGH.replace("mov o1, v1", indexed), scaled));
        for index in 0..1000 {
            let quad = quads.next();
            effect.set("Palette", &quad.color.map(|channel| channel / 2.0));
            gpu.apply(effect);
            gpu.draw(quad);
            if index % 150 == 149 {
                gpu.swap();
            }
        }
    });
}

#[test]
fn a_discard_costs_the_bytes_written() {
    with_quads(|gpu, layer, quads| {
        let buffer = gpu.vertex_buffer(true, 8 << 20);
        quads.write_and_draw(buffer, 0, Discard);
        gpu.finish();
        let (memory, uploaded) = (layer.allocated().total(), gpu.counters().bytes_uploaded);
        layer.hold();
        (0..500).for_each(|_| quads.write_and_draw(buffer, 0, Discard));
        assert!(layer.allocated().total() - memory < 8 << 20);
        layer.release();
        gpu.finish();
        assert!(gpu.counters().bytes_uploaded - uploaded <= 500 * QUAD_BYTES as u64);
    });
}

#[test]
fn reads_see_every_earlier_write() {
    on_gpu(|gpu| {
        let mut random = fastrand::Rng::with_seed(4);
        for dynamic in [false, true] {
            for buffer in [gpu.vertex_buffer(dynamic, 101), gpu.index_buffer(dynamic, 101, IndexSize::Sixteen)] {
                let mut expected = vec![0_u8; 101];
                for (offset, length, options) in
                    [(0, 101, SetDataOptions::None), (3, 7, SetDataOptions::None), (94, 7, NoOverwrite)]
                {
                    random.fill(&mut expected[offset..][..length]);
                    gpu.write_buffer(buffer, offset, &expected[offset..][..length], options);
                }
                assert_eq!(gpu.read_buffer(buffer, 0, 101), expected);
                assert_eq!(gpu.read_buffer(buffer, 5, 9), expected[5..14]);

                // Whatever lies outside a discard is undefined, but it can be read.
                gpu.write_buffer(buffer, 10, &[1_u8, 2, 3], Discard);
                assert_eq!(gpu.read_buffer(buffer, 0, 101)[10..13], [1, 2, 3]);
            }
        }
    });
}

#[test]
fn a_stride_above_the_element_size_leaves_the_rest_of_each_vertex() {
    with_quads(|gpu, _, quads| {
        let stride = size_of::<Vertex>() as i32;
        for (dynamic, options) in [(false, SetDataOptions::None), (true, SetDataOptions::None), (true, NoOverwrite)] {
            let (buffer, quad) = (gpu.vertex_buffer(dynamic, QUAD_BYTES), quads.next());
            gpu.write_buffer(buffer, 0, &gpu.triangles(quad.color(BLACK)), SetDataOptions::None);
            if options != NoOverwrite {
                gpu.draw_stored(buffer, 0, 1);
            }
            call!(
                gpu,
                FNA3D_SetVertexBufferData,
                buffer.raw,
                16,
                input(&[quad.color; 6]),
                6,
                16,
                stride,
                options as i32
            );
            gpu.draw_stored(buffer, 0, 1);
            assert_eq!(gpu.read_buffer(buffer, 0, QUAD_BYTES), bytemuck::bytes_of(&gpu.triangles(quad)));

            // The last element ends with the buffer, short of a whole stride.
            let mut read = [RED; 7];
            call!(gpu, FNA3D_GetVertexBufferData, buffer.raw, 32, read.as_mut_ptr().cast(), 6, 16, stride);
            assert_eq!((&read[..6], read[6]), (&gpu.triangles(quad).map(|vertex| vertex.coordinate)[..], RED));
        }
    });
}

#[test]
fn a_stride_of_zero_means_packed() {
    on_gpu(|gpu| {
        let (buffer, words, mut read) = (gpu.vertices(&[9_u32; 4]), [1_u32, 2, 3], [0_u32; 4]);
        call!(gpu, FNA3D_SetVertexBufferData, buffer.raw, 4, input(&words), 3, 4, 0, SetDataOptions::None as i32);
        call!(gpu, FNA3D_GetVertexBufferData, buffer.raw, 0, read.as_mut_ptr().cast(), 4, 4, 0);
        assert_eq!(read, [9, 1, 2, 3]);
    });
}

#[test]
fn buffers_work_with_separate_video_memory() {
    isolated(|| {
        let layer = install_layer();
        layer.pose_as_discrete();
        let gpu = &Gpu::new();
        let mut quads = Quads { gpu, tiles: Tiles::new(), count: 0 };
        gpu.use_shader(Shader::Colored);
        for (dynamic, options) in
            [(false, SetDataOptions::None), (false, NoOverwrite), (true, Discard), (true, NoOverwrite)]
        {
            let buffer = gpu.vertex_buffer(dynamic, 3 * QUAD_BYTES);
            (0..3).for_each(|slot| quads.write_and_draw(buffer, slot, options));
        }
        quads.tiles.check(&gpu.backbuffer());
        assert!(layer.allocated().video > 0 && layer.allocated().host > 0);
    });
}

#[test]
fn a_small_readable_buffer_reads_as_the_gpus_copy_does_without_a_submission() {
    on_layered_gpu(|gpu, layer| {
        let (mirrored, plain) = (gpu.readable_vertex_buffer(256), gpu.vertex_buffer(false, 256));
        let mut random = fastrand::Rng::with_seed(1);
        assert_eq!(gpu.read_buffer(mirrored, 8, 16), [0; 16]);
        for _ in 0..60 {
            let (offset, count, size) = (random.i32(0..128), random.i32(1..8), random.i32(1..8));
            let (stride, options) = (size + random.i32(0..8), random.i32(0..3));
            let data: [u8; 64] = std::array::from_fn(|_| random.u8(1..));
            for buffer in [mirrored, plain] {
                call!(gpu, FNA3D_SetVertexBufferData, buffer.raw, offset, input(&data), count, size, stride, options);
            }
            let start = random.usize(0..200);
            let wanted = gpu.read_buffer(plain, start, 56);
            layer.reset_calls();
            assert_eq!(gpu.read_buffer(mirrored, start, 56), wanted);
            assert_eq!(layer.calls("vkQueueSubmit*"), 0);
        }
    });
}

#[test]
fn a_buffer_that_is_read_again_and_again_is_fetched_once_until_it_is_written() {
    on_gpu(|gpu| {
        let mut random = fastrand::Rng::with_seed(2);
        for dynamic in [false, true] {
            let (buffer, mut expected) = (gpu.vertex_buffer(dynamic, 100_000), vec![0; 100_000]);
            for written in [0..50_000, 49_000..100_000, 7..9] {
                random.fill(&mut expected[written.clone()]);
                gpu.write_buffer(buffer, written.start, &expected[written], SetDataOptions::None);
                gpu.finish();
                let submissions = gpu.counters().submissions;
                for part in [5..40, 49_990..50_010, 0..100_000, 99_000..100_000] {
                    assert!(gpu.read_buffer(buffer, part.start, part.len()) == expected[part]);
                }
                assert_eq!(gpu.counters().submissions - submissions, 2);
            }
        }
    });
}
