//! Programs give the same results on the GPU as on the interpreter.

use std::cell::RefCell;

use FNA3D::xna::TextureKind;
use fastrand::Rng;
use proptest::prelude::{Strategy, TestCaseError, any};

use crate::harness::*;
use crate::interpreter::{Inputs, Program, TEXTURE_SIDE, Vector, texel};
use crate::programs::{self, Case, lines};
use crate::{random, with_each_kind_of_guard};

/// Each program is drawn this many times with other inputs, each time on two by two pixels.
const DRAWS: usize = 20;
const KILLED: Color = [-77.0; 4];
const BUMP: [f32; 6] = [0.5, -0.25, 0.125, 0.75, 0.5, 0.25];

const PARAMETERS: &str = "float4 Floats[24]; int4 Ints[2]; bool Bools[4];";
const BINDINGS: &str = "\nbind c0, Floats\nbind i0, Ints\nbind b0, Bools\n";
const FEEDER: &str = "vs_2_0|dcl_texcoord0 v0|dcl_texcoord1 v1|dcl_texcoord2 v2|dcl_texcoord3 v3|dcl_position v4|\
                      mov oT0, v0|mov oT1, v1|mov oT2, v2|mov oT3, v3|mov oPos, v4|\
                      def c0, 0.125, 0.5, 0, 0|mad oD0, v0, c0.x, c0.y|mad oD1, v1, c0.x, c0.y";
const DISPLAYER: &str = "ps_2_0|dcl t0|mov oC0, t0";
const ELEMENTS: [FNA3D_VertexElement; 5] = [
    element(0, VertexFormat::Vector4, Usage::TextureCoordinate, 0),
    element(16, VertexFormat::Vector4, Usage::TextureCoordinate, 1),
    element(32, VertexFormat::Vector4, Usage::TextureCoordinate, 2),
    element(48, VertexFormat::Vector4, Usage::TextureCoordinate, 3),
    element(64, VertexFormat::Vector4, Usage::Position, 0),
];

fn edge_value(random: &mut Rng) -> f32 {
    let magnitudes = [0.0, 0.0, 1.0, 0.5, 0.3, 0.75, 1.5, 2.0, 2.5, 0.001, 200.0, f32::INFINITY];
    magnitudes[random.usize(..magnitudes.len())] * if random.bool() { 1.0 } else { -1.0 }
}

/// With no huge constant, a pixel shader leaves out the guards that its ranges make needless.
fn finite_edge_value(random: &mut Rng) -> f32 {
    edge_value(random).clamp(-1e9, 1e9)
}

fn ordinary_value(random: &mut Rng) -> f32 {
    random.f32() * 4.0 - 2.0
}

struct Draw {
    inputs: Inputs,
    /// How the attributes change from one pixel to the next, in x and in y.
    slopes: [[Vector; 4]; 2],
}

impl Draw {
    fn new(random: &mut Rng, case: &Case, constant: fn(&mut Rng) -> f32) -> Self {
        let mut vectors = |low: f32, span: f32| [(); 4].map(|()| [(); 4].map(|()| low + random.f32() * span));
        let (attributes, slopes) = (vectors(-0.3, 1.4), [vectors(-0.3, 0.6), vectors(-0.3, 0.6)]);
        let inputs = Inputs {
            floats: [(); 16].map(|()| [(); 4].map(|()| constant(random))),
            ints: [(); 2].map(|()| [random.i32(-1..5), random.i32(0..8), random.i32(-3..4), 0]),
            bools: [(); 4].map(|()| random.bool()),
            attributes,
            texture_kind: case.texture_kind,
            bump: BUMP,
        };
        Self { inputs, slopes }
    }

    /// At a distance from the centre of the first pixel.
    fn attributes(&self, x: f32, y: f32) -> [Vector; 4] {
        let ([along_x, along_y], origin) = (self.slopes, self.inputs.attributes);
        [0, 1, 2, 3].map(|n| [0, 1, 2, 3].map(|lane| origin[n][lane] + x * along_x[n][lane] + y * along_y[n][lane]))
    }

    /// A pixel shader gets a quad. A vertex shader gets a point on each pixel, so that nothing is interpolated.
    fn submit(&self, gpu: &Gpu, effect: Effect, buffer: Buffer, is_pixel: bool) {
        let (near, far) = if is_pixel { (-0.5, 1.5) } else { (0.0, 1.0) };
        let vertices = [(near, near), (far, near), (near, far), (far, far)].map(|(x, y)| {
            let [a, b, c, d] = self.attributes(x, y);
            [a, b, c, d, gpu.position(x + 0.5, y + 0.5, 0.5)]
        });
        effect.set("Floats", &self.inputs.floats);
        effect.set("Ints", &self.inputs.ints);
        effect.set("Bools", &self.inputs.bools.map(|flag| [i32::from(flag), 0, 0, 0]));
        gpu.apply(effect);
        gpu.write_buffer(buffer, 0, &vertices, SetDataOptions::Discard);
        gpu.bind_vertices(&[buffer.binding(size_of_val(&vertices[0]), &ELEMENTS)], 0);
        let (kind, count) = if is_pixel { (PrimitiveType::TriangleStrip, 2) } else { (PrimitiveType::PointList, 4) };
        gpu.draw_primitives(kind, 0, count);
    }
}

fn effect_for(gpu: &Gpu, case: &Case) -> Effect {
    let tested = case.source().replacen('\n', BINDINGS, 1);
    let (vertex, pixel) = if case.is_pixel() { (lines(FEEDER), tested) } else { (tested, lines(DISPLAYER)) };
    let states = ["Mat00", "Mat01", "Mat10", "Mat11", "LScale", "LOffset"].into_iter().zip(BUMP);
    let bump = String::from_iter(states.map(|(name, value)| format!("BumpEnv{name}[1] = {value}; ")));
    gpu.effect(&one_pass(PARAMETERS, &vertex, &pixel).replace("pass First {", &format!("pass First {{ {bump}")))
}

fn texture_for(gpu: &Gpu, kind: TextureKind, slot: i32) -> Texture {
    let size = [[TEXTURE_SIDE, TEXTURE_SIDE, 1], [1; 3], [TEXTURE_SIDE; 3]][kind as usize];
    let texture = gpu.create_texture(kind, SurfaceFormat::Color, size, 1, false);
    let mut texels = (0..).flat_map(|index| texel(slot, index));
    texture.parts().for_each(|part| gpu.write(part, &Vec::from_iter(texels.by_ref().take(part.length()))));
    texture
}

/// The textures and the vertex buffer that every program is drawn with.
struct Scene<'a> {
    gpu: &'a Gpu,
    buffer: Buffer,
    /// One for each kind of texture and each slot.
    textures: Vec<[Texture; 6]>,
}

impl<'a> Scene<'a> {
    fn new(gpu: &'a Gpu) -> Self {
        let textures = TextureKind::ALL.iter().map(|&kind| [0, 1, 2, 3, 4, 5].map(|slot| texture_for(gpu, kind, slot)));
        Self { gpu, buffer: gpu.vertex_buffer(true, 4 * size_of::<[Vector; 5]>()), textures: textures.collect() }
    }

    /// Draws each program with inputs from `seed`, and then judges each.
    fn run(&self, cases: &[Case], constant: fn(&mut Rng) -> f32, seed: u64) -> Vec<Result<f32, String>> {
        let (gpu, mut random) = (self.gpu, Rng::with_seed(seed));
        let target = gpu.bind_float_target(2 * DRAWS as i32, 2 * cases.len() as i32);
        gpu.clear(KILLED);
        let draw_case = |(row, case): (i32, &Case)| {
            for (slot, &texture) in (0..).zip(&self.textures[case.texture_kind as usize]) {
                gpu.set_texture(slot, texture, POINT);
                if slot < 4 {
                    gpu.set_vertex_texture(slot, texture, POINT);
                }
            }
            let effect = effect_for(gpu, case);
            Vec::from_iter((0..DRAWS as i32).map(|column| {
                let (draw, area) = (Draw::new(&mut random, case, constant), rect(2 * column, 2 * row, 2, 2));
                gpu.set_viewport(area);
                draw.submit(gpu, effect, self.buffer, case.is_pixel());
                (draw, area)
            }))
        };
        let drawn = Vec::from_iter((0..).zip(cases).map(draw_case));
        let picture = gpu.resolved(target);
        cases.iter().zip(&drawn).map(|(case, draws)| judge(case, draws, &picture)).collect()
    }
}

/// Fails unless the interpreter is sure of `share` of each program's results, and the GPU agrees on all of those.
fn compare(gpu: &Gpu, cases: &[Case], constant: fn(&mut Rng) -> f32, share: f32) {
    let outcomes = Scene::new(gpu).run(cases, constant, 3);
    let faults = cases.iter().zip(&outcomes).filter_map(|(case, outcome)| match outcome {
        Ok(sure) if *sure >= share => None,
        Ok(sure) => Some(format!("{case:?}: only {sure} of the results could be checked\n")),
        Err(fault) => Some(format!("{case:?}: {fault}\n")),
    });
    let faults = String::from_iter(faults);
    assert!(faults.is_empty(), "{faults}");
    assert_mostly_checked(&Vec::from_iter(outcomes.into_iter().flatten()));
}

fn assert_mostly_checked(shares: &[f32]) {
    let mean = shares.iter().sum::<f32>() / shares.len() as f32;
    assert!(mean > 0.75, "only {mean} of all results could be checked");
}

/// Returns the share of results that were checked.
fn judge(case: &Case, draws: &[(Draw, Rect)], picture: &Picture) -> Result<f32, String> {
    let program = Program::new(&case.bytecode());
    let mut checked = 0;
    for (draw, area) in draws {
        for (x, y) in pixels_of(rect(0, 0, 2, 2)) {
            let inputs = Inputs { attributes: draw.attributes(x as f32, y as f32), ..draw.inputs.clone() };
            let (found, expected) = (picture.at(area.x + x, area.y + y), program.expect(&inputs, KILLED));
            if expected.iter().zip(found).any(|(range, found)| range.is_some_and(|range| !range.admits(found))) {
                return Err(format!("{found:?} is not in {expected:?} for {inputs:?}"));
            }
            checked += expected.iter().flatten().count();
        }
    }
    Ok(checked as f32 / (16 * draws.len()) as f32)
}

#[test]
fn arithmetic_and_modifiers_on_edge_values() {
    with_each_kind_of_guard(|gpu| compare(gpu, &programs::arithmetic(), edge_value, 0.3));
}

#[test]
fn flow_control_and_addressing_on_edge_values() {
    on_gpu(|gpu| compare(gpu, &programs::flow_control(), edge_value, 0.3));
}

#[test]
fn texture_instructions() {
    on_gpu(|gpu| compare(gpu, &programs::textures(), ordinary_value, 0.5));
}

/// `FNAVK_PROGRAMS` sets how many are drawn.
#[test]
fn random_programs() {
    let count: u32 = std::env::var("FNAVK_PROGRAMS").map_or(21, |count| count.parse().unwrap());
    on_gpu(|gpu| {
        let (scene, shares) = (Scene::new(gpu), RefCell::new(Vec::new()));
        for (seed, model) in (0..).zip(random::MODELS) {
            let mut runner = random::runner(count.div_ceil(random::MODELS.len() as u32), seed);
            let outcome = runner.run(&(random::program(model), any::<u64>().no_shrink()), |(case, inputs)| {
                let constant = if inputs.is_multiple_of(2) { ordinary_value } else { finite_edge_value };
                let share = scene.run(&[case], constant, inputs).remove(0).map_err(TestCaseError::fail)?;
                shares.borrow_mut().push(share);
                Ok(())
            });
            outcome.unwrap_or_else(|error| panic!("{error}"));
        }
        assert_mostly_checked(&shares.take());
    });
}
