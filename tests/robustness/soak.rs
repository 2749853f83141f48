//! Long runs, in which nothing may grow. They run without validation, whose own records do.

use crate::harness::*;
use crate::scene::draw_scene;
use crate::{process_status, scaled};

/// What is in use, with the growth that is still flat: a few more frames may be in flight, or a table may have doubled.
const GAUGES: [(&str, u64); 6] = [
    ("heap bytes", 256 << 10),
    ("Vulkan objects", 64),
    ("Vulkan bytes", 8 << 20),
    ("resident KiB", 24 << 10),
    ("threads", 0),
    ("open files", 0),
];

fn read_gauges(layer: &Layer) -> [u64; GAUGES.len()] {
    [
        heap::live_bytes() as u64,
        layer.live_objects().values().sum::<i64>() as u64,
        layer.allocated().total(),
        process_status("VmRSS"),
        process_status("Threads"),
        std::fs::read_dir("/proc/self/fd").unwrap().count() as u64,
    ]
}

/// Compares the peaks of the first and the last third of the steps, since caches fill and start again.
fn assert_flat(layer: &Layer, steps: usize, mut step: impl FnMut(usize)) {
    let mut peaks = [[0; GAUGES.len()]; 3];
    for number in 0..steps {
        step(number);
        let peak = &mut peaks[3 * number / steps];
        peak.iter_mut().zip(read_gauges(layer)).for_each(|(peak, now)| *peak = now.max(*peak));
    }
    for ((name, slack), (early, late)) in GAUGES.into_iter().zip(peaks[0].into_iter().zip(peaks[2])) {
        println!("{name}: {early}, then {late}");
        assert!(late <= early + slack, "the {name} grow");
    }
}

fn churning_frame(gpu: &Gpu, source: Effect, number: usize) {
    let side = 4 + (number % 13) as i32;
    let (target, effect) = (gpu.target(side, 8), gpu.clone_effect(source));
    let depth = gpu.depth_for(target, DepthFormat::D24S8);
    gpu.set_targets(&[target], Some(depth));
    let vertices = gpu.vertex_buffer(number.is_multiple_of(2), 1000 * side as usize);
    gpu.write_buffer(vertices, 0, &gpu.triangles(quad(target.area())), SetDataOptions::None);
    gpu.apply(effect);
    let query = gpu.measure(gpu.query(), || {
        for _ in 0..8 {
            let texture = gpu.texture(1, 1);
            gpu.write(texture, &bytes_of(numbered(number)));
            gpu.set_texture(0, texture, POINT);
            gpu.draw_stored(vertices, 0, 1);
            gpu.dispose_texture(texture);
        }
    });
    gpu.bind_backbuffer();
    gpu.show(rect(0, 0, 2, 2), target.texture);
    gpu.dispose_target(target);
    gpu.dispose_depth(depth);
    gpu.dispose_buffer(vertices);
    gpu.dispose_effect(effect);
    call!(gpu, FNA3D_AddDisposeQuery, query.raw);
    gpu.swap();
}

#[test]
fn frames_with_churn_and_resets_stay_flat() {
    const FRAMES_IN_STEP: usize = 20;
    scaled(1_500, 100_000, |frames| {
        let (layer, gpu) = (install_layer(), Gpu::try_create(parameters(SIDE, SIDE), false).unwrap());
        let source = gpu.effect(&one_pass("", PASS_THROUGH, &Shader::Textured.source()));
        assert_flat(&layer, frames / FRAMES_IN_STEP, |step| {
            let multi_sample_count = [0, 4][step % 2];
            gpu.reset(FNA3D_PresentationParameters { multi_sample_count, ..parameters(16 + step as i32 % 9, 16) });
            let numbers = step * FRAMES_IN_STEP..(step + 1) * FRAMES_IN_STEP;
            numbers.clone().for_each(|number| churning_frame(&gpu, source, number));
            assert_eq!(gpu.read_backbuffer(rect(1, 1, 1, 1)), bytes_of(numbered(numbers.end - 1)));
        });
        drop(gpu);
        assert_eq!(layer.live_objects(), [].into());
    });
}

#[test]
fn devices_come_and_go_and_leave_nothing() {
    scaled(9, 200, |cycles| {
        let layer = install_layer();
        assert_flat(&layer, cycles, |_| {
            assert!(draw_scene(&Gpu::try_create(parameters(SIDE, SIDE), false).unwrap()));
            assert_eq!(layer.live_objects(), [].into());
            log::take_infos();
            // A thread that has been joined stays listed for a moment.
            std::thread::sleep(std::time::Duration::from_millis(20));
        });
    });
}
