//! Chooses an instruction for each live node. Negation and `abs` become modifiers, and a product or a clamp that has
//! one user joins that user's instruction.

use smallvec::SmallVec;

use super::instruction::Opcode;
use crate::diagnostic::Result;
use crate::intrinsic::Mode;
use crate::ir::{Arguments, Carried, Graph, Op, Shader, Value};
use crate::profile::Profile;
use crate::source::Span;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Operand {
    pub value: Value,
    pub negate: bool,
    pub absolute: bool,
}

impl Operand {
    fn negated(self, negate: bool) -> Self {
        Self { negate: self.negate != negate, ..self }
    }
}

/// One lane of an instruction.
pub struct Operation {
    pub opcode: Opcode,
    pub operands: SmallVec<[Operand; 3]>,
    pub saturate: bool,
}

pub struct Selection<'a> {
    pub shader: &'a Shader,
    pub graph: &'a Graph,
    pub profile: &'static Profile,
    pub uses_preshader: bool,
    /// For each node that needs an instruction.
    pub operations: Vec<Option<Operation>>,
    /// What instructions compute or read, in the graph's order.
    pub live: Vec<Value>,
    pub uses: Vec<u32>,
}

pub fn run<'a>(
    shader: &'a Shader,
    profile: &'static Profile,
    uses_preshader: bool,
    span: Span,
) -> Result<Selection<'a>> {
    let graph = &shader.graph;
    if !profile.is_pixel() && !shader.kills.is_empty() {
        return span.error("a vertex shader cannot `clip` or `discard`");
    }
    let roots = || shader.outputs.iter().flat_map(|output| &output.values).chain(&shader.kills).copied();
    let mut uses = vec![0; graph.len()];
    roots().for_each(|root| uses[root.index()] += 1);
    graph.reach(roots(), |value| {
        let arguments = dependencies(graph, value);
        arguments.iter().for_each(|argument| uses[argument.index()] += 1);
        arguments
    });

    let mut selection =
        Selection { shader, graph, profile, uses_preshader, operations: Vec::new(), live: Vec::new(), uses };
    let mut operations: Vec<_> = graph.values().map(|_| None).collect();
    let live = graph.reach(roots().map(|root| selection.operand(root).value), |value| {
        if selection.is_computed(value) {
            return Arguments::new();
        }
        operations[value.index()] = selection.operation(value);
        match &operations[value.index()] {
            Some(operation) => operation.operands.iter().map(|operand| operand.value).collect(),
            None => dependencies(graph, value).iter().map(|&argument| selection.operand(argument).value).collect(),
        }
    });
    live.iter().try_for_each(|&value| check_support(graph, value, profile))?;
    (selection.operations, selection.live) = (operations, live);
    Ok(selection)
}

/// A node's arguments, and what a loop needs for it.
fn dependencies(graph: &Graph, value: Value) -> Arguments {
    let mut arguments = graph[value].arguments.clone();
    match graph[value].op {
        Op::Carried(id, index) => {
            arguments.extend([graph.loops[id].carried[index].initial, graph.loops[id].carried[index].next])
        }
        Op::Final(id, index) => arguments.push(graph.loops[id].carried[index].value),
        Op::Loop(id) => arguments.extend(graph.loops[id].exit),
        _ => {}
    }
    arguments
}

fn check_support(graph: &Graph, value: Value, profile: &Profile) -> Result<()> {
    let (what, is_supported, needs) = match graph[value].op {
        Op::Sample(lookup, _) if lookup.mode == Mode::Level => ("this lookup", profile.is_model_3(), "a 3.0 profile"),
        Op::Sample(..) if !profile.is_pixel() => ("this lookup", false, "a pixel shader; vs_3_0 has `tex2Dlod`"),
        Op::Sample(lookup, _) if lookup.mode == Mode::Gradients => {
            ("this lookup", profile.has_derivatives(), "ps_2_a or ps_3_0")
        }
        Op::Ddx | Op::Ddy => ("a derivative", profile.has_derivatives(), "ps_2_a or ps_3_0"),
        Op::Object(_) => ("choosing an object", false, "a constant condition"),
        _ => return Ok(()),
    };
    if is_supported {
        Ok(())
    } else {
        graph[value].span.error(format!("{what} is not in {}: it needs {needs}", profile.name))
    }
}

impl Selection<'_> {
    /// Whether the preshader computes it.
    pub fn is_computed(&self, value: Value) -> bool {
        let node = &self.graph[value];
        self.uses_preshader && node.is_uniform && !node.arguments.is_empty() && node.op != Op::Negate
    }

    pub fn operand(&self, value: Value) -> Operand {
        let node = &self.graph[value];
        match node.op {
            Op::Negate => self.operand(node.arguments[0]).negated(true),
            // Where one read of a constant has `abs`, all in the instruction must.
            Op::Abs
                if self.profile.is_model_3()
                    && !node.is_uniform
                    && !matches!(self.graph[node.arguments[0]].op, Op::Indexed(_)) =>
            {
                Operand { value: self.operand(node.arguments[0]).value, negate: false, absolute: true }
            }
            _ => Operand { value, negate: false, absolute: false },
        }
    }

    pub fn is_live(&self, value: Value) -> bool {
        self.live.binary_search(&value).is_ok()
    }

    pub fn live_carried(&self, id: usize) -> impl Iterator<Item = &Carried> {
        self.graph.loops[id].carried.iter().filter(|carried| self.is_live(carried.value))
    }

    /// The instruction or loop that must come before `value` is read.
    pub fn producer(&self, value: Value) -> Option<Value> {
        let value = self.operand(value).value;
        let node = &self.graph[value];
        match node.op {
            _ if self.is_computed(value) => None,
            Op::Channel(_) | Op::Final(..) => Some(node.arguments[0]),
            Op::Indexed(_) => self.producer(node.arguments[0]),
            _ => self.operations[value.index()].as_ref().map(|_| value),
        }
    }

    /// Whether `value` has just one user, which may compute it in its own instruction.
    fn is_private(&self, value: Value) -> bool {
        self.uses[value.index()] == 1 && !self.is_computed(value)
    }

    fn operation(&self, value: Value) -> Option<Operation> {
        let node = &self.graph[value];
        let operands = || node.arguments.iter().map(|&argument| self.operand(argument)).collect();
        let opcode = match node.op {
            Op::Constant(_) | Op::Uniform(_) | Op::Indexed(_) | Op::Object(_) | Op::Input(..) | Op::Negate => {
                return None;
            }
            Op::Channel(_) | Op::Carried(..) | Op::Loop(_) | Op::Final(..) => return None,
            Op::Abs if self.operand(value).absolute => return None,
            Op::Abs if self.profile.is_model_1() => {
                let operand = self.operand(node.arguments[0]);
                return Some(plain(Opcode::Max, &[operand, operand.negated(true)]));
            }
            Op::Abs => Opcode::Abs,
            Op::Add => Opcode::Add,
            Op::Mul => Opcode::Mul,
            Op::Min => Opcode::Min,
            Op::Max => Opcode::Max,
            Op::Rcp => Opcode::Rcp,
            Op::Rsq => Opcode::Rsq,
            Op::Exp2 => Opcode::Exp,
            Op::Log2 => Opcode::Log,
            Op::Frac => Opcode::Frc,
            Op::Dot if node.arguments.len() == 6 => Opcode::Dp3,
            Op::Dot => Opcode::Dp4,
            Op::Select => Opcode::Cmp,
            Op::Ddx => Opcode::Dsx,
            Op::Ddy => Opcode::Dsy,
            Op::SinCos => Opcode::SinCos,
            Op::Sample(lookup, _) => Opcode::Sample(lookup),
        };
        let fused = self.mad(value).or_else(|| self.saturation(value)).or_else(|| self.comparison(value));
        Some(fused.unwrap_or_else(|| Operation { opcode, operands: operands(), saturate: false }))
    }

    fn mad(&self, value: Value) -> Option<Operation> {
        let [left, right] = self.graph.matching(Op::Add, value)?;
        [(right, left), (left, right)].into_iter().find_map(|(term, other)| {
            let product = self.operand(term);
            let [x, y] = self.graph.matching(Op::Mul, product.value)?;
            let operands = [self.operand(x).negated(product.negate), self.operand(y), self.operand(other)];
            (!product.absolute && self.is_private(term) && self.is_private(product.value))
                .then(|| plain(Opcode::Mad, &operands))
        })
    }

    fn saturation(&self, value: Value) -> Option<Operation> {
        let bounded =
            |op, bound, value| self.graph.matching(op, value).filter(|[_, it]| *it == bound).map(|[inner, _]| inner);
        let range = self.graph[value].range;
        if !self.profile.has_saturate() || range.low < 0.0 || range.high > 1.0 {
            return None;
        }
        let outer = bounded(Op::Min, Value::ONE, value).or(bounded(Op::Max, Value::ZERO, value))?;
        let deeper = bounded(Op::Max, Value::ZERO, outer).or(bounded(Op::Min, Value::ONE, outer));
        let inner = deeper.filter(|_| self.is_private(outer)).unwrap_or(outer);
        // A clamp that is itself the operand is not followed further, which bounds the recursion.
        let is_arithmetic = !matches!(self.graph[inner].op, Op::Min | Op::Max | Op::Frac | Op::Select);
        let joined = if is_arithmetic && self.is_private(inner) { self.operation(inner) } else { None };
        Some(Operation { saturate: true, ..joined.unwrap_or_else(|| plain(Opcode::Mov, &[self.operand(inner)])) })
    }

    /// Vertex shaders have `sge` and `slt`, and no `cmp`.
    fn comparison(&self, value: Value) -> Option<Operation> {
        let (opcode, test) = match self.graph.matching(Op::Select, value).filter(|_| !self.profile.is_pixel())? {
            [test, Value::ONE, Value::ZERO] => (Opcode::Sge, test),
            [test, Value::ZERO, Value::ONE] => (Opcode::Slt, test),
            _ => return None,
        };
        let [x, y] =
            self.graph.matching(Op::Add, test).filter(|_| self.is_private(test)).unwrap_or([test, Value::ZERO]);
        Some(plain(opcode, &[self.operand(x), self.operand(y).negated(true)]))
    }
}

fn plain(opcode: Opcode, operands: &[Operand]) -> Operation {
    Operation { opcode, operands: operands.into(), saturate: false }
}
