//! Occlusion queries.

use std::time::Duration;

use crate::harness::*;

const TICK: Duration = Duration::from_millis(1);

/// A device without precise queries promises only whether any pixel passed.
#[track_caller]
pub fn assert_count(gpu: &Gpu, query: Query, pixels: i32) {
    let count = gpu.pixel_count(query);
    if gpu.has("precise-queries") {
        assert_eq!(count, pixels);
    } else {
        assert_eq!(count > 0, pixels > 0, "{count} for {pixels} pixels");
        assert!(log::take_warnings().len() <= 1);
    }
}

#[test]
fn a_query_counts_the_pixels_that_pass_in_every_kind_of_draw() {
    with_and_without("precise-queries", |gpu| {
        let (corners, indices) = (gpu.vertices(&gpu.corners(quad(rect(20, 20, 5, 3)))), gpu.indices(&QUAD_INDICES));
        let stored = |draw: &dyn Fn()| {
            gpu.bind_vertices(&[corners.standard_binding()], 0);
            draw();
        };
        let point = Vertex { position: gpu.position(30.5, 30.5, 0.5), ..Default::default() };
        gpu.clear(BLACK);
        gpu.set_depth_stencil(DEPTH);
        gpu.fill_at(rect(0, 0, 4, 10), RED, 0.1);
        let cases: [(i32, &dyn Fn()); 8] = [
            (60, &|| gpu.fill(rect(0, 0, 10, 10), GREEN)),
            (0, &|| gpu.fill(rect(0, 0, 4, 4), GREEN)),
            (15, &|| stored(&|| gpu.draw_primitives(PrimitiveType::TriangleStrip, 0, 2))),
            (15, &|| stored(&|| gpu.draw_indexed(PrimitiveType::TriangleList, indices, 0, 0, 2))),
            (45, &|| stored(&|| gpu.draw_instanced(PrimitiveType::TriangleList, indices, 0, 0, 2, 3))),
            (2, &|| gpu.draw_user(PrimitiveType::PointList, &[point; 2], 2)),
            (12, &|| {
                gpu.set_blend(FNA3D_BlendState { color_write_enable: 0, ..OPAQUE });
                gpu.set_depth_stencil(NO_DEPTH);
                gpu.fill(rect(0, 0, 3, 4), GREEN);
            }),
            (0, &|| gpu.clear(BLUE)),
        ];
        let queries = cases.map(|(pixels, draw)| {
            let query = gpu.measure(gpu.query(), draw);
            gpu.fill(rect(40, 40, 7, 7), BLUE);
            (query, pixels)
        });
        queries.into_iter().for_each(|(query, pixels)| assert_count(gpu, query, pixels));
    });
}

#[test]
fn a_count_is_summed_across_clears_targets_uploads_submissions_and_frames() {
    on_gpu(|gpu| {
        let (target, texture) = (gpu.target(8, 8), gpu.solid_texture(RED));
        let interruptions: [&dyn Fn(); 8] = [
            &|| gpu.clear(BLUE),
            &|| gpu.set_targets(&[target], None),
            &|| gpu.write_color(texture, GREEN),
            &|| gpu.bind_backbuffer(),
            &|| gpu.finish(),
            &|| gpu.swap(),
            &|| (0..4).for_each(|_| gpu.swap()),
            &|| gpu.reset(parameters(32, 32)),
        ];
        let query = gpu.measure(gpu.query(), || {
            gpu.show(rect(0, 0, 3, 1), texture);
            for interrupt in interruptions {
                interrupt();
                gpu.show(rect(0, 0, 5, 2), texture);
            }
        });
        assert_count(gpu, query, 83);
    });
}

#[test]
fn a_count_is_summed_across_the_librarys_own_submissions() {
    on_gpu(|gpu| {
        let textures = [gpu.solid_texture(RED), gpu.solid_texture(GREEN)];
        let query =
            gpu.measure(gpu.query(), || (0..6000).for_each(|draw| gpu.show(rect(0, 0, 1, 1), textures[draw % 2])));
        assert_count(gpu, query, 6000);
        assert!(gpu.counters().submissions > 1, "the span is too short to be split");
    });
}

#[test]
fn polling_never_waits_for_the_gpu_and_needs_no_present() {
    on_layered_gpu(|gpu, layer| {
        layer.hold();
        let query = gpu.measure(gpu.query(), || gpu.fill(rect(0, 0, 3, 3), RED));
        let empty = gpu.measure(gpu.query(), || ());
        assert!(gpu.is_complete(empty));
        assert_eq!(call!(gpu, FNA3D_QueryPixelCount, empty.raw), 0);
        while layer.held_submissions() == 0 {
            assert!(!gpu.is_complete(query));
            std::thread::sleep(TICK);
        }
        // A game that draws between its polls must not be throttled into a wait either.
        let later = Vec::from_iter((0..50).map(|_| {
            let later = gpu.measure(gpu.query(), || gpu.fill(rect(0, 0, 2, 1), RED));
            assert!(!gpu.is_complete(query) && !gpu.is_complete(later));
            later
        }));
        layer.release();
        assert_count(gpu, query, 9);
        later.into_iter().for_each(|later| assert_count(gpu, later, 2));
    });
}

#[test]
fn only_a_game_that_waits_for_a_query_has_its_later_draws_submitted() {
    type Poll = fn(&Gpu, Query);
    let polls: [(Poll, u64); 3] = [
        (|gpu, query| assert!(!gpu.is_complete(query)), 1),
        (|gpu, query| assert!(!gpu.is_complete(query) && !gpu.is_complete(query)), 2),
        (|gpu, query| assert_count(gpu, query, 9), 2),
    ];
    on_layered_gpu(|gpu, layer| {
        for (case, (poll, passes)) in polls.into_iter().enumerate() {
            gpu.clear(BLACK);
            gpu.finish();
            layer.reset_calls();
            layer.hold();
            let query = gpu.measure(gpu.query(), || gpu.fill(rect(0, 0, 3, 3), RED));
            gpu.swap();
            gpu.fill(rect(0, 0, 3, 3), BLUE);
            std::thread::scope(|threads| {
                // The count waits, so the GPU is let go once it has the draw after the query.
                threads.spawn(|| {
                    (0..5000).take_while(|_| layer.calls("vkCmdDraw") < 2).for_each(|_| std::thread::sleep(TICK));
                    layer.release();
                });
                poll(gpu, query);
                gpu.fill(rect(0, 0, 1, 3), GREEN);
                let expected = Picture::filled(SIDE, SIDE, BLACK).with(rect(0, 0, 3, 3), BLUE);
                gpu.backbuffer().assert_is(&expected.with(rect(0, 0, 1, 3), GREEN));
            });
            assert_eq!(layer.calls("vkCmdBeginRender*"), 1 + passes, "case {case}");
        }
    });
}

#[test]
fn asking_for_a_count_early_waits_for_it() {
    on_layered_gpu(|gpu, layer| {
        layer.slow_down(Duration::from_millis(20));
        let query = gpu.measure(gpu.query(), || gpu.fill(rect(0, 0, 3, 3), RED));
        let early = call!(gpu, FNA3D_QueryPixelCount, query.raw);
        assert_count(gpu, query, 9);
        assert_eq!(early, gpu.pixel_count(query));
    });
}

#[test]
fn a_reused_query_gives_its_latest_span() {
    on_layered_gpu(|gpu, layer| {
        layer.slow_down(Duration::from_millis(2));
        let query = gpu.query();
        for frame in 1..=30 {
            gpu.measure(query, || gpu.fill(rect(0, 0, 50, 50), RED));
            gpu.measure(query, || gpu.fill(rect(0, 0, frame, 1), RED));
            gpu.swap();
            // The other frames begin it again while it is in flight.
            if frame % 3 == 0 {
                assert_count(gpu, query, frame);
                assert_count(gpu, query, frame);
            }
        }
        assert_count(gpu, gpu.measure(query, || ()), 0);
    });
}

#[test]
fn thousands_of_queries_are_in_flight_and_reuse_their_pools() {
    on_gpu(|gpu| {
        let queries = Vec::from_iter((0..2500).map(|_| gpu.query()));
        let mut pools = Vec::new();
        for frame in 0..3 {
            let width = |index: usize| (index as i32 + frame) % 7;
            for (index, &query) in queries.iter().enumerate() {
                gpu.measure(query, || gpu.fill(rect(0, 0, width(index), 1), RED));
            }
            gpu.swap();
            queries.iter().enumerate().for_each(|(index, &query)| assert_count(gpu, query, width(index)));
            pools.push(gpu.counters().query_pools);
        }
        assert!(pools[0] > 0 && pools[2] <= 2 * pools[0], "{pools:?} pools");
    });
}

#[test]
fn a_query_can_be_disposed_in_flight_or_still_open() {
    on_layered_gpu(|gpu, layer| {
        layer.slow_down(Duration::from_millis(5));
        let survivors = Vec::from_iter((1..12).map(|width| {
            let doomed = gpu.query();
            call!(gpu, FNA3D_QueryBegin, doomed.raw);
            gpu.fill(WHOLE, RED);
            if width % 3 > 0 {
                call!(gpu, FNA3D_QueryEnd, doomed.raw);
            }
            if width % 2 == 0 {
                gpu.swap();
            }
            call!(gpu, FNA3D_AddDisposeQuery, doomed.raw);
            (gpu.measure(gpu.query(), || gpu.fill(rect(0, 0, width, 1), RED)), width)
        }));
        survivors.into_iter().for_each(|(query, width)| assert_count(gpu, query, width));
    });
}
