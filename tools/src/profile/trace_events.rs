//! A profile in the trace-event format of Chromium, which Perfetto opens.
//!
//! The GPU's clock is not the host's. Each submission is therefore drawn from the moment when the worker had encoded it
//! and the GPU had finished the one before. Lengths are as measured.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use FNA3D::profile::Work;
use serde_json::{Value, json};

use super::Frame;
use super::listing::{savings, title};

const TRACKS: [&str; 4] = ["Frames", "Markers", "GPU", "Worker"];

fn slice(track: &str, name: &str, span: Range<Duration>, arguments: Value) -> Value {
    let microseconds = |time: Duration| time.as_nanos() as f64 / 1e3;
    let (start, length) = (microseconds(span.start), microseconds(span.end - span.start));
    let thread = TRACKS.iter().position(|&known| known == track).map(|index| index + 1);
    json!({ "name": name, "cat": track, "ph": "X", "pid": 1, "tid": thread, "ts": start, "dur": length, "args": arguments })
}

/// `now` is when the GPU is next free.
fn events_of(frame: &Frame, now: &mut Duration) -> Vec<Value> {
    let mut events = Vec::from_iter(frame.worker.iter().map(|span| slice("Worker", "encode", span.clone(), json!({}))));
    let (mut first, mut markers) = (None, Vec::<(&str, Range<Duration>)>::new());
    for row in &frame.rows {
        let start = frame.worker[row.submission].end.max(*now);
        *now = start + row.gpu_time().unwrap_or_default();
        first.get_or_insert(start);
        let arguments = match &row.work {
            Work::Pass(pass) => json!({
                "targets": *row.targets,
                "draws": pass.draws,
                "first_draw": row.draws.as_ref().map(|draws| draws.start()),
                "markers": Vec::from_iter(row.markers.iter().map(|marker| &**marker)),
                "optimiser": savings(pass),
            }),
            Work::Transfers(..) | Work::Present => json!({}),
        };
        events.push(slice("GPU", &title(row), start..*now, arguments));
        match (row.markers.first(), markers.last_mut()) {
            (Some(marker), Some((last, span))) if **marker == **last => span.end = *now,
            (Some(marker), _) => markers.push((marker, start..*now)),
            (None, _) => {}
        }
    }
    events.extend(markers.into_iter().map(|(name, span)| slice("Markers", name, span, json!({}))));
    events.extend(first.map(|first| slice("Frames", &format!("frame {}", frame.number), first..*now, json!({}))));
    events
}

pub fn save(frames: &[Frame], path: &Path) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    let name = |(id, name)| json!({ "name": "thread_name", "ph": "M", "pid": 1, "tid": id, "args": { "name": name } });
    let mut now = Duration::ZERO;
    let events = (1..).zip(TRACKS).map(name).chain(frames.iter().flat_map(|frame| events_of(frame, &mut now)));
    write!(out, "{{\"traceEvents\":[")?;
    for (index, event) in events.enumerate() {
        write!(out, "{}\n{event}", if index == 0 { "" } else { "," })?;
    }
    writeln!(out, "\n]}}")?;
    out.flush()
}
