//! Random HLSL programs, each piece made together with a closure that evaluates it directly.
//!
//! They use only operations that are exact on small multiples of a power of two. So the GPU must agree to the bit,
//! however the compiler rearranges them, unless a value grows too long for that.

mod statements;
mod values;

use fastrand::Rng;

pub type Vector = [f64; 4];

/// Two parameters, a static, and a function's own variables.
const NAMES: [&str; 8] = ["First", "Second", "shared_value", "a", "b", "c", "d", "e"];
const FIRST_WRITABLE: usize = 2;
const LETTERS: [char; 4] = ['x', 'y', 'z', 'w'];

#[derive(Clone, Default)]
pub struct Machine {
    pub variables: [Vector; 8],
    /// The parameters `Table`, `Matrix` by rows, and `Count`.
    pub table: [Vector; 4],
    pub matrix: [Vector; 4],
    pub count: i32,
    array: [Vector; 4],
    counters: [f64; 3],
    pub is_discarded: bool,
    pub is_inexact: bool,
}

impl Machine {
    fn exact(&mut self, values: Vector) -> Vector {
        self.is_inexact |= values.iter().any(|value| value.abs() > 512.0 || (value * 1024.0).fract() != 0.0);
        values
    }
}

enum Flow {
    Next,
    Break,
    Continue,
    Return(Vector),
}

type Evaluate<T> = std::rc::Rc<dyn Fn(&mut Machine) -> T>;
type Piece<T> = (String, Evaluate<T>);

fn piece<T>(text: String, evaluate: impl Fn(&mut Machine) -> T + 'static) -> Piece<T> {
    (text, std::rc::Rc::new(evaluate))
}

fn lanes(lane: impl FnMut(usize) -> f64) -> Vector {
    std::array::from_fn(lane)
}

pub struct Generator<'a> {
    random: Rng,
    profile: &'a str,
    loops: usize,
    helper: Option<Evaluate<Vector>>,
}

/// The source of `Run(a, b)`, and its evaluation.
pub fn program(seed: u64, profile: &str) -> Piece<Vector> {
    let mut generator = Generator { random: Rng::with_seed(seed), profile, loops: 0, helper: None };
    let (helper_text, helper) = generator.function(2);
    generator.helper = Some(helper);
    let (text, run) = generator.function(5);
    let globals =
        "float4 First, Second, Table[4]; float4x4 Matrix; int Count; static float4 shared_value = First.wzyx;";
    piece(
        format!(
            "{globals}\nfloat4 Help(inout float4 a, float4 b) {helper_text}\nfloat4 Run(float4 a, float4 b) {text}"
        ),
        move |it| {
            it.variables[2] = lanes(|lane| it.variables[0][3 - lane]);
            run(it)
        },
    )
}

impl Generator<'_> {
    fn function(&mut self, length: usize) -> Piece<Vector> {
        let (text, body) = self.block(length, 3);
        let start = "float4 c = b.yzwx, d = 1, e = Second, array[4] = { a, b, c, e };";
        piece(
            format!("{{\n{start}\n{text}\nreturn a + b - c + d - e + array[1] - array[2] + shared_value;\n}}"),
            move |it| {
                let [_, second, _, a, b, ..] = it.variables;
                let c = lanes(|lane| b[(lane + 1) % 4]);
                it.variables[5..].copy_from_slice(&[c, [1.0; 4], second]);
                it.array = [a, b, c, second];
                if let Flow::Return(value) = body(it) {
                    return value;
                }
                let ([_, _, shared, a, b, c, d, e], array) = (it.variables, it.array);
                lanes(|at| a[at] + b[at] - c[at] + d[at] - e[at] + array[1][at] - array[2][at] + shared[at])
            },
        )
    }
}
