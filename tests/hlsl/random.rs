//! Random programs agree with a direct evaluation of their source.

use fastrand::Rng;

use crate::generator::{self, Machine, Vector};
use crate::harness::*;
use crate::{draw_at, effect_around, load};

const DRAWS: usize = 16;
const DISCARDED: Color = [-7777.0; 4];

fn inputs(random: &mut Rng) -> Machine {
    let mut vector = || [(); 4].map(|()| f64::from(random.i8(-6..=6)) / 2.0);
    let mut machine = Machine::default();
    (machine.variables, machine.table, machine.matrix) =
        ([(); 8].map(|()| vector()), [(); 4].map(|()| vector()), [(); 4].map(|()| vector()));
    machine.count = random.i32(0..4);
    machine
}

fn floats(vector: Vector) -> Color {
    vector.map(|lane| lane as f32)
}

fn agree(profile: &str) {
    let programs: u64 = std::env::var("FNAVK_TEST_HLSL_PROGRAMS").map_or(30, |count| count.parse().unwrap());
    Process::new().time_limit(60 + programs).run(|| {
        let gpu = &Gpu::new();
        let (mut drawn, mut compared) = (Vec::new(), 0);
        for seed in 0..programs {
            let (text, evaluate) = generator::program(seed, profile);
            let source = effect_around(&text, profile);
            if fnavk_hlsl::effect(&source).is_err_and(|error| error.message.contains("no profile is large enough")) {
                continue;
            }
            let (effect, target, mut random) =
                (load(gpu, &source), gpu.bind_float_target(DRAWS as i32, 1), Rng::with_seed(seed));
            gpu.clear(DISCARDED);
            let mut expected = Vec::new();
            for x in 0..DRAWS {
                let mut machine = inputs(&mut random);
                let [first, second, _, a, b, ..] = machine.variables.map(floats);
                effect.set("First", &first);
                effect.set("Second", &second);
                effect.set("Table", &machine.table.map(floats));
                effect.set("Matrix", &[0, 1, 2, 3].map(|column| floats(machine.matrix.map(|row| row[column]))));
                effect.set("Count", &[machine.count]);
                draw_at(gpu, effect, x, a, b);
                let result = floats(evaluate(&mut machine));
                expected.push((!machine.is_inexact).then_some(if machine.is_discarded { DISCARDED } else { result }));
            }
            drawn.push((seed, source, target, expected));
        }
        for (seed, source, target, expected) in drawn {
            let picture = gpu.resolved(target);
            for (x, expected) in (0..).zip(expected).filter_map(|(x, expected)| Some((x, expected?))) {
                assert_eq!(picture.at(x, 0), expected, "draw {x} of seed {seed}:\n{source}");
                compared += 1;
            }
        }
        assert!(compared >= programs * DRAWS as u64 * 3 / 4, "only {compared} results were exact");
    });
}

macro_rules! profiles {
    ($($profile:ident)*) => {$(
        #[test]
        fn $profile() {
            agree(stringify!($profile));
        }
    )*};
}

profiles!(vs_1_1 vs_2_0 vs_3_0 ps_2_0 ps_2_a ps_3_0);
