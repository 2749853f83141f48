//! The built-in functions of vectors, matrices and textures.

use super::*;
use crate::intrinsic::{Dimension, Intrinsic, Lookup, Mode};

impl Lowerer<'_> {
    /// `first` is the type of the first argument, and `ty` that of the result.
    pub(super) fn intrinsic(
        &mut self,
        function: Intrinsic,
        arguments: &[Values],
        first: &Type,
        ty: &Type,
    ) -> Result<Values> {
        let argument = |position: usize| arguments.get(position).map_or(&[][..], |values| values);
        let (a, b, c) = (argument(0), argument(1), argument(2));
        let graph = &mut self.graph;
        graph.begin_step();
        let values = match function {
            Intrinsic::Each(function) => return Ok(self.componentwise(function, arguments, ty)),
            Intrinsic::Sample(lookup) => self.sample(lookup, a[0], &arguments[1..])?,
            Intrinsic::Clip => {
                for below in graph.vector(a.len(), |graph, at| graph.less(a[at], Value::ZERO)) {
                    self.jump(Jump::Discard, below)?;
                }
                Vec::new()
            }
            Intrinsic::Noise => return graph.span.error("no shader profile has `noise`"),
            Intrinsic::Any if a.len() <= 4 => {
                let size = graph.dot(a, a);
                vec![graph.less(Value::ZERO, size)]
            }
            Intrinsic::All | Intrinsic::Any => {
                let set = graph.vector(a.len(), |graph, at| graph.differs(a[at], Value::ZERO));
                let join = if function == Intrinsic::All { Graph::and } else { Graph::or };
                set.into_iter().reduce(|one, other| join(graph, one, other)).into_iter().collect()
            }
            Intrinsic::ColorToBytes => graph.vector(4, |graph, at| {
                let scaled = graph.scale(a[[2, 1, 0, 3][at]], 255.001_953);
                graph.floor(scaled)
            }),
            Intrinsic::Cross => {
                let behind = graph.vector(3, |graph, at| graph.multiply(a[(at + 2) % 3], b[(at + 1) % 3]));
                graph.vector(3, |graph, at| {
                    let negated = graph.negate(behind[at]);
                    graph.mad(a[(at + 1) % 3], b[(at + 2) % 3], negated)
                })
            }
            Intrinsic::Determinant => vec![determinant(graph, a)],
            Intrinsic::Distance => {
                let between = graph.vector(a.len(), |graph, at| graph.subtract(a[at], b[at]));
                vec![length(graph, &between)]
            }
            Intrinsic::Dot => vec![graph.dot(a, b)],
            Intrinsic::Dst => vec![Value::ONE, graph.multiply(a[1], b[1]), a[2], b[3]],
            Intrinsic::FaceForward => {
                let facing = graph.dot(b, c);
                graph.vector(a.len(), |graph, at| {
                    let negated = graph.negate(a[at]);
                    graph.select(facing, negated, a[at])
                })
            }
            Intrinsic::Length => vec![length(graph, a)],
            Intrinsic::Lit => {
                let (lit, shines) = (graph.less(Value::ZERO, a[0]), graph.less(Value::ZERO, b[0]));
                let (both, power) = (graph.and(lit, shines), graph.power(b[0], c[0]));
                vec![
                    Value::ONE,
                    graph.make(Op::Max, &[a[0], Value::ZERO]),
                    graph.choose(both, power, Value::ZERO),
                    Value::ONE,
                ]
            }
            Intrinsic::Mul => {
                let rows = if let Type::Numeric(_, shape) = first { shape.rows_and_columns().0 } else { 1 };
                multiply(graph, a, b, rows)
            }
            Intrinsic::Normalize => {
                let square = graph.dot(a, a);
                let scale = graph.make(Op::Rsq, &[square]);
                graph.vector(a.len(), |graph, at| graph.multiply(a[at], scale))
            }
            Intrinsic::Reflect => {
                let along = graph.dot(a, b);
                let twice = graph.scale(along, -2.0);
                graph.vector(a.len(), |graph, at| graph.mad(b[at], twice, a[at]))
            }
            Intrinsic::Refract => refract(graph, a, b, c[0]),
        };
        Ok(values.into())
    }

    fn sample(&mut self, lookup: Lookup, sampler: Value, places: &[Values]) -> Result<Vec<Value>> {
        let Op::Object(element) = self.graph[sampler].op else {
            return self.graph.span.error("which sampler this is must be known when the shader is compiled");
        };
        let mut arguments = Vec::new();
        for place in places {
            // A line is a plane of one row, whose every coordinate is given the same value.
            let is_line = lookup.dimension == Dimension::Line;
            let unused = |lane: usize| lane < 3 && lane >= lookup.dimension.coordinates();
            let last = place[lookup.dimension.coordinates() - 1];
            let lanes = 0..place.len() + usize::from(is_line && place.len() == 1);
            // Only 3.0 can swizzle a coordinate, so elsewhere the unused lane stays as it lies.
            let keeps = !is_line && !self.profile().is_some_and(Profile::is_model_3);
            arguments.extend(lanes.map(|lane| if unused(lane) && !keeps { last } else { place[lane] }));
        }
        let dimension = if lookup.dimension == Dimension::Line { Dimension::Plane } else { lookup.dimension };
        let sample = self.graph.make(Op::Sample(Lookup { dimension, ..lookup }, element), &arguments);
        if !matches!(lookup.mode, Mode::Level | Mode::Gradients) {
            self.needs_neighbours |= self.graph[sample].loops;
        }
        Ok(self.graph.vector(4, |graph, lane| graph.make(Op::Channel(lane as u8), &[sample])))
    }
}

fn length(graph: &mut Graph, vector: &[Value]) -> Value {
    if let &[only] = vector {
        return graph.abs(only);
    }
    let square = graph.dot(vector, vector);
    graph.square_root(square)
}

/// By expansion along the first row.
fn determinant(graph: &mut Graph, matrix: &[Value]) -> Value {
    if matrix.is_empty() {
        return Value::ONE;
    }
    let size = matrix.len().isqrt();
    (0..size).fold(Value::ZERO, |sum, column| {
        let minor: Vec<Value> = (size..matrix.len()).filter(|at| at % size != column).map(|at| matrix[at]).collect();
        let minor = determinant(graph, &minor);
        let cofactor = if column % 2 == 0 { minor } else { graph.negate(minor) };
        graph.mad(matrix[column], cofactor, sum)
    })
}

fn refract(graph: &mut Graph, incident: &[Value], normal: &[Value], ratio: Value) -> Vec<Value> {
    let cosine = graph.dot(normal, incident);
    let [cosine_squared, ratio_squared] = [cosine, ratio].map(|it| graph.multiply(it, it));
    let minus_sine_squared = graph.offset(cosine_squared, -1.0);
    let remaining = graph.mad(ratio_squared, minus_sine_squared, Value::ONE);
    let root = graph.square_root(remaining);
    let along = graph.mad(ratio, cosine, root);
    let against = graph.negate(along);
    graph.vector(incident.len(), |graph, at| {
        let straight = graph.multiply(ratio, incident[at]);
        let bent = graph.mad(against, normal[at], straight);
        graph.select(remaining, bent, Value::ZERO)
    })
}

/// How many registers these values are likely to lie in.
fn registers(graph: &Graph, values: &[Value]) -> usize {
    let home = |&value: &Value| match graph[value].op {
        Op::Constant(_) => (0, 0, 0),
        Op::Uniform(component) | Op::Indexed(component) => (1, component.variable, component.slot / 4),
        Op::Input(input, _) => (2, input, 0),
        _ => (3, graph[value].origin.step as usize, graph[value].origin.slot / 4),
    };
    values.iter().map(home).collect::<std::collections::BTreeSet<_>>().len()
}

/// The product of two matrices, of which the left has `rows`. It is made of dot products, or of sums of scaled columns
/// or rows, whichever reads vectors as they lie.
fn multiply(graph: &mut Graph, left: &[Value], right: &[Value], rows: usize) -> Vec<Value> {
    let inner = left.len() / rows;
    let columns = right.len() / inner;
    let column = |matrix: &[Value], width, at| matrix[at..].iter().step_by(width).copied().collect::<Vec<_>>();
    let (left_rows, right_rows): (Vec<&[Value]>, Vec<&[Value]>) =
        (left.chunks(inner).collect(), right.chunks(columns).collect());
    let right_columns: Vec<_> = (0..columns).map(|at| column(right, columns, at)).collect();
    let left_columns: Vec<_> = (0..inner).map(|at| column(left, inner, at)).collect();
    let spread = |vectors: &mut dyn Iterator<Item = &[Value]>| vectors.map(|it| registers(graph, it)).sum::<usize>();
    let moves = |vectors: &mut dyn Iterator<Item = &[Value]>| vectors.map(|it| registers(graph, it) - 1).sum::<usize>();
    let by_dots = rows * columns * if inner == 2 { 2 } else { 1 }
        + moves(&mut left_rows.iter().copied().chain(right_columns.iter().map(Vec::as_slice)));
    let by_columns = columns * spread(&mut left_columns.iter().map(Vec::as_slice));
    let by_rows = rows * spread(&mut right_rows.iter().copied());
    let use_dots = by_dots <= by_columns.min(by_rows);
    let along_columns = if use_dots { rows > 1 } else { by_columns <= by_rows };

    let mut product = vec![Value::ZERO; rows * columns];
    let (vectors, lanes) = if along_columns { (columns, rows) } else { (rows, columns) };
    for vector in 0..vectors {
        let place = |lane| if along_columns { (lane, vector) } else { (vector, lane) };
        let mut sums = vec![Value::ZERO; lanes];
        if use_dots {
            sums =
                graph.vector(lanes, |graph, lane| graph.dot(left_rows[place(lane).0], &right_columns[place(lane).1]));
        } else {
            for term in 0..inner {
                sums = graph.vector(lanes, |graph, lane| {
                    graph.mad(left_columns[term][place(lane).0], right_rows[term][place(lane).1], sums[lane])
                });
            }
        }
        for (lane, sum) in sums.into_iter().enumerate() {
            product[place(lane).0 * columns + place(lane).1] = sum;
        }
    }
    product
}
