//! Runs Direct3D 9 bytecode on the CPU, after Microsoft's reference. It shares nothing with the library.
//!
//! A GPU may round differently, and a comparison can turn that into any difference at all. So a program runs several
//! times with noise on each inexact result, and the spread of its outputs says how closely a GPU must agree. One run
//! has no noise, since a GPU gets equal results from equal operations, and so can meet a tie.

mod flow;
mod operations;
mod texture;
mod tokens;

pub use texture::{TEXTURE_SIDE, texel};

use FNA3D::xna::TextureKind;
use tokens::*;

pub type Vector = [f32; 4];

const KINDS: usize = 20;
/// Of each kind, as far as the tests go.
const REGISTERS: usize = 24;

/// What a program can read. Attribute N is the vertex input or texture coordinate N. Colour N is an eighth of it plus
/// a half, which never saturates.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    pub floats: [Vector; 16],
    pub ints: [[i32; 4]; 2],
    pub bools: [bool; 4],
    pub attributes: [Vector; 4],
    pub texture_kind: TextureKind,
    /// The four matrix entries, the luminance scale and its offset.
    pub bump: [f32; 6],
}

/// The range of right answers.
#[derive(Clone, Copy, Debug)]
pub struct Expected {
    low: f32,
    high: f32,
}

impl Expected {
    pub fn admits(self, found: f32) -> bool {
        let slack = 2.0 * (self.high - self.low) + 2e-5 * self.high.abs() + 1e-6;
        (self.low - slack..=self.high + slack).contains(&bounded(found))
    }
}

/// Drivers may overflow a step sooner or later, so all huge values count as the same.
fn bounded(value: f32) -> f32 {
    value.clamp(-1e30, 1e30)
}

pub struct Program {
    is_pixel: bool,
    /// As in 0x14 for model 1.4.
    model: u32,
    instructions: Vec<Instruction>,
}

impl Program {
    /// The final `r0`, or `killed` for a killed pixel. A component is `None` where Direct3D 9 allows many answers.
    pub fn expect(&self, inputs: &Inputs, killed: Vector) -> [Option<Expected>; 4] {
        let runs: Option<Vec<Vector>> = (0..9).map(|seed| Machine::new(self, inputs, seed).result(killed)).collect();
        [0, 1, 2, 3].map(|lane| {
            let values = runs.as_ref()?.iter().map(|run| bounded(run[lane]));
            let (low, high) = (values.clone().reduce(f32::min)?, values.reduce(f32::max)?);
            (high - low <= 0.01 * (1.0 + high.abs().min(low.abs()))).then_some(Expected { low, high })
        })
    }
}

struct Machine<'a> {
    program: &'a Program,
    inputs: &'a Inputs,
    noise: fastrand::Rng,
    amplitude: f64,
    /// By register type and number. Booleans and addresses are kept as floats.
    registers: Vec<Vector>,
    coordinates: [Vector; 4],
    /// The rows of a texture matrix so far.
    rows: Vec<f32>,
    killed: bool,
    undefined: bool,
}

impl<'a> Machine<'a> {
    fn new(program: &'a Program, inputs: &'a Inputs, seed: u64) -> Self {
        let mut machine = Self {
            program,
            inputs,
            noise: fastrand::Rng::with_seed(seed),
            amplitude: if seed == 0 { 0.0 } else { 2e-5 },
            registers: vec![[0.0; 4]; KINDS * REGISTERS],
            coordinates: inputs.attributes,
            rows: Vec::new(),
            killed: false,
            undefined: false,
        };
        if program.is_pixel {
            machine.coordinates = inputs.attributes.map(|vector| vector.map(|lane| machine.roughly(lane.into())));
        }
        let are_colors = program.is_pixel && program.model < 0x30;
        let colors = machine.coordinates.map(|vector| vector.map(|lane| lane / 8.0 + 0.5));
        let mut fill = |kind: u32, values: &[Vector]| {
            machine.registers[kind as usize * REGISTERS..][..values.len()].copy_from_slice(values);
        };
        fill(INPUT, if are_colors { &colors } else { &machine.coordinates });
        fill(FLOAT, &inputs.floats);
        fill(INT, &inputs.ints.map(|ints| ints.map(|int| int as f32)));
        fill(BOOL, &inputs.bools.map(|flag| [f32::from(flag); 4]));
        if program.is_pixel && program.model >= 0x14 {
            fill(ADDRESS_OR_TEXTURE, &machine.coordinates);
        }
        for instruction in &program.instructions {
            if let Some(literal) = instruction.literal {
                *machine.at(instruction.operands[0].register()) = literal;
            }
        }
        if program.is_pixel && program.model < 0x20 {
            for number in 0..REGISTERS as i32 {
                let constant = machine.at((FLOAT, number));
                *constant = constant.map(|lane| lane.clamp(-1.0, 1.0));
            }
        }
        machine
    }

    fn result(mut self, killed: Vector) -> Option<Vector> {
        self.run(0);
        (!self.undefined).then(|| if self.killed { killed } else { self.get((TEMPORARY, 0)) })
    }

    /// The result of IEEE arithmetic: certain if a float can hold it.
    fn rounded(&mut self, exact: f64) -> f32 {
        match exact as f32 {
            tiny if tiny.is_subnormal() && self.noise.bool() => 0.0,
            nearest if f64::from(nearest) == exact => nearest,
            _ => (exact * (1.0 + self.jitter())) as f32,
        }
    }

    /// The result of a function that hardware approximates.
    fn approximately(&mut self, exact: f64) -> f32 {
        let perturbed = exact * (1.0 + self.jitter());
        self.rounded(perturbed)
    }

    /// The same, for a function whose error does not shrink with its value.
    fn roughly(&mut self, exact: f64) -> f32 {
        let perturbed = exact + self.jitter();
        self.approximately(perturbed)
    }

    fn jitter(&mut self) -> f64 {
        (self.noise.f64() - 0.5) * self.amplitude
    }

    fn get(&self, (kind, number): (u32, i32)) -> Vector {
        if (number as usize) < REGISTERS {
            self.registers[kind as usize * REGISTERS + number as usize]
        } else {
            [0.0; 4]
        }
    }

    fn at(&mut self, (kind, number): (u32, i32)) -> &mut Vector {
        &mut self.registers[kind as usize * REGISTERS..][..REGISTERS][number as usize]
    }

    fn locate(&self, operand: Operand) -> (u32, i32) {
        let (kind, number) = operand.register();
        let offset = operand.address().map_or(0.0, |address| self.get(address.register())[address.lane(0)]);
        (kind, number.saturating_add(offset as i32))
    }

    fn read(&mut self, operand: Operand) -> Vector {
        let stored = self.get(self.locate(operand));
        let swizzled = [0, 1, 2, 3].map(|lane| f64::from(stored[operand.lane(lane)]));
        swizzled.map(|x| {
            self.rounded(match operand.modifier() {
                0 => x,
                1 => -x,
                2 => x - 0.5,
                3 => 0.5 - x,
                4 => 2.0 * x - 1.0,
                5 => 1.0 - 2.0 * x,
                6 | 13 => 1.0 - x,
                7 => 2.0 * x,
                8 => -2.0 * x,
                by @ (9 | 10) if swizzled[by as usize - 7] == 0.0 => 1.0,
                by @ (9 | 10) => x / swizzled[by as usize - 7],
                11 => x.abs(),
                _ => -x.abs(),
            })
        })
    }

    /// The components that an instruction may change.
    fn enabled(&mut self, instruction: &Instruction) -> impl Iterator<Item = usize> + use<> {
        let target = instruction.operands[0];
        let predicate = instruction.predicate.map_or([1.0; 4], |predicate| self.read(predicate));
        (0..4).filter(move |&lane| target.writes(lane) && predicate[lane] != 0.0)
    }

    fn write(&mut self, instruction: &Instruction, value: Vector) {
        let target = instruction.operands[0];
        let register = self.locate(target);
        for lane in self.enabled(instruction) {
            self.undefined |= value[lane].is_nan();
            let scaled = value[lane] * target.scale();
            self.at(register)[lane] = if target.saturates() { scaled.clamp(0.0, 1.0) } else { scaled };
        }
    }
}
