//! Reads and writes parts of values.
//!
//! Only a vertex shader can index registers, and only those of parameters. Any other index that is not constant is
//! compared with each position in turn.

use super::*;

/// A part of a variable, with its indices already computed.
pub struct Place<'e> {
    variable: VariableId,
    path: Vec<Part<'e>>,
}

enum Part<'e> {
    Pick(&'e [usize]),
    Index(Value, &'e Type, Span),
}

impl Lowerer<'_> {
    pub(super) fn place<'e>(&mut self, target: &'e Expr) -> Result<Place<'e>> {
        match &target.kind {
            ExprKind::Variable(variable) => Ok(Place { variable: *variable, path: Vec::new() }),
            ExprKind::Convert(whole) => self.place(whole),
            ExprKind::Pick(whole, picked) => {
                let mut place = self.place(whole)?;
                place.path.push(Part::Pick(picked));
                Ok(place)
            }
            ExprKind::Index(whole, index) => {
                let mut place = self.place(whole)?;
                place.path.push(Part::Index(self.evaluate(index)?[0], &target.ty, target.span));
                Ok(place)
            }
            _ => target.span.error("this cannot be assigned to"),
        }
    }

    pub(super) fn load(&mut self, place: &Place) -> Result<Values> {
        let whole = self.read(place.variable)?;
        place.path.iter().try_fold(whole, |whole, part| self.part(&whole, part))
    }

    pub(super) fn store(&mut self, place: &Place, values: &[Value]) -> Result<()> {
        let whole = self.read(place.variable)?;
        let changed = self.replace(&whole, &place.path, values)?;
        self.write(place.variable, changed);
        Ok(())
    }

    fn part(&mut self, whole: &[Value], part: &Part) -> Result<Values> {
        match *part {
            Part::Pick(picked) => Ok(picked.iter().map(|&index| whole[index]).collect()),
            Part::Index(index, ty, span) => self.element(whole, index, ty, span),
        }
    }

    /// `whole`, with `values` in the part that `path` leads to.
    fn replace(&mut self, whole: &[Value], path: &[Part], values: &[Value]) -> Result<Values> {
        let Some((part, rest)) = path.split_first() else { return Ok(values.into()) };
        self.spend(whole.len() / 16)?;
        let mut changed = whole.to_vec();
        match *part {
            Part::Pick(picked) => {
                let old = self.part(whole, part)?;
                picked.iter().zip(&*self.replace(&old, rest, values)?).for_each(|(&index, &new)| changed[index] = new);
            }
            Part::Index(_, ty, _) if ty.size() == 0 => {}
            Part::Index(index, ty, span) => {
                let fixed = self.fixed_position(index, whole.len() / ty.size(), span)?;
                self.searches_array |= self.graph[index].loops;
                for (position, old) in changed.chunks_mut(ty.size()).enumerate() {
                    if fixed.is_none_or(|fixed| fixed == position) {
                        self.spend(old.len())?;
                        let (new, position) = (self.replace(old, rest, values)?, self.graph.constant(position as f64));
                        self.graph.begin_step();
                        let elsewhere = self.graph.differs(index, position);
                        let chosen = self.each(ty, |graph, at| graph.choose(elsewhere, old[at], new[at]));
                        old.copy_from_slice(&chosen);
                    }
                }
            }
        }
        Ok(changed.into())
    }

    fn fixed_position(&mut self, index: Value, count: usize, span: Span) -> Result<Option<usize>> {
        let Some(position) = self.graph.as_constant(index) else { return Ok(None) };
        if !(0.0..count as f64).contains(&position) {
            self.ran_off_array = true;
            return span.error(format!("index {position} is outside the array of {count}"));
        }
        Ok(Some(position as usize))
    }

    /// The element of `whole`, of type `ty`, at `index`.
    pub(super) fn element(&mut self, whole: &[Value], index: Value, ty: &Type, span: Span) -> Result<Values> {
        let size = ty.size();
        if size == 0 {
            return Ok(zeros(ty));
        }
        if let Some(position) = self.fixed_position(index, whole.len() / size, span)? {
            return Ok(whole[position * size..][..size].into());
        }
        self.spend(whole.len())?;
        if let Some(values) = self.indexed_registers(whole, index, ty) {
            return Ok(values);
        }
        self.searches_array |= self.graph[index].loops;
        let mut chosen: Values = whole[..size].into();
        for (position, candidate) in whole.chunks(size).enumerate().skip(1) {
            self.graph.begin_step();
            let beyond = self.graph.offset(index, -(position as f64));
            chosen = self.each(ty, |graph, at| graph.select(beyond, candidate[at], chosen[at]));
        }
        Ok(chosen)
    }

    /// Reads through the address register, if the elements lie evenly spaced in one parameter's registers.
    fn indexed_registers(&mut self, whole: &[Value], index: Value, ty: &Type) -> Option<Values> {
        if self.profile().is_some_and(Profile::is_pixel) {
            return None;
        }
        let locate = |value: Value| match self.graph[value].op {
            Op::Uniform(component) => Some((component, Value::ZERO)),
            Op::Indexed(component) => Some((component, self.graph[value].arguments[0])),
            _ => None,
        };
        let places: Vec<(Component, Value)> = whole.iter().map(|&value| locate(value)).collect::<Option<_>>()?;
        let size = ty.size();
        let stride = places.get(size)?.0.slot.checked_sub(places[0].0.slot).filter(|stride| stride % 4 == 0)?;
        let follows = |(&(one, address), next): (&(Component, Value), _)| {
            (Component { slot: one.slot + stride, ..one }, address) == next
        };
        if !places.iter().zip(places[size..].iter().copied()).all(follows) {
            return None;
        }
        Some(self.each(ty, |graph, at| {
            let distance = graph.scale(index, (stride / 4).into());
            let address = graph.add(places[at].1, distance);
            graph.make(Op::Indexed(places[at].0), &[address])
        }))
    }
}
