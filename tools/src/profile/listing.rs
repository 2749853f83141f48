//! A profile as text.

use std::io::{self, Write};
use std::time::Duration;

use FNA3D::profile::{PassWork, Work};

use super::measure::{Frame, Row};
use crate::text::{counted, quoted};

fn milliseconds(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64() * 1e3)
}

fn transfers(counts: &[(&str, usize)]) -> String {
    Vec::from_iter(counts.iter().map(|&(name, count)| counted(count, name))).join(", ")
}

/// Says what a step is, and for a pass what it draws to.
pub fn title(row: &Row) -> String {
    match &row.work {
        Work::Pass(PassWork { size: [width, height], formats, has_depth, samples, .. }) => {
            let mut words = vec![format!("{width}x{height}")];
            words.extend(formats.iter().map(|format| format!("{format:?}")));
            words.extend(has_depth.then(|| "depth".into()));
            words.extend((*samples > 1).then(|| format!("{samples} samples")));
            let targets = if row.targets.is_empty() { "a deferred clear" } else { &row.targets };
            format!("pass: {targets} ({})", words.join(", "))
        }
        Work::Transfers(counts, Some([width, height])) => format!("{} ({width}x{height})", transfers(counts)),
        Work::Transfers(counts, None) => transfers(counts),
        Work::Present => "present".into(),
    }
}

/// Says what the optimiser did to a pass.
pub fn savings(&PassWork { is_dropped, savings, .. }: &PassWork) -> String {
    let counts = [
        (savings.draws_dropped, "dropped", "draw"),
        (savings.draws_merged, "merged", "draw"),
        (savings.passes_joined, "joined", "pass"),
        (savings.clears_folded, "folded", "clear"),
    ];
    let mut parts = Vec::from_iter(is_dropped.then(|| "dropped the pass".to_owned()));
    for (count, verb, noun) in counts.into_iter().filter(|&(count, ..)| count > 0) {
        parts.push(format!("{verb} {}", counted(count as usize, noun)));
    }
    parts.extend(savings.skips_load.then(|| "skipped a load".into()));
    parts.extend(savings.skips_store.then(|| "skipped a store".into()));
    parts.join(", ")
}

pub fn write(out: &mut impl Write, frames: &[Frame]) -> io::Result<()> {
    for frame in frames {
        write_frame(out, frame)?;
    }
    if frames.iter().flat_map(|frame| &frame.rows).all(|row| row.gpu.is_none()) {
        return writeln!(out, "Nothing was timed: the frames give the GPU no work, or it has no timestamps.");
    }
    let mut sorted = Vec::from_iter(frames);
    sorted.sort_by_cached_key(|frame| frame.gpu_time());
    if let [_, .., slowest] = sorted[..] {
        let median = sorted[sorted.len() / 2];
        let [middle, longest] = [median, slowest].map(|frame| milliseconds(frame.gpu_time()));
        write!(out, "Of {} frames, the median (frame {}) takes the GPU {middle} ms, ", frames.len(), median.number)?;
        writeln!(out, "and the slowest (frame {}) {longest} ms.", slowest.number)?;
    }
    Ok(())
}

fn write_frame(out: &mut impl Write, frame: &Frame) -> io::Result<()> {
    let [gpu, worker] = [frame.gpu_time(), frame.worker_time()].map(milliseconds);
    writeln!(out, "Frame {}: GPU {gpu} ms, worker {worker} ms", frame.number)?;
    writeln!(out, "   GPU ms  share  draws  numbers      step")?;
    let mut heading = None;
    for row in &frame.rows {
        if let Some(first) = row.markers.first().filter(|&first| heading != Some(first)) {
            writeln!(out, "  {}", quoted(first))?;
        }
        heading = row.markers.first().or(heading);
        let time = row.gpu_time().map_or("-".into(), milliseconds);
        let share = row.gpu_time().filter(|time| !time.is_zero()).map(|time| time.div_duration_f64(frame.gpu_time()));
        let share = share.map(|share| format!("{:.0}%", share * 100.0)).unwrap_or_default();
        let (draws, saved) = match &row.work {
            Work::Pass(pass) => (pass.draws.to_string(), savings(pass)),
            Work::Transfers(..) | Work::Present => Default::default(),
        };
        let numbers = match &row.draws {
            Some(draws) if draws.start() == draws.end() => draws.start().to_string(),
            Some(draws) => format!("{}-{}", draws.start(), draws.end()),
            None => String::new(),
        };
        let separator = if saved.is_empty() { "" } else { "; " };
        writeln!(out, "{time:>9} {share:>6} {draws:>6}  {numbers:<12} {}{separator}{saved}", title(row))?;
        for marker in row.markers.iter().skip(1) {
            writeln!(out, "{:40}also {}", "", quoted(marker))?;
        }
    }
    if !frame.dropped_transfers.is_empty() {
        writeln!(out, "  Dropped or deferred: {}", transfers(&frame.dropped_transfers))?;
    }
    writeln!(out)
}
