//! Statements, branches and jumps.
//!
//! A jump saves the variables and ends its path. Each branch that it leaves adds to its condition, and at its target
//! the saved variables are merged back in.

use super::*;

/// Up to so many jumps are merged from the last to the first, which nests them so that a branch can skip all that
/// follows one. That keeps the variables of each in registers until the end, so more are merged in the order that they
/// were made.
const FEW_JUMPS: usize = 3;

impl Lowerer<'_> {
    pub(super) fn run(&mut self, statements: &[Statement]) -> Result<()> {
        for statement in statements {
            if self.state.is_none() {
                break;
            }
            self.spend(1)?;
            self.nested(|lowerer| lowerer.statement(statement))?;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        match statement {
            Statement::Evaluate(expr) => drop(self.evaluate(expr)?),
            Statement::Declare(variable) => {
                let values = self.initialize(&self.program.variables[*variable])?;
                self.write(*variable, values);
            }
            Statement::If { hint, test, yes, no } => {
                let condition = self.evaluate(test)?[0];
                self.branch(condition, *hint, yes, no)?;
            }
            Statement::Loop(repeated) => self.repeat(repeated)?,
            Statement::Breakable(body) => {
                let first_exit = self.exits.len();
                self.run(body)?;
                self.land(Jump::Break, first_exit)?;
            }
            Statement::Jump(jump) => self.jump(*jump, Value::ONE)?,
        }
        Ok(())
    }

    pub(super) fn jump(&mut self, jump: Jump, condition: Value) -> Result<()> {
        let Some(state) = self.state.as_ref().filter(|_| condition != Value::ZERO) else { return Ok(()) };
        self.spend(state.len())?;
        // A discarded pixel runs on, for the sake of its neighbours' derivatives.
        let goes_on = jump == Jump::Discard;
        self.exits.push(Exit { jump, condition, state: if goes_on { State::new() } else { state.clone() } });
        if condition == Value::ONE && !goes_on {
            self.state = None;
        }
        Ok(())
    }

    fn branch(&mut self, condition: Value, hint: Hint, yes: &[Statement], no: &[Statement]) -> Result<()> {
        if let Some(number) = self.graph.as_constant(condition) {
            return self.run(if number != 0.0 { yes } else { no });
        }
        let before = self.state.clone();
        self.arm(condition, yes)?;
        let after_yes = std::mem::replace(&mut self.state, before);
        self.graph.begin_step();
        let opposite = self.graph.not(condition);
        self.arm(opposite, no)?;
        let after_no = self.state.take();
        self.state = self.merge(condition, after_yes, after_no, hint)?;
        Ok(())
    }

    fn arm(&mut self, condition: Value, statements: &[Statement]) -> Result<()> {
        let first_exit = self.exits.len();
        self.run(statements)?;
        self.spend(self.exits.len() - first_exit)?;
        for exit in &mut self.exits[first_exit..] {
            self.graph.begin_step();
            exit.condition = self.graph.and(condition, exit.condition);
        }
        Ok(())
    }

    /// Brings in the jumps of one kind that were made since `first_exit`. Returns whether one was taken.
    pub(super) fn land(&mut self, jump: Jump, first_exit: usize) -> Result<Value> {
        let (mut arrivals, mut taken) = (Vec::new(), Value::ZERO);
        self.spend(self.exits.len() - first_exit)?;
        for mut exit in self.exits.split_off(first_exit) {
            self.graph.begin_step();
            if exit.jump == jump {
                let earlier = taken;
                taken = self.graph.or(taken, exit.condition);
                arrivals.push((earlier, exit));
            } else {
                exit.condition = self.graph.choose(taken, Value::ZERO, exit.condition);
                self.exits.push(exit);
            }
        }
        let mut state = self.state.take();
        if arrivals.len() <= FEW_JUMPS {
            for (_, exit) in arrivals.into_iter().rev() {
                state = self.merge(exit.condition, Some(exit.state), state, Hint::None)?;
            }
        } else {
            let mut jumped = None;
            for (earlier, exit) in arrivals {
                jumped = self.merge(earlier, jumped, Some(exit.state), Hint::None)?;
            }
            state = self.merge(taken, jumped, state, Hint::None)?;
        }
        self.state = state;
        Ok(taken)
    }

    /// The variables of `yes` where `condition` holds, and of `no` elsewhere.
    fn merge(&mut self, condition: Value, yes: Option<State>, no: Option<State>, hint: Hint) -> Result<Option<State>> {
        let (yes, no) = match (yes, no) {
            (Some(yes), Some(no)) => (yes, no),
            (yes, no) => return Ok(yes.or(no)),
        };
        let mut pairs = Vec::new();
        for &variable in yes.keys().chain(no.keys().filter(|variable| !yes.contains_key(variable))) {
            pairs.push(match (yes.get(&variable).cloned(), no.get(&variable).cloned()) {
                (Some(yes), Some(no)) => (variable, yes, no),
                _ if self.program.variables[variable].storage == Storage::Local => continue,
                (yes, no) => {
                    let initial = self.initial_value(variable)?;
                    (variable, yes.unwrap_or(initial.clone()), no.unwrap_or(initial))
                }
            });
        }
        self.graph.begin_step();
        let test = self.graph.negative_if(condition);
        // The selects share one step, so that they can become one branch.
        let step = self.graph.begin_step();
        self.graph.hints.insert(step, hint);
        let (mut merged, mut first_slot) = (State::new(), 0);
        for (variable, yes, mut values) in pairs {
            self.spend(1)?;
            if !Rc::ptr_eq(&yes, &values) {
                self.spend(yes.len())?;
                let slots = self.program.variables[variable].ty.slots(false);
                let select = |((&yes, &no), slot)| {
                    self.graph.slot = first_slot + slot;
                    if yes == no { yes } else { self.graph.select(test, no, yes) }
                };
                values = yes.iter().zip(&*values).zip(&slots).map(select).collect();
                first_slot += 4 * slots.len() as u32;
            }
            merged.insert(variable, values);
        }
        self.graph.begin_step();
        Ok(Some(merged))
    }
}
