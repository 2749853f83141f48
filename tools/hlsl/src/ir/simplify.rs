//! Makes nodes, in their simplest form. As HLSL allows, the rules treat floats as real numbers.

use smallvec::SmallVec;

use super::{Arguments, Graph, Op, Range, Value};

impl Graph {
    pub fn make(&mut self, op: Op, arguments: &[Value]) -> Value {
        let ranges: SmallVec<[Range; 8]> = arguments.iter().map(|&argument| self[argument].range).collect();
        let mut range = Range::of(op, &ranges);
        if let Some(number) = range.as_point() {
            return self.constant(number);
        }
        if let Some(simpler) = self.simplify(op, arguments).or_else(|| self.fold_choice(op, arguments)) {
            return simpler;
        }
        let (left, right) = arguments.split_at(arguments.len() / 2);
        if matches!(op, Op::Mul | Op::Dot) && left == right {
            range.low = range.low.max(0.0);
        }
        if let (Op::Add | Op::Mul | Op::Min | Op::Max, &[left, right]) = (op, arguments)
            && let Some(&swapped) = self.known.get(&(op, [right, left][..].into()))
        {
            return swapped;
        }
        self.intern(op, arguments, range)
    }

    /// The arguments of `value`, if it is an `op`.
    pub fn matching<const COUNT: usize>(&self, op: Op, value: Value) -> Option<[Value; COUNT]> {
        self[value].arguments[..].try_into().ok().filter(|_| self[value].op == op)
    }

    fn simplify(&mut self, op: Op, arguments: &[Value]) -> Option<Value> {
        let range = |value: Value| self[value].range;
        let is_constant = |value: Value| self.as_constant(value).is_some();
        Some(match (op, arguments) {
            (Op::Negate | Op::Rcp, &[x]) => self.matching::<1>(op, x)?[0],
            (Op::Abs, &[x]) if range(x).low >= 0.0 => x,
            (Op::Abs, &[x]) if range(x).high <= 0.0 => self.negate(x),
            (Op::Abs, &[x]) => self.abs(self.matching::<1>(Op::Negate, x)?[0]),
            (Op::Ddx | Op::Ddy, &[x]) if self[x].is_uniform => Value::ZERO,
            (Op::Add | Op::Mul | Op::Min | Op::Max, &[x, y]) if is_constant(x) && !is_constant(y) => {
                self.make(op, &[y, x])
            }
            (Op::Add, &[x, Value::ZERO]) | (Op::Mul, &[x, Value::ONE]) => x,
            (Op::Mul, &[x, y]) if self.as_constant(y) == Some(-1.0) => self.negate(x),
            (Op::Add, &[x, y]) if self.matching(Op::Negate, y) == Some([x]) => Value::ZERO,
            (Op::Add | Op::Mul, &[x, y]) if is_constant(y) => {
                let [inner, number] = self.matching(op, x).filter(|[_, number]| is_constant(*number))?;
                let joined = self.make(op, &[number, y]);
                self.as_constant(joined).filter(|joined| joined.is_finite())?;
                self.make(op, &[inner, joined])
            }
            (Op::Min, &[x, y]) if x == y || range(x).high <= range(y).low => x,
            (Op::Min, &[x, y]) if range(y).high <= range(x).low => y,
            (Op::Max, &[x, y]) if x == y || range(x).low >= range(y).high => x,
            (Op::Max, &[x, y]) if range(y).low >= range(x).high => y,
            (Op::Select, &[test, yes, no]) => self.simplify_select(test, yes, no)?,
            _ => return None,
        })
    }

    fn simplify_select(&mut self, test: Value, yes: Value, no: Value) -> Option<Value> {
        let Range { low, high } = self[test].range;
        if low >= 0.0 || high < 0.0 || yes == no {
            return Some(if high < 0.0 { no } else { yes });
        }
        if let Some([inner, first, second]) = self.choice_of_constants(test) {
            let [yes, no] = [first, second].map(|number| if self[number].range.low >= 0.0 { yes } else { no });
            return Some(self.select(inner, yes, no));
        }
        let arm = |arm, side: usize| {
            self.matching::<3>(Op::Select, arm).filter(|it| it[0] == test).map_or(arm, |it| it[side])
        };
        let arms = (arm(yes, 1), arm(no, 2));
        (arms != (yes, no)).then(|| self.select(test, arms.0, arms.1))
    }

    fn choice_of_constants(&self, value: Value) -> Option<[Value; 3]> {
        self.matching(Op::Select, value)
            .filter(|&[_, yes, no]| self.as_constant(yes).and(self.as_constant(no)).is_some())
    }

    /// Arithmetic on a choice of constants, such as a boolean, is another such choice.
    fn fold_choice(&mut self, op: Op, arguments: &[Value]) -> Option<Value> {
        if !matches!(op, Op::Negate | Op::Abs | Op::Add | Op::Mul | Op::Min | Op::Max | Op::Rcp | Op::Frac) {
            return None;
        }
        let [test, yes, no] = self.choice_of_constants(arguments[0])?;
        arguments[1..].iter().try_for_each(|&other| self.as_constant(other).map(drop))?;
        let [yes, no] = [yes, no].map(|number| {
            let arguments: Arguments = [number].iter().chain(&arguments[1..]).copied().collect();
            self.make(op, &arguments)
        });
        Some(self.select(test, yes, no))
    }

    pub fn dot(&mut self, left: &[Value], right: &[Value]) -> Value {
        let terms = left.iter().zip(right).filter(|(x, y)| **x != Value::ZERO && **y != Value::ZERO);
        let (left, right): (Vec<Value>, Vec<Value>) = terms.unzip();
        if left.len() >= 3 {
            return self.make(Op::Dot, &[left, right].concat());
        }
        left.iter().zip(right).fold(Value::ZERO, |sum, (&x, y)| self.mad(x, y, sum))
    }
}
