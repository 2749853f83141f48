//! A child process that takes one measurement of one library for `fnavk bench`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use FNA3D::abi::FNA3D_PresentationParameters;
use FNA3D::trace::Call;
use anyhow::{Context, Result, ensure};
use cpu_time::{ProcessTime, ThreadTime};
use indicatif::ProgressBar;

use crate::files;
use crate::library::Choice;
use crate::player::{Event, Options, Player};

/// Starts each line of figures. Drivers and layers print lines of their own.
pub const HEADING: &str = "fnavk-figures";
/// Printed once the device exists, so that a library that cannot start is told from an effect that it cannot load.
pub const READY: &str = "fnavk-ready";
/// Timing a frame's latency empties the queue. This many frames fill the queue of any library again.
const LATENCY_PERIOD: usize = 8;

/// The figures of a trace, in the order in which they are reported. All but the last are milliseconds.
pub const FIGURES: [&str; 7] =
    ["mean frame", "median frame", "longest frame", "first frame", "game's thread", "whole process", "peak MB"];
pub const LATENCY_FIGURES: [&str; 4] = ["start to done", "longest", "present to done", "idle read-back"];

#[derive(Clone, Copy, clap::Args)]
pub struct Settings {
    /// Frames to play before the clock starts
    #[arg(long, value_name = "FRAMES", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    pub skip: u32,
    /// Reports how long frames take to complete, instead of how fast they follow each other
    #[arg(long)]
    pub latency: bool,
    /// Waits for the display
    #[arg(long, conflicts_with = "headless")]
    pub vsync: bool,
    /// Shows no window. fnavk then presents nothing, while other libraries present to a hidden window
    #[arg(long)]
    pub headless: bool,
}

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long)]
    input: PathBuf,
    #[arg(long)]
    library: Choice,
    /// The first effect to load
    #[arg(long, default_value_t = 0)]
    from: usize,
    /// Saves the last frame before the clock starts
    #[arg(long)]
    picture: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(Arguments { input, library, from, picture, settings }: Arguments) -> Result<()> {
    let options = Options { headless: settings.headless, vsync: settings.vsync, debug: false };
    if input.is_dir() {
        return effects(&input, from, &library, options);
    }
    let mut reader = files::open_trace(&input, &ProgressBar::hidden())?;
    reader.preload()?;
    let launch = Instant::now();
    let mut player = Player::new(&library, reader.parameters(), options)?;
    ensure!(
        player.has_window() || options.headless,
        "there is no display; use --headless or SDL_VIDEO_DRIVER=offscreen"
    );

    let mut next_frame = |player: &mut Player| loop {
        match player.step(&mut reader)? {
            Some(Event::Frame(present)) => return Ok(Some(present)),
            Some(_) => {}
            None => return Ok(None),
        }
    };
    let mut first_frame = None;
    for frame in 1..=settings.skip {
        let Some(present) = next_frame(&mut player)? else { break };
        if frame == settings.skip
            && let Some(path) = &picture
        {
            files::save_png(&player.backbuffer()?, path)?;
        }
        player.call(present)?;
        first_frame.get_or_insert_with(|| since(launch));
    }
    player.finish()?;
    let figures = if settings.latency {
        latency(&mut player, next_frame)?.map(Vec::from)
    } else {
        throughput(&mut player, next_frame)?.map(|Throughput { mean, median, longest, thread, process }| {
            // The trace is in memory too, and is no part of the library.
            let megabytes = peak_bytes().map_or(f64::NAN, |peak| (peak - reader.offset() as f64) / 1e6);
            vec![mean, median, longest, first_frame.unwrap_or(f64::NAN), thread, process, megabytes]
        })
    };
    ensure!(!player.is_closed(), "the window was closed");
    let needed = if settings.latency { LATENCY_PERIOD } else { 1 };
    let too_short =
        || format!("the trace is too short: it needs {} frames, or a lower --skip", settings.skip as usize + needed);
    report(&figures.with_context(too_short)?);
    Ok(())
}

/// Plays up to the next present, and gives that call.
trait NextFrame: FnMut(&mut Player) -> Result<Option<Call<'static>>> {}
impl<F: FnMut(&mut Player) -> Result<Option<Call<'static>>>> NextFrame for F {}

/// Milliseconds a frame.
struct Throughput {
    /// This includes the work that is still queued at the end.
    mean: f64,
    median: f64,
    longest: f64,
    /// The processor time of the thread that makes the calls.
    thread: f64,
    process: f64,
}

fn throughput(player: &mut Player, mut next_frame: impl NextFrame) -> Result<Option<Throughput>> {
    let (thread_start, process_start) = (ThreadTime::try_now()?, ProcessTime::try_now()?);
    let (mut times, mut frame_start) = (Vec::new(), Instant::now());
    while let Some(present) = next_frame(player)? {
        player.call(present)?;
        times.push(since(std::mem::replace(&mut frame_start, Instant::now())));
    }
    // The calls after the last present count too: the GPU works through its queue while they are made.
    player.finish()?;
    if times.is_empty() {
        return Ok(None);
    }
    let frames = times.len() as f64;
    Ok(Some(Throughput {
        mean: (times.iter().sum::<f64>() + since(frame_start)) / frames,
        thread: thread_start.try_elapsed()?.as_secs_f64() * 1e3 / frames,
        process: process_start.try_elapsed()?.as_secs_f64() * 1e3 / frames,
        median: percentile(&times, 0.5),
        longest: percentile(&times, 1.0),
    }))
}

/// The most memory that this process has had resident. Only Linux tells.
fn peak_bytes() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes: f64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024.0)
}

/// The median time to a frame's completion from its start, the longest, the median from its present, and the cost
/// of finding out. A library may wait for the GPU in any call, so only the time from the start, where a game reads its
/// input, is the same thing in all of them.
fn latency(player: &mut Player, mut next_frame: impl NextFrame) -> Result<Option<[f64; 4]>> {
    let (mut from_start, mut from_present, mut idle) = (Vec::new(), Vec::new(), Vec::new());
    for frame in 1.. {
        let start = Instant::now();
        let Some(present) = next_frame(player)? else { break };
        let present_start = Instant::now();
        player.call(present)?;
        if frame % LATENCY_PERIOD == 0 {
            player.finish()?;
            let done = Instant::now();
            from_start.push(since(start));
            from_present.push(since(present_start));
            player.finish()?;
            idle.push(since(done));
        }
    }
    let median = |times| percentile(times, 0.5);
    Ok((!idle.is_empty())
        .then(|| [median(&from_start), percentile(&from_start, 1.0), median(&from_present), median(&idle)]))
}

pub fn effect_files(directory: &Path) -> Result<Vec<PathBuf>> {
    files::find(directory, 16, |name| name.to_ascii_lowercase().ends_with(".fxb"))
}

/// Reports each effect as it loads, since the next one may end the process.
fn effects(directory: &Path, from: usize, library: &Choice, options: Options) -> Result<()> {
    let parameters = FNA3D_PresentationParameters { back_buffer_width: 64, back_buffer_height: 64, ..<_>::default() };
    let mut player = Player::new(library, parameters, Options { headless: true, ..options })?;
    println!("{READY}");
    for path in effect_files(directory)?.iter().skip(from) {
        let code = fs::read(path)?;
        let start = Instant::now();
        let effect = player.create(Call::CreateEffect { code: &code })?;
        let time = since(start);
        ensure!(player.reflection(effect)?.technique(0).is_some(), "{} has no technique", path.display());
        player.call(Call::AddDisposeEffect { effect })?;
        report(&[time]);
    }
    Ok(())
}

fn since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

pub fn report(figures: &[f64]) {
    println!("{HEADING}{}", figures.iter().map(|figure| format!(" {figure}")).collect::<String>());
}

/// Of a list that is not empty.
pub fn percentile(values: &[f64], fraction: f64) -> f64 {
    let index = ((values.len() - 1) as f64 * fraction).round() as usize;
    *values.to_vec().select_nth_unstable_by(index, f64::total_cmp).1
}
