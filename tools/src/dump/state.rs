//! Follows a trace's calls without a device, to know what is in force at each draw.

use std::collections::BTreeMap;
use std::rc::Rc;

use FNA3D::effect::Effect;
use FNA3D::trace::{self, Call, Kind, Slots, Target, Visitor};
use FNA3D::xna::Stage;
use serde_json::Value;

use super::applied::{Applied, name};
use super::names;

#[derive(Clone)]
struct Loaded {
    effect: Rc<Effect>,
    technique: usize,
    /// As the last `ApplyEffect` stored them. Empty before the first.
    values: Rc<[u8]>,
    /// What `EndPassRestore` will bring back.
    saved: [Option<Rc<Applied>>; 2],
}

#[derive(Default)]
pub struct State {
    pub frame: u64,
    /// The draws so far in this frame.
    pub draws: u64,
    pub marker: Option<String>,
    pub targets: Vec<Target>,
    /// Indexed by `Stage`.
    pub stages: [Option<Rc<Applied>>; 2],
    /// The last call of each kind that sets state.
    pub settings: BTreeMap<&'static str, Call<'static>>,
    /// By stage and register.
    pub samplers: BTreeMap<(Stage, i32), Call<'static>>,
    pub streams: Value,
    /// Each live resource, with the call that made it if that has no data.
    resources: [Slots<Option<Call<'static>>>; Kind::ALL.len()],
    effects: Slots<Option<Loaded>>,
}

/// A copy of a call that borrows nothing, if it is one that is remembered.
fn detached(call: &Call) -> Option<Call<'static>> {
    macro_rules! copy {
        ($($name:ident { $($field:ident),* })*) => {
            match *call {
                $(Call::$name { $($field),* } => Some(Call::$name { $($field),* }),)*
                _ => None,
            }
        };
    }
    copy! {
        SetViewport { viewport } SetScissorRect { scissor } ApplyRasterizerState { state } SetBlendState { state }
        SetBlendFactor { blend_factor } SetMultiSampleMask { mask } SetDepthStencilState { state }
        SetReferenceStencil { reference } VerifySampler { index, texture, sampler }
        VerifyVertexSampler { index, texture, sampler }
        CreateTexture2D { format, width, height, level_count, is_render_target }
        CreateTexture3D { format, width, height, depth, level_count }
        CreateTextureCube { format, size, level_count, is_render_target }
    }
}

impl State {
    /// The call that made a live texture.
    pub fn texture(&self, texture: trace::Texture) -> Option<&Call<'static>> {
        self.resources[Kind::Texture as usize].get(texture.0)?.as_ref()
    }

    /// The slot that the next resource of a kind will take.
    pub fn next_slot(&self, kind: Kind) -> u64 {
        self.resources[kind as usize].next()
    }

    /// The names of an effect's current technique and of one of its passes.
    pub fn pass_names(&self, effect: trace::Effect, pass: u32) -> Option<[String; 2]> {
        let loaded = self.effects.get(effect.0)?.as_ref()?;
        let technique = loaded.effect.techniques().get(loaded.technique)?;
        Some([name(&technique.name), name(&technique.passes.get(pass as usize)?.name)])
    }

    pub fn follow(&mut self, call: &Call) {
        if let Some(kind) = call.creates() {
            self.resources[kind as usize].insert(detached(call));
        } else if let Some((kind, slot)) = call.disposes() {
            self.resources[kind as usize].remove(slot);
        }
        self.draws += u64::from(call.is_draw());
        self.follow_effects(call);
        match *call {
            Call::SwapBuffers { .. } => (self.frame, self.draws, self.marker) = (self.frame + 1, 0, None),
            Call::SetStringMarker { text_with_nul } => self.marker = Some(crate::text::marker(text_with_nul)),
            Call::SetRenderTargets { ref targets, .. } => self.targets.clone_from(targets),
            Call::ApplyVertexBufferBindings { .. } => self.streams = names::describe(call).1["bindings"].take(),
            Call::VerifySampler { index, .. } => self.samplers.extend(detached(call).map(|it| ((Stage::Pixel, index), it))),
            Call::VerifyVertexSampler { index, .. } => {
                self.samplers.extend(detached(call).map(|it| ((Stage::Vertex, index), it)));
            }
            Call::AddDisposeTexture { texture: disposed } => self.samplers.retain(|_, call| {
                !matches!(call, Call::VerifySampler { texture, .. } | Call::VerifyVertexSampler { texture, .. } if *texture == disposed)
            }),
            Call::SetViewport { .. } => self.set("viewport", call),
            Call::SetScissorRect { .. } => self.set("scissor", call),
            Call::ApplyRasterizerState { .. } => self.set("rasterizer", call),
            Call::SetBlendState { .. } => self.set("blend", call),
            Call::SetDepthStencilState { .. } => self.set("depth_stencil", call),
            Call::SetBlendFactor { .. } | Call::SetMultiSampleMask { .. } | Call::SetReferenceStencil { .. } => self.amend(call),
            _ => {}
        }
    }

    fn set(&mut self, name: &'static str, call: &Call) {
        self.settings.extend(detached(call).map(|call| (name, call)));
    }

    /// Puts a value that is set alone into the state that has it too.
    fn amend(&mut self, call: &Call) {
        let (name, own_name) = match call {
            Call::SetBlendFactor { .. } => ("blend", "blend_factor"),
            Call::SetMultiSampleMask { .. } => ("blend", "multi_sample_mask"),
            _ => ("depth_stencil", "reference_stencil"),
        };
        match (self.settings.get_mut(name), call) {
            (Some(Call::SetBlendState { state }), &Call::SetBlendFactor { blend_factor }) => {
                state.blend_factor = blend_factor
            }
            (Some(Call::SetBlendState { state }), &Call::SetMultiSampleMask { mask }) => state.multi_sample_mask = mask,
            (Some(Call::SetDepthStencilState { state }), &Call::SetReferenceStencil { reference }) => {
                state.reference_stencil = reference;
            }
            _ => return self.set(own_name, call),
        }
        self.settings.remove(own_name);
    }

    fn follow_effects(&mut self, call: &Call) {
        match *call {
            Call::CreateEffect { code } => {
                let load =
                    |effect| Loaded { effect: Rc::new(effect), technique: 0, values: Rc::new([]), saved: [None, None] };
                self.effects.insert(Effect::parse(code).ok().map(load));
            }
            Call::CloneEffect { source } => _ = self.effects.insert(self.effects.get(source.0).cloned().flatten()),
            Call::AddDisposeEffect { effect } => _ = self.effects.remove(effect.0),
            Call::SetEffectTechnique { effect, technique } => {
                if let Some(Some(loaded)) = self.effects.get_mut(effect.0) {
                    loaded.technique = technique as usize;
                }
            }
            Call::ApplyEffect { effect, pass, values } => self.apply(effect, pass as usize, Some(values)),
            Call::BeginPassRestore { effect } => self.apply(effect, 0, None),
            Call::EndPassRestore { effect } => {
                if let Some(Some(loaded)) = self.effects.get_mut(effect.0) {
                    self.stages = std::mem::take(&mut loaded.saved);
                }
            }
            _ => {}
        }
    }

    /// Only `BeginPassRestore` comes without values.
    fn apply(&mut self, slot: trace::Effect, pass: usize, values: Option<&[u8]>) {
        let Some(Some(loaded)) = self.effects.get_mut(slot.0) else { return };
        match values {
            Some(values) => loaded.values = values.into(),
            None => loaded.saved = self.stages.clone(),
        }
        let Loaded { effect, technique, values, .. } = loaded.clone();
        let Some(sets) = effect.techniques().get(technique).and_then(|it| Some(it.passes.get(pass)?.sets_stages()))
        else {
            return;
        };
        let applied = Rc::new(Applied { slot: slot.0, effect, technique, pass, values });
        self.stages
            .iter_mut()
            .zip(sets)
            .filter(|&(_, is_set)| is_set)
            .for_each(|(stage, _)| *stage = Some(applied.clone()));
    }
}

/// Lends a call to a closure before the state follows it.
pub struct Follower<'a, F>(pub &'a mut State, pub F);

impl<T, F: FnMut(&State, &Call) -> T> Visitor for Follower<'_, F> {
    type Output = T;

    fn values_length(&self, effect: trace::Effect) -> Option<usize> {
        let parameters = self.0.effects.get(effect.0)?.as_ref()?.effect.parameters();
        Some(parameters.iter().map(trace::stored_length).sum())
    }

    fn visit(&mut self, call: Call) -> T {
        let outcome = self.1(self.0, &call);
        self.0.follow(&call);
        outcome
    }
}
