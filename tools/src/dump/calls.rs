//! Lists a trace's calls, one to a line. It needs no device, and holds no more than one call in memory.

use std::io::{self, Write};
use std::path::Path;

use FNA3D::trace::{self, Call};
use anyhow::{Context, Result};
use indicatif::ProgressBar;
use serde_json::{Map, Value, json};

use super::state::{Follower, State};
use super::{names, render};
use crate::files;
use crate::frames::Frames;

struct Listing<'a, W> {
    out: &'a mut W,
    is_json: bool,
    /// The frame of the last call that was listed.
    frame: Option<u64>,
}

pub fn list(out: &mut impl Write, trace: &Path, frames: &Frames, is_json: bool) -> Result<()> {
    let mut reader = files::open_trace(trace, &ProgressBar::hidden())?;
    let (mut state, mut listing) = (State::default(), Listing { out, is_json, frame: None });
    let (_, device) = names::describe(&Call::CreateDevice { parameters: reader.parameters(), debug_mode: 0 });
    if is_json {
        write!(listing.out, "{{\"device\":{},\"frames\":[", device["parameters"])?;
    } else {
        writeln!(listing.out, "Device {}", render::inline(&device["parameters"]))?;
    }
    let mut outcome = Ok(());
    while outcome.is_ok() && !frames.are_before(state.frame) {
        let offset = reader.offset();
        let show = |state: &State, call: &Call| frames.contains(state.frame).then(|| listing.add(state, call, offset));
        match reader.next(&mut Follower(&mut state, show)) {
            Ok(Some(written)) => written.unwrap_or(Ok(()))?,
            Ok(None) => break,
            Err(cut @ trace::Error::Cut { .. }) => {
                eprintln!("warning: {cut}, and is listed up to there");
                break;
            }
            Err(error) => outcome = Err(error),
        }
    }
    // What was read before any damage is still a whole document.
    if is_json {
        writeln!(listing.out, "{}]}}", if listing.frame.is_some() { "\n]}" } else { "" })?;
    }
    outcome.with_context(|| format!("{}, frame {}", trace.display(), state.frame))?;
    // The calls after the last present count as a frame here.
    frames.check(state.frame.max(listing.frame.map_or(1, |last| last + 1)))
}

impl<W: Write> Listing<'_, W> {
    fn add(&mut self, state: &State, call: &Call, offset: u64) -> io::Result<()> {
        let (name, mut arguments) = names::describe(call);
        if let Call::ApplyEffect { effect, pass, .. } = *call
            && let Some([technique, pass]) = state.pass_names(effect, pass)
        {
            arguments.extend([("technique_name".to_owned(), technique.into()), ("pass_name".to_owned(), pass.into())]);
        }
        let (draw, created) =
            (call.is_draw().then_some(state.draws), call.creates().map(|it| (it, state.next_slot(it))));
        let last = self.frame.replace(state.frame);
        if self.is_json {
            match last {
                Some(last) if last == state.frame => write!(self.out, ",")?,
                Some(_) => write!(self.out, "\n]}},{{\"frame\":{},\"calls\":[", state.frame)?,
                None => write!(self.out, "{{\"frame\":{},\"calls\":[", state.frame)?,
            }
            let mut record = Map::from_iter([("call".to_owned(), json!(name)), ("byte".to_owned(), json!(offset))]);
            record.extend(draw.map(|draw| ("draw".to_owned(), draw.into())));
            record.extend(created.map(|(_, slot)| ("creates".to_owned(), slot.into())));
            record.insert("arguments".into(), arguments.into());
            return write!(self.out, "\n{}", Value::from(record));
        }
        if last != Some(state.frame) {
            writeln!(self.out, "\nFrame {}", state.frame)?;
        }
        let draw = draw.map(|draw| format!("draw {draw}")).unwrap_or_default();
        let created = created.map(|(kind, slot)| format!(" -> {kind:?} {slot}")).unwrap_or_default();
        writeln!(self.out, "{draw:>10}  {}{created}", format!("{name} {}", render::fields(&arguments)).trim_end())
    }
}
