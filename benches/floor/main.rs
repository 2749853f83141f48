//! The floor: a bare, single-threaded Vulkan loop that issues the draws of each benchmark workload, with everything
//! made beforehand. It shows how much of a frame's time belongs to the driver and the GPU.
//!
//! `cargo bench --bench floor [-- FRAMES]` needs Vulkan 1.3 with dynamic blend state, and no display.

mod commands;
#[path = "../../tools/src/bench/workloads/definition.rs"]
mod definition;
mod gpu;
mod pipelines;
mod scene;
mod workloads;

use ash::vk;
use definition::{WORKLOADS, Workload};
use gpu::Gpu;
use scene::{FRAMES_IN_FLIGHT, STREAM_BYTES, Scene};
use std::time::{Duration, Instant};
use workloads::Frame;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const WARM_UP_FRAMES: usize = 10;

fn main() -> Result {
    let frames = std::env::args().skip(1).find(|argument| argument != "--bench");
    let frames = frames.map(|count| count.parse().ok().filter(|&count| count >= 2).ok_or("FRAMES must be 2 or more"));
    let frames = frames.transpose()?;
    let gpu = Gpu::open()?;
    let scene = Scene::new(gpu)?;
    println!("{}\n{:18}{:>10}{:>10}{:>10}{:>10}", gpu.name, "ms a frame", "wall", "copy", "record", "gpu");
    for workload in &WORKLOADS {
        let [wall, copy, record, device] = measure(gpu, &scene, workload, frames.unwrap_or(workload.frames))?;
        println!("{:18}{wall:10.3}{copy:10.3}{record:10.3}{device:10.3}", workload.name);
    }
    Ok(())
}

/// Mean milliseconds a frame: on the wall, copying, recording, and on the GPU.
fn measure(gpu: &Gpu, scene: &Scene, workload: &Workload, frames: usize) -> Result<[f64; 4]> {
    // Each frame has bytes of its own, as in a replayed trace, so that the copy does not run from the cache.
    let mut random = fastrand::Rng::with_seed(1);
    let source: Vec<_> = (0..frames).map(|_| workloads::bytes(workload, &mut random, scene)).collect();
    let slots = (0..FRAMES_IN_FLIGHT).map(|_| gpu.commands()).collect::<Result<Vec<_>>>()?;
    let queries =
        vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2 * frames as u32);
    // SAFETY: the description is complete.
    let queries = unsafe { gpu.device.create_query_pool(&queries, None)? };

    let warm_up = WARM_UP_FRAMES.min(frames / 2);
    let (mut start, mut copying, mut recording) = (Instant::now(), Duration::ZERO, Duration::ZERO);
    for (number, bytes) in source.iter().enumerate() {
        if number == warm_up {
            slots.iter().try_for_each(|slot| slot.wait())?;
            (start, copying, recording) = (Instant::now(), Duration::ZERO, Duration::ZERO);
        }
        let (commands, base) = (&slots[number % FRAMES_IN_FLIGHT], number % FRAMES_IN_FLIGHT * STREAM_BYTES);
        commands.wait()?;
        let began = Instant::now();
        scene.stream.write(base, bytes);
        let copied = Instant::now();
        commands.record(|| {
            commands.timed(queries, 2 * number as u32, || {
                workloads::record(&Frame { workload, scene, commands, number, base })
            });
        })?;
        copying += copied - began;
        recording += copied.elapsed();
        commands.submit()?;
        if number == 0 {
            check(&gpu.read(&scene.color, commands::Use::COLOR)?, workload)?;
        }
    }
    slots.iter().try_for_each(|slot| slot.wait())?;
    let wall = start.elapsed();

    let mut stamps = vec![0u64; 2 * frames];
    // SAFETY: every query has been written, and has room in `stamps`.
    unsafe { gpu.device.get_query_pool_results(queries, 0, &mut stamps, vk::QueryResultFlags::TYPE_64)? };
    let ticks: u64 = stamps.chunks(2).skip(warm_up).map(|pair| pair[1] - pair[0]).sum();
    let device = Duration::from_secs_f64(ticks as f64 * f64::from(gpu.limits.timestamp_period) / 1e9);
    Ok([wall, copying, recording, device].map(|time| time.as_secs_f64() * 1e3 / (frames - warm_up) as f64))
}

/// A loop that drew nothing would be fast too.
fn check(picture: &[u8], workload: &Workload) -> Result {
    let painted = picture.chunks(4).filter(|pixel| pixel[..3] != [0; 3]).count();
    let wanted = workloads::painted(workload);
    if painted.abs_diff(wanted) > wanted / 5 {
        return Err(format!("{} painted {painted} pixels, not about {wanted}", workload.name).into());
    }
    Ok(())
}
