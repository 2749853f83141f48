//! A child process that plays a trace and sends its pictures to `fnavk compare`.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};

use anyhow::{Context, Result, ensure};
use image::RgbImage;
use indicatif::ProgressBar;

use crate::files;
use crate::library::Choice;
use crate::player::{Event, Options, Player};

/// Starts the line before each picture's pixels. Drivers and layers print lines of their own.
const HEADING: &str = "fnavk-picture ";

#[derive(clap::Args)]
pub struct Arguments {
    trace: PathBuf,
    #[arg(long)]
    library: Choice,
    /// The first finished frame to send
    #[arg(long)]
    from: u64,
    /// Sends what each draw and clear of this frame leaves, instead of every finished frame
    #[arg(long)]
    within: Option<u64>,
}

pub fn run(Arguments { trace, library, from, within }: Arguments) -> Result<()> {
    let mut reader = files::open_trace(&trace, &ProgressBar::hidden())?;
    let mut player = Player::new(&library, reader.parameters(), Options { headless: true, ..Options::default() })?;
    let (mut frame, mut draw) = (0, 0);
    while let Some(event) = player.step(&mut reader)? {
        let step = match event {
            Event::Frame(_) if within == Some(frame) => break,
            Event::Frame(present) => {
                if within.is_none() && frame >= from {
                    send("", &player.backbuffer()?)?;
                }
                player.call(present)?;
                frame += 1;
                continue;
            }
            Event::Draw if within == Some(frame) => {
                draw += 1;
                format!("draw {}", draw - 1)
            }
            Event::Clear if within == Some(frame) => format!("the clear before draw {draw}"),
            _ => continue,
        };
        for (surface, picture) in player.drawn_surfaces()? {
            send(&format!("{step}, which ends at byte {}, in {surface}", reader.offset()), &picture)?;
        }
    }
    Ok(())
}

fn send(place: &str, picture: &RgbImage) -> io::Result<()> {
    let mut out = io::stdout().lock();
    writeln!(out, "\n{HEADING}{} {} {place}", picture.width(), picture.height())?;
    out.write_all(picture)?;
    out.flush()
}

pub struct Probe<'a> {
    library: &'a Choice,
    child: Child,
    output: BufReader<ChildStdout>,
}

impl<'a> Probe<'a> {
    pub fn start(library: &'a Choice, trace: &Path, from: u64, within: Option<u64>) -> Result<Self> {
        let mut command = library.in_own_process("probe")?;
        command.arg(format!("--from={from}"));
        command.args(within.map(|frame| format!("--within={frame}"))).arg("--").arg(trace);
        let mut child = command.stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(child.stdout.take().context("the child has no output")?);
        Ok(Self { library, child, output })
    }

    /// The next picture, after a description of where in the frame it was taken.
    pub fn receive(&mut self) -> Result<Option<(String, RgbImage)>> {
        for line in self.output.by_ref().split(b'\n') {
            let line = String::from_utf8_lossy(&line?).into_owned();
            let fields: Vec<&str> = line.strip_prefix(HEADING).unwrap_or("").splitn(3, ' ').collect();
            if let [width, height, place] = fields[..] {
                let mut picture = RgbImage::new(width.parse()?, height.parse()?);
                self.output.read_exact(&mut picture).with_context(|| format!("{} stopped", self.library))?;
                return Ok(Some((place.into(), picture)));
            }
        }
        let status = self.child.wait()?;
        ensure!(status.success(), "{} could not play the trace ({status})", self.library);
        Ok(None)
    }
}

impl Drop for Probe<'_> {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
