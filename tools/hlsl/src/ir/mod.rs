//! A shader as a graph of pure operations on single numbers.
//!
//! Equal operations are one node, and each is simplified as it is made, so the graph needs no passes of its own: what
//! no result leads to is dead. Integers and booleans are floats, as they are on the hardware. The only choice is
//! `Select`, from which the back end forms branches where they pay, and the only control flow is `Loop`.
//!
//! A node remembers the vector operation that it came from, which is how vectors are formed again.

mod math;
mod range;
mod simplify;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::intrinsic::{Lookup, Mode};
use crate::program::{Hint, VariableId};
use crate::source::Span;
pub use range::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);

impl Value {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A component of one of the effect's parameters, as `Type::slots` numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Component {
    pub variable: VariableId,
    pub slot: u32,
}

/// An element of a parameter that is made of objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Element {
    pub variable: VariableId,
    pub index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The bits of an `f64`.
    Constant(u64),
    Uniform(Component),
    /// The same lane, as many registers further on as the argument says.
    Indexed(Component),
    Object(Element),
    /// One of `Shader::inputs`, and a lane.
    Input(usize, u8),
    Negate,
    Abs,
    Add,
    Mul,
    Min,
    Max,
    Rcp,
    Rsq,
    Exp2,
    Log2,
    Frac,
    /// Of the first half of its six or eight arguments with the second.
    Dot,
    /// The second argument if the first is at least zero, else the third.
    Select,
    Ddx,
    Ddy,
    /// Its channels are the cosine and sine of an angle from -π to π.
    SinCos,
    /// Its arguments are the coordinates, then any gradients.
    Sample(Lookup, Element),
    /// One result of a `SinCos` or `Sample`.
    Channel(u8),
    /// What a loop's variable holds at the start of an iteration. The numbers are the loop's and the variable's.
    Carried(usize, usize),
    Loop(usize),
    /// What a variable holds when the loop that is the argument has ended.
    Final(usize, usize),
}

impl Op {
    /// It compares neighbouring pixels, so they must all run it.
    pub fn needs_neighbours(self) -> bool {
        matches!(
            self,
            Self::Ddx | Self::Ddy | Self::Sample(Lookup { mode: Mode::Plain | Mode::Projected | Mode::Biased, .. }, _)
        )
    }
}

pub type Arguments = SmallVec<[Value; 3]>;

/// Where a node came from. Nodes with the same step and depth do not depend on each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    /// Counts operations on whole values.
    pub step: u32,
    /// The longest chain of nodes that leads to it within the step.
    pub depth: u32,
    /// Four times its vector within the step, plus its lane.
    pub slot: u32,
}

pub struct Node {
    pub op: Op,
    pub arguments: Arguments,
    pub range: Range,
    /// It depends on parameters alone, so a preshader can compute it.
    pub is_uniform: bool,
    /// A bit for each enclosing loop whose iterations change it, the outermost lowest.
    pub loops: u8,
    pub origin: Origin,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Count {
    Fixed(u32),
    Parameter(VariableId),
}

pub struct Carried {
    pub value: Value,
    pub initial: Value,
    pub next: Value,
}

pub struct Loop {
    pub count: Count,
    /// If it is negative at the start of an iteration, the loop ends early.
    pub exit: Option<Value>,
    pub carried: Vec<Carried>,
    /// Its bit in `Node::loops`.
    pub bit: u8,
    pub needs_neighbours: bool,
}

pub struct Graph {
    /// A node comes after its arguments.
    nodes: Vec<Node>,
    known: FxHashMap<(Op, Arguments), Value>,
    pub loops: Vec<Loop>,
    /// What the source asked of the selects of a step.
    pub hints: FxHashMap<u32, Hint>,
    step: u32,
    /// These two go into new nodes.
    pub slot: u32,
    pub span: Span,
}

/// The usage and index of a shader's input or output, such as `TEXCOORD1`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Semantic {
    pub usage: String,
    pub index: u32,
}

pub struct Output {
    pub semantic: Semantic,
    pub values: Vec<Value>,
    pub span: Span,
}

pub struct Shader {
    pub graph: Graph,
    pub inputs: Vec<Semantic>,
    pub outputs: Vec<Output>,
    /// The pixel is discarded if any is negative.
    pub kills: Vec<Value>,
}

impl std::ops::Index<Value> for Graph {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }
}

impl Graph {
    pub fn new() -> Self {
        let (nodes, known, loops, hints, span) = Default::default();
        let mut graph = Self { nodes, known, loops, hints, step: 0, slot: 0, span };
        assert_eq!([graph.constant(0.0), graph.constant(1.0)], [Value::ZERO, Value::ONE]);
        graph
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + use<> {
        (0..self.nodes.len() as u32).map(Value)
    }

    /// Starts an operation on whole values, and returns its number.
    pub fn begin_step(&mut self) -> u32 {
        (self.step, self.slot) = (self.step + 1, 0);
        self.step
    }

    /// One step that makes a vector.
    pub fn vector(&mut self, length: usize, mut lane: impl FnMut(&mut Self, usize) -> Value) -> Vec<Value> {
        self.begin_step();
        let values = (0..length).map(|index| {
            self.slot = index as u32;
            lane(self, index)
        });
        let values = values.collect();
        self.begin_step();
        values
    }

    pub fn constant(&mut self, number: f64) -> Value {
        // This makes the two zeros one.
        let number = number + 0.0;
        self.leaf(Op::Constant(number.to_bits()), Range::point(number))
    }

    pub fn as_constant(&self, value: Value) -> Option<f64> {
        if let Op::Constant(bits) = self[value].op { Some(f64::from_bits(bits)) } else { None }
    }

    pub fn leaf(&mut self, op: Op, range: Range) -> Value {
        self.intern(op, &[], range)
    }

    /// A `Carried` or `Loop`, whose dependence on loops does not follow from arguments.
    pub fn loop_leaf(&mut self, op: Op, loops: u8) -> Value {
        let value = self.leaf(op, Range::ANY);
        self.nodes[value.index()].loops = loops;
        value
    }

    fn intern(&mut self, op: Op, arguments: &[Value], range: Range) -> Value {
        let fresh = Value(self.nodes.len() as u32);
        let value = *self.known.entry((op, arguments.into())).or_insert(fresh);
        if value == fresh {
            let inputs = || arguments.iter().map(|&argument| &self[argument]);
            let in_step = inputs().filter(|input| input.origin.step == self.step);
            // Negation is no instruction, so it must not set a lane apart from its neighbours.
            let depth = in_step.map(|input| input.origin.depth).max().unwrap_or(0)
                + u32::from(op != Op::Negate && !arguments.is_empty());
            let is_uniform = match op {
                Op::Input(..) | Op::Indexed(_) | Op::Object(_) | Op::Sample(..) | Op::Carried(..) | Op::Loop(_) => {
                    false
                }
                _ => inputs().all(|input| input.is_uniform),
            };
            let (loops, origin) = (
                inputs().fold(0, |loops, input| loops | input.loops),
                Origin { step: self.step, depth, slot: self.slot },
            );
            self.nodes.push(Node {
                op,
                arguments: arguments.into(),
                range,
                is_uniform,
                loops,
                origin,
                span: self.span,
            });
        }
        value
    }

    /// What `roots` lead to through `arguments`, in the order in which it was made.
    pub fn reach(
        &self,
        roots: impl IntoIterator<Item = Value>,
        mut arguments: impl FnMut(Value) -> Arguments,
    ) -> Vec<Value> {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut pending: Vec<Value> = roots.into_iter().collect();
        while let Some(value) = pending.pop() {
            if seen.insert(value) {
                pending.extend(arguments(value));
            }
        }
        let mut found: Vec<Value> = seen.into_iter().collect();
        found.sort_unstable();
        found
    }
}
