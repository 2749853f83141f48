//! Plays a trace, and reads one pixel of the bound targets around each draw and clear.

use std::io::Write;
use std::path::Path;

use FNA3D::trace::Call;
use FNA3D::xna::SurfaceFormat;
use anyhow::{Context, Result};
use indicatif::ProgressBar;
use serde_json::{Value, json};

use super::state::State;
use super::{names, render};
use crate::frames::Frames;
use crate::library::BUILT_IN;
use crate::player::{Event, Options, Player};
use crate::{files, text};

/// Formats with a byte for each channel give 0 to 255, as XNA's `Color` does. Others give what a shader would sample.
fn color(format: SurfaceFormat, texel: &[u8]) -> Value {
    let channels = format.decode(texel).into_iter();
    match format {
        SurfaceFormat::Color | SurfaceFormat::ColorBgra | SurfaceFormat::ColorSrgb => {
            channels.map(|value| (value * 255.0).round() as u8).collect()
        }
        _ => channels.map(names::float).collect(),
    }
}

pub fn list(out: &mut impl Write, trace: &Path, frames: &Frames, point: [i32; 2], is_json: bool) -> Result<()> {
    let mut reader = files::open_trace(trace, &ProgressBar::hidden())?;
    let mut player = Player::new(&BUILT_IN.into(), reader.parameters(), Options { headless: true, ..<_>::default() })?;
    let (mut state, mut changes, mut is_inside) = (State::default(), Vec::new(), false);
    while !frames.are_before(state.frame) {
        let (frame, draws, mut before) = (state.frame, state.draws, Vec::new());
        let watch = |player: &mut Player, call: &Call| {
            if frames.contains(frame) && (call.is_draw() || matches!(call, Call::Clear { .. })) {
                before = player.drawn_texels(point)?;
            }
            state.follow(call);
            Ok(())
        };
        let event = player.step_watched(&mut reader, watch);
        let is_draw = match event.with_context(|| format!("{}, frame {frame}", trace.display()))? {
            None => break,
            Some(Event::Frame(present)) => {
                player.call(present)?;
                continue;
            }
            Some(event) => matches!(event, Event::Draw),
        };
        if before.is_empty() {
            continue;
        }
        is_inside = true;
        for ((index, format, old), (.., new)) in before.into_iter().zip(player.drawn_texels(point)?) {
            if old != new {
                changes.push(json!({
                    "frame": frame,
                    "call": if is_draw { "draw" } else { "clear" },
                    "draw": is_draw.then_some(draws),
                    "target": text::targets(state.targets.get(index..=index).unwrap_or_default()),
                    "before": color(format, &old),
                    "after": color(format, &new),
                    "marker": state.marker,
                }));
            }
        }
    }
    frames.check(state.frame.max(1))?;
    let [x, y] = point;
    anyhow::ensure!(is_inside, "nothing was drawn to a target that has a pixel at {x},{y}");
    if is_json {
        return Ok(writeln!(out, "{:#}", json!({ "x": x, "y": y, "changes": changes }))?);
    }
    if changes.is_empty() {
        writeln!(out, "No draw or clear changed the pixel at {x},{y}.")?;
    }
    for change in changes {
        let call = change["draw"].as_u64().map_or("clear".into(), |draw| format!("draw {draw}"));
        let marker = change["marker"].as_str().map(|marker| format!(", under {}", text::quoted(marker)));
        let (target, after) = (change["target"].as_str().unwrap_or_default(), render::inline(&change["after"]));
        writeln!(out, "frame {}, {call}: {after} in {target}{}", change["frame"], marker.unwrap_or_default())?;
    }
    Ok(())
}
