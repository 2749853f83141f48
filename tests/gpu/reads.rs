//! Reads that are started, polled and fetched.

use crate::harness::*;

#[test]
fn each_read_has_the_pixels_of_its_own_moment() {
    isolated(|| {
        let gpu = Gpu::with(FNA3D_PresentationParameters { multi_sample_count: 4, ..parameters(SIDE, SIDE) });
        let texture = gpu.texture(2, 2);
        let reads = Vec::from_iter((0..300).map(|number| {
            gpu.clear(numbered(number));
            gpu.write_color(texture, numbered(number + 1));
            [call!(gpu, FNAVK_StartBackbufferRead, 3, 5, 2, 1), gpu.start_read(texture, rect(1, 0, 1, 2), 0, 0)]
        }));
        gpu.dispose_texture(texture);
        gpu.reset(parameters(8, 8));
        for (number, reads) in reads.into_iter().enumerate().rev() {
            assert_eq!(
                reads.map(|read| gpu.fetch_read(read)),
                [number, number + 1].map(|it| bytes_of(numbered(it)).repeat(2))
            );
        }
    });
}

#[test]
fn faces_slices_levels_and_blocks_can_be_read() {
    on_gpu(|gpu| {
        let cube = gpu.create_texture(TextureKind::Cube, SurfaceFormat::Color, [4, 4, 1], 3, false);
        let volume = gpu.create_texture(TextureKind::Volume, SurfaceFormat::Alpha8, [2, 2, 3], 1, false);
        gpu.write_color(cube.level(1).face(4), RED);
        gpu.write(volume, &Vec::from_iter(0..12));
        let reads = [gpu.start_read(cube, rect(1, 1, 1, 1), 4, 1), gpu.start_read(volume, rect(1, 0, 1, 2), 2, 0)];
        assert_eq!(reads.map(|read| gpu.fetch_read(read)), [bytes_of(RED).to_vec(), vec![9, 11]]);
        if gpu.can_sample(SurfaceFormat::Dxt1) {
            let blocks = gpu.create_texture(TextureKind::Flat, SurfaceFormat::Dxt1, [8, 4, 1], 1, false);
            gpu.write(blocks, &Vec::from_iter(0..16));
            assert_eq!(gpu.fetch_read(gpu.start_read(blocks, rect(5, 1, 1, 1), 0, 0)), Vec::from_iter(8..16));
        }
    });
}

#[test]
fn starting_and_polling_never_wait_and_polling_alone_completes_a_read() {
    on_layered_gpu(|gpu, layer| {
        gpu.finish();
        let submissions = gpu.counters().submissions;
        layer.hold();
        gpu.clear(GREEN);
        let reads = [(); 40].map(|()| call!(gpu, FNAVK_StartBackbufferRead, 0, 0, 1, 1));
        assert!(reads.iter().all(|&read| call!(gpu, FNAVK_IsReadComplete, read) == 0));
        call!(gpu, FNAVK_CancelRead, reads[0]);
        layer.release();
        while call!(gpu, FNAVK_IsReadComplete, reads[39]) == 0 {
            std::thread::yield_now();
        }
        assert_eq!(gpu.fetch_read(reads[39]), bytes_of(GREEN));
        assert_eq!(gpu.counters().submissions, submissions + 1);
    });
}

#[test]
fn a_read_in_every_frame_makes_no_new_buffers() {
    on_layered_gpu(|gpu, layer| {
        let mut reads = std::collections::VecDeque::new();
        let mut record = |frames| {
            for _ in 0..frames {
                gpu.clear(BLUE);
                reads.push_back(call!(gpu, FNAVK_StartBackbufferRead, 0, 0, SIDE, SIDE));
                gpu.swap();
                if reads.len() > 2 {
                    assert_eq!(gpu.fetch_read(reads.pop_front().unwrap()), bytes_of(BLUE).repeat(SIDE.pow(2) as usize));
                }
            }
            layer.calls("vkCreateBuffer")
        };
        assert_eq!(record(4), record(40));
    });
}
