//! Finds where operands lie, and loads the address register for those that are indexed.

use super::*;

impl Emitter<'_> {
    pub(super) fn read(&mut self, Operand { value, negate, absolute }: Operand) -> Read {
        let node = &self.selection.graph[value];
        let place = match node.op {
            Op::Constant(bits) => return Read::literal(f64::from_bits(bits) as f32 * if negate { -1.0 } else { 1.0 }),
            _ if self.selection.is_computed(value) => Place::Computed(value),
            Op::Uniform(component) | Op::Indexed(component) => {
                let relative = node.arguments.first().map(|&address| self.address(address));
                Place::At(Register::Uniform(component.variable, component.slot / 4), component.slot as u8 % 4, relative)
            }
            Op::Input(input, lane) => Place::At(Register::Input(input), lane, None),
            _ => Place::At(self.homes[&value].0, self.homes[&value].1, None),
        };
        Read { place, negate, absolute }
    }

    /// Returns the lane of the address register that holds `address`.
    fn address(&mut self, address: Value) -> u8 {
        if let Some(&(_, lane)) = self.addresses.iter().find(|held| held.0 == address) {
            return lane;
        }
        let mut read = self.read(self.selection.operand(address));
        if let Place::At(_, _, Some(_)) = read.place {
            read = self.detach(read);
        }
        let is_model_1 = self.selection.profile.is_model_1();
        let count = self.addresses.len();
        let lane = if count == if is_model_1 { 1 } else { 4 } { self.addresses.remove(0).1 } else { count as u8 };
        self.code.lanewise(
            if is_model_1 { Opcode::Mov } else { Opcode::Mova },
            Register::Address,
            false,
            &[(lane, [read][..].into())],
        );
        self.addresses.push((address, lane));
        lane
    }

    /// Copies a number to a temporary of its own.
    pub(super) fn detach(&mut self, read: Read) -> Read {
        let register = self.code.scratch(1);
        self.code.copy(register, &in_order(&[read]));
        Read::at(register, 0)
    }

    /// Reads the operands of one step, of which each `width` in a row are wanted as a vector.
    pub(super) fn reads(&mut self, operands: &[Operand], width: usize) -> Vec<Read> {
        let graph = self.selection.graph;
        let address = |operand: &Operand| {
            matches!(graph[operand.value].op, Op::Indexed(_)).then(|| graph[operand.value].arguments[0])
        };
        // Loading one address may push out another, so only the last is read in place.
        let last = operands.iter().rev().find_map(address);
        let mut reads = vec![Read::literal(0.0); operands.len()];
        for (vector, reads) in operands.chunks(width).zip(reads.chunks_mut(width)) {
            let early: Vec<usize> = (0..vector.len())
                .filter(|&at| address(&vector[at]).is_some() && address(&vector[at]) != last)
                .collect();
            for run in early.chunk_by(|&one, &next| address(&vector[one]) == address(&vector[next])) {
                let mut lanes = [None; 4];
                run.iter().for_each(|&at| lanes[at] = Some(self.read(vector[at])));
                let register = self.code.scratch(mask(&lanes));
                self.code.copy(register, &lanes);
                run.iter().for_each(|&at| reads[at] = Read::at(register, at as u8));
            }
        }
        for (vector, reads) in operands.chunks(width).zip(reads.chunks_mut(width)) {
            for (operand, read) in
                vector.iter().zip(reads.iter_mut()).filter(|(it, _)| address(it).is_none() || address(it) == last)
            {
                *read = self.read(*operand);
            }
            // The preshader can lay scattered parameters side by side.
            let is_uniform =
                vector.iter().all(|operand| graph[operand.value].is_uniform && operand.negate == vector[0].negate);
            if self.selection.uses_preshader && is_uniform && !is_one_register(&*reads) {
                for (operand, read) in vector.iter().zip(reads) {
                    *read = Read { place: Place::Computed(operand.value), negate: operand.negate, absolute: false };
                }
            }
        }
        reads
    }

    pub(super) fn read_values(&mut self, values: impl IntoIterator<Item = Value>) -> Vec<Read> {
        let operands: Vec<Operand> = values.into_iter().map(|value| self.selection.operand(value)).collect();
        self.reads(&operands, operands.len())
    }
}
