//! Plays a trace up to one draw, and reports all that the draw saw.

use std::path::Path;
use std::rc::Rc;

use FNA3D::trace::Call;
use FNA3D::xna::{Enumerated, Stage};
use anyhow::{Context, Result, bail};
use indicatif::ProgressBar;
use serde_json::{Map, Value, json};

use super::state::State;
use super::{names, textures};
use crate::frames::Frames;
use crate::library::BUILT_IN;
use crate::player::{Event, Options, Player};
use crate::{files, text};

/// `number` counts the draws of the chosen frames.
pub fn describe(trace: &Path, frames: &Frames, number: u64, out: &Path) -> Result<Value> {
    let mut reader = files::open_trace(trace, &ProgressBar::hidden())?;
    let mut player = Player::new(&BUILT_IN.into(), reader.parameters(), Options { headless: true, ..<_>::default() })?;
    let (mut state, mut passed, mut found) = (State::default(), 0, None);
    while !frames.are_before(state.frame) {
        let (offset, frame) = (reader.offset(), state.frame);
        let watch = |player: &mut Player, call: &Call| {
            if call.is_draw() && frames.contains(state.frame) {
                if passed == number {
                    found = Some((report(player, &state, call, offset, out)?, player.drawn_surfaces()?));
                }
                passed += 1;
            }
            state.follow(call);
            Ok(())
        };
        match player.step_watched(&mut reader, watch).with_context(|| format!("{}, frame {frame}", trace.display()))? {
            None => break,
            Some(Event::Frame(present)) => player.call(present)?,
            Some(Event::Draw | Event::Clear | Event::Other) => {}
        }
        let Some((mut report, before)) = found.take() else { continue };
        let mut targets = Vec::new();
        for (index, ((_, before), (_, after))) in before.iter().zip(&player.drawn_surfaces()?).enumerate() {
            let [before_path, after_path] =
                ["before", "after"].map(|when| out.join(format!("target-{index}-{when}.png")));
            files::save_png(before, &before_path)?;
            files::save_png(after, &after_path)?;
            targets.push(json!({
                "target": text::targets(state.targets.get(index..=index).unwrap_or_default()),
                "changed_pixels": before.pixels().zip(after.pixels()).filter(|(old, new)| old != new).count(),
                "before": before_path.display().to_string(),
                "after": after_path.display().to_string(),
            }));
        }
        report["targets"] = targets.into();
        return Ok(report);
    }
    frames.check(state.frame.max(1))?;
    bail!("there is no draw {number}: the frames have {passed}, counted from 0")
}

/// The arguments of a call, without the name of its one struct.
fn arguments(call: &Call) -> Value {
    let (_, mut arguments) = names::describe(call);
    if arguments.len() == 1 { arguments.values_mut().map(Value::take).next().into() } else { arguments.into() }
}

fn report(player: &mut Player, state: &State, call: &Call, offset: u64, out: &Path) -> Result<Value> {
    let (mut effects, mut samplers) = (Vec::new(), Vec::new());
    for &stage in Stage::ALL {
        let Some(applied) = &state.stages[stage as usize] else { continue };
        let is_in_force = state.stages.each_ref().map(|other| other.as_ref().is_some_and(|it| Rc::ptr_eq(it, applied)));
        if stage == Stage::Vertex || !is_in_force[Stage::Vertex as usize] {
            effects.push(applied.describe(is_in_force));
        }
        for (register, name) in applied.samplers(stage) {
            samplers.push(sampler(player, state, (stage, register), name, out)?);
        }
    }
    Ok(json!({
        "frame": state.frame,
        "draw": state.draws,
        "byte": offset,
        "marker": state.marker,
        "call": names::describe(call).0,
        "arguments": names::describe(call).1,
        "streams": state.streams,
        "states": Map::from_iter(state.settings.iter().map(|(&name, call)| (name.to_owned(), arguments(call)))),
        "effects": effects,
        "textures": samplers,
    }))
}

/// A picture is named for its register, never by the game.
fn sampler(player: &mut Player, state: &State, slot: (Stage, i32), name: Option<String>, out: &Path) -> Result<Value> {
    let (stage, register) = slot;
    let mut report = json!({ "stage": format!("{stage:?}"), "register": register, "name": name, "texture": null });
    let Some(call @ &(Call::VerifySampler { texture, .. } | Call::VerifyVertexSampler { texture, .. })) =
        state.samplers.get(&slot)
    else {
        return Ok(report);
    };
    if let Some(creation) = state.texture(texture).filter(|_| player.is_live(texture)) {
        let path = out.join(format!("{}texture-{register}.png", if stage == Stage::Vertex { "vertex-" } else { "" }));
        let picture = textures::picture(player, texture, creation);
        files::save_png(&picture.with_context(|| format!("cannot read texture {}", texture.0))?, &path)?;
        (report["texture"], report["description"]) = (texture.0.into(), arguments(creation));
        report["picture"] = path.display().to_string().into();
    }
    report["sampler"] = arguments(call)["sampler"].take();
    Ok(report)
}
