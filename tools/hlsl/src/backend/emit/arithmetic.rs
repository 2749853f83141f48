//! The instructions that compute values.

use super::*;

/// Before 3.0, `sincos` takes the terms of its series in two constants: `D3DSINCOSCONST1` and `D3DSINCOSCONST2`.
const SINCOS_TERMS: [[f32; 4]; 2] =
    [[-1.550_099_2e-6, -2.170_139e-5, 0.002_604_166_7, 0.000_260_416_68], [-0.020_833_334, -0.125, 1.0, 0.5]];

impl Emitter<'_> {
    pub(super) fn vector(&mut self, values: &[Value]) {
        let selection = self.selection;
        let operations: Vec<&Operation> =
            values.iter().filter_map(|value| selection.operations[value.index()].as_ref()).collect();
        let &Operation { opcode, saturate, ref operands } = operations[0];
        match opcode {
            Opcode::Dp3 | Opcode::Dp4 => self.dots(values, &operations),
            Opcode::SinCos => self.sincos(values[0], operands[0]),
            Opcode::Sample(_) => self.sample(values[0], opcode, operands),
            _ => {
                let by_position =
                    (0..operands.len()).flat_map(|position| operations.iter().map(move |it| it.operands[position]));
                let reads =
                    self.reads(&by_position.collect::<Vec<_>>(), if opcode.is_scalar() { 1 } else { values.len() });
                self.write(opcode, saturate, values, &reads);
            }
        }
    }

    /// `reads` has the first operand of every value, then the second of every value, and so on.
    pub(super) fn write(&mut self, opcode: Opcode, saturate: bool, values: &[Value], reads: &[Read]) {
        let lane = |(at, value): (usize, &Value)| {
            let (register, lane) = self.homes[value];
            (register, (lane, reads[at..].iter().step_by(values.len()).copied().collect()))
        };
        let lanes: Vec<(Register, Lane)> = values.iter().enumerate().map(lane).collect();
        for run in lanes.chunk_by(|one, next| one.0 == next.0) {
            let lanes: Vec<Lane> = run.iter().map(|it| it.1.clone()).collect();
            self.code.expand(opcode, run[0].0, saturate, &lanes);
        }
    }

    fn dots(&mut self, values: &[Value], operations: &[&Operation]) {
        let mut gathered: FxHashMap<&[Operand], Lanes<Read>> = FxHashMap::default();
        for (value, Operation { opcode, operands, saturate }) in values.iter().zip(operations.iter().copied()) {
            let width = opcode.source_width(operands.len());
            let reads = self.reads(operands, width);
            let source = |(vector, reads)| match in_order(reads) {
                lanes if self.code.is_one_source(&lanes) => lanes,
                lanes => *gathered.entry(vector).or_insert_with(|| self.code.gather(&lanes)),
            };
            let sources: Vec<_> = operands.chunks(width).zip(reads.chunks(width)).map(source).collect();
            let (register, lane) = self.homes[value];
            self.code.push(*opcode, Some(Destination { register, mask: 1 << lane, saturate: *saturate }), &sources);
        }
    }

    fn sincos(&mut self, value: Value, angle: Operand) {
        let (mut angle, register) = (self.read(angle), self.homes[&value].0);
        let mut vectors = Vec::new();
        if !self.selection.profile.is_model_3() {
            if !matches!(angle.place, Place::At(Register::Temporary(_) | Register::Input(_), ..)) {
                angle = self.detach(angle);
            }
            vectors.extend(SINCOS_TERMS.map(|terms| terms.map(|term| Some(Read::literal(term)))));
        }
        vectors.insert(0, in_order(&[angle]));
        let sources = self.code.sources(&vectors);
        self.code.append(Opcode::SinCos, Some(Destination { register, mask: 3, saturate: false }), &sources);
    }

    fn sample(&mut self, value: Value, opcode: Opcode, operands: &[Operand]) {
        let Selection { graph, shader, profile, .. } = self.selection;
        let width = opcode.source_width(operands.len());
        let mut vectors = Vec::new();
        for reads in self.reads(operands, width).chunks(width) {
            let is_allowed = |(lane, read): (u8, &Read)| match read.place {
                Place::At(Register::Input(input), ..)
                    if !profile.is_model_3() && shader.inputs[input].usage != "TEXCOORD" =>
                {
                    false
                }
                Place::At(Register::Temporary(_) | Register::Input(_), component, _) => {
                    !read.negate && !read.absolute && (component == lane || profile.is_model_3())
                }
                _ => false,
            };
            let lanes = in_order(reads);
            let is_ready = self.code.is_one_source(&lanes) && (0..).zip(reads).all(is_allowed);
            vectors.push(if is_ready { lanes } else { self.code.gather(&lanes) });
        }
        if let Op::Sample(_, element) = graph[value].op {
            vectors.insert(1, IDENTITY.map(|lane| Some(Read::at(Register::Sampler(element), lane))));
        }
        self.code.push(
            opcode,
            Some(Destination { register: self.homes[&value].0, mask: 15, saturate: false }),
            &vectors,
        );
    }
}
