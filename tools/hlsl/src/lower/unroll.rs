//! Unrolls loops. An iteration whose test is not constant leaves a conditional `break` behind, and the loop ends when a
//! test must fail.

use super::*;

impl Lowerer<'_> {
    /// After an error, only dead nodes remain of what `lower` did.
    pub(super) fn attempt(&mut self, lower: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (state, exits) = (self.state.clone(), self.exits.len());
        self.spend(state.as_ref().map_or(0, State::len))?;
        lower(self).inspect_err(|_| {
            self.state = state;
            self.exits.truncate(exits);
        })
    }

    /// The body and the step.
    pub(super) fn run_once(&mut self, repeated: &Loop) -> Result<()> {
        let first_exit = self.exits.len();
        self.run(&repeated.body)?;
        self.land(Jump::Continue, first_exit)?;
        self.run(&repeated.step)
    }

    pub(super) fn break_unless(&mut self, condition: Value) -> Result<()> {
        self.graph.begin_step();
        let ends = self.graph.not(condition);
        self.jump(Jump::Break, ends)
    }

    pub(super) fn unroll(&mut self, repeated: &Loop, most: usize) -> Result<()> {
        let first_exit = self.exits.len();
        for iteration in 0.. {
            if self.state.is_none() || repeated.hint == Hint::Expand(Some(iteration)) {
                break;
            }
            let test = self.evaluate(&repeated.test)?[0];
            self.break_unless(test)?;
            if iteration == most && self.state.is_some() {
                return repeated.span.error(format!(
                    "this loop must be unrolled, but is not sure to end within {most} iterations; \
                     give it a limit with `[unroll(count)]`, or use a 3.0 profile"
                ));
            }
            self.ran_off_array = false;
            match self.attempt(|lowerer| lowerer.run_once(repeated)) {
                // A loop to an unknown count is taken to end before it leaves the array that it reads.
                Err(_)
                    if self.ran_off_array
                        && iteration > 0
                        && self.exits[first_exit..].iter().any(|exit| exit.jump != Jump::Discard) =>
                {
                    break;
                }
                ran => ran?,
            }
            if self.profile().is_some_and(Profile::is_model_3) {
                self.make_skippable(first_exit)?;
            }
        }
        self.land(Jump::Break, first_exit).map(drop)
    }

    /// Where parameters decide when an unrolled loop ends, lets the next iteration start from the merged variables.
    /// Then only the merge reads what this iteration computed, and a branch can skip it.
    fn make_skippable(&mut self, first_exit: usize) -> Result<()> {
        self.spend(self.exits.len() - first_exit)?;
        let exits = &self.exits[first_exit..];
        let is_fit = !exits.is_empty()
            && exits.iter().all(|exit| exit.jump == Jump::Break && self.graph[exit.condition].is_uniform);
        let Some(running) = self.state.clone().filter(|_| is_fit) else { return Ok(()) };
        let ended = self.land(Jump::Break, first_exit)?;
        self.jump(Jump::Break, ended)?;
        for (variable, values) in running {
            let merged = self.state.as_ref().and_then(|state| state.get(&variable)).unwrap_or(&values);
            self.spend(values.len())?;
            // The counter must stay a constant.
            let choose = |(&own, &merged): (&Value, &Value)| if self.graph[own].is_uniform { own } else { merged };
            self.write(variable, values.iter().zip(&**merged).map(choose).collect());
        }
        Ok(())
    }
}
