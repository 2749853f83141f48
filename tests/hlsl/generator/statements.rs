//! Random statements.

use super::*;

impl Generator<'_> {
    pub(super) fn block(&mut self, length: usize, depth: usize) -> Piece<Flow> {
        let (texts, statements): (Vec<_>, Vec<_>) =
            (0..self.random.usize(1..=length)).map(|_| self.statement(depth)).unzip();
        piece(format!("{{\n{}\n}}", texts.join("\n")), move |it| {
            statements
                .iter()
                .map(|statement| statement(it))
                .find(|flow| !matches!(flow, Flow::Next))
                .unwrap_or(Flow::Next)
        })
    }

    fn statement(&mut self, depth: usize) -> Piece<Flow> {
        match self.random.u8(..12) {
            0 | 1 if depth > 0 => {
                let ((test, holds), (first, yes), (second, no)) =
                    (self.condition(), self.block(3, depth - 1), self.block(2, depth - 1));
                let attribute = ["", "[branch]", "[branch]", "[flatten]"][self.random.usize(..4)];
                piece(format!("{attribute} if ({test}) {first} else {second}"), move |it| {
                    if holds(it) { yes(it) } else { no(it) }
                })
            }
            2 | 3 if depth > 0 && self.loops < 2 => self.repetition(depth - 1),
            4 | 5 => {
                let ((test, holds), (jump, jumps)) = (self.condition(), self.jump());
                piece(format!("if ({test}) {jump};"), move |it| if holds(it) { jumps(it) } else { Flow::Next })
            }
            6 => {
                let ((position, index), (text, value)) = (self.index(), self.value(4, 1));
                piece(format!("array[{position}] = {text};"), move |it| {
                    it.array[index(it)] = value(it);
                    Flow::Next
                })
            }
            7 if self.helper.is_some() => {
                let ((text, value), helper) = (self.value(4, 1), self.helper.clone().unwrap());
                piece(format!("d = Help(c, {text});"), move |it| {
                    let (argument, caller) = (value(it), it.clone());
                    (it.variables[3], it.variables[4]) = (it.variables[5], argument);
                    let (result, changed) = (helper(it), it.variables[3]);
                    it.variables[3..].copy_from_slice(&caller.variables[3..]);
                    (it.variables[5], it.variables[6], it.array, it.counters) =
                        (changed, it.exact(result), caller.array, caller.counters);
                    Flow::Next
                })
            }
            _ => self.assignment(),
        }
    }

    fn assignment(&mut self) -> Piece<Flow> {
        let (variable, width, adds) =
            (self.random.usize(FIRST_WRITABLE..NAMES.len()), self.random.usize(1..=4), self.random.bool());
        let mut picked = [0, 1, 2, 3];
        if self.random.bool() {
            self.random.shuffle(&mut picked);
        }
        let depth = self.random.usize(..3);
        let ((text, value), letters) =
            (self.value(width, depth), String::from_iter(picked[..width].iter().map(|&lane| LETTERS[lane])));
        piece(format!("{}.{letters} {} {text};", NAMES[variable], if adds { "+=" } else { "=" }), move |it| {
            let (value, mut target) = (value(it), it.variables[variable]);
            picked[..width]
                .iter()
                .zip(value)
                .for_each(|(&lane, value)| target[lane] = value + if adds { target[lane] } else { 0.0 });
            it.variables[variable] = it.exact(target);
            Flow::Next
        })
    }

    fn jump(&mut self) -> Piece<Flow> {
        match self.random.u8(..6) {
            0 | 1 if self.loops > 0 => piece("break".into(), |_| Flow::Break),
            2 | 3 if self.loops > 0 => piece("continue".into(), |_| Flow::Continue),
            4 if self.profile.starts_with("ps") => piece("discard".into(), |it| {
                it.is_discarded = true;
                Flow::Next
            }),
            _ => {
                let (text, value) = self.value(4, 1);
                piece(format!("return {text}"), move |it| Flow::Return(value(it)))
            }
        }
    }

    fn repetition(&mut self, depth: usize) -> Piece<Flow> {
        let (level, count) = (self.loops, self.random.i32(0..4));
        let (limit, bound): Piece<f64> = match self.random.u8(..4) {
            0 if self.profile.ends_with("3_0") => piece("Count".into(), |it| it.count.into()),
            1 => {
                let (text, value) = self.value(1, 0);
                piece(format!("min({text}, 3)"), move |it| value(it)[0].min(3.0))
            }
            _ => piece(count.to_string(), move |_| count.into()),
        };
        self.loops += 1;
        let (text, body) = self.block(3, depth);
        self.loops -= 1;
        let (i, attribute, form) =
            (format!("i{level}"), ["", "[loop]", "[loop]"][self.random.usize(..3)], self.random.u8(..4));
        let text = match form {
            0 => format!("{{ int {i} = 0; {attribute} do {text} while (++{i} < {limit}); }}"),
            1 => format!("{{ int {i} = -1; {attribute} while (++{i} < {limit}) {text} }}"),
            _ => format!("{{ {attribute} for (int {i} = 0; {i} < {limit}; {i}++) {text} }}"),
        };
        piece(text, move |it| {
            it.counters[level] = 0.0;
            while form == 0 && it.counters[level] == 0.0 || it.counters[level] < bound(it) {
                match body(it) {
                    Flow::Break => break,
                    Flow::Return(value) => return Flow::Return(value),
                    Flow::Next | Flow::Continue => it.counters[level] += 1.0,
                }
            }
            Flow::Next
        })
    }
}
