//! Random programs, as proptest strategies.
//!
//! A program is a tree of statements, and every part of that tree is a valid program too. So a failure shrinks to the
//! few instructions that cause it. Runs are seeded, and give the same programs every time.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::{Union, ValueTree};
use proptest::test_runner::{RngSeed, TestError, TestRunner};

use crate::programs::Case;

pub const MODELS: [&str; 7] = ["vs_1_1", "vs_2_x", "vs_3_0", "ps_1_3", "ps_1_4", "ps_2_x", "ps_3_0"];
const COMPARISONS: &[&str] = &["gt", "eq", "ge", "lt", "ne", "le"];
const FLAGS: &[&str] = &["b0", "!b1", "b3", "p0.x", "!p0.z", "p0.w"];
const MASKS: &[&str] = &["", "", "", ".x", ".y", ".w", ".xz", ".yw", ".xyz", ".yzw"];
const SUBROUTINES: u32 = 2;
const MAX_DEPTH: u32 = 3;

/// A seeded runner that tries `cases` values.
pub fn runner(cases: u32, seed: u64) -> TestRunner {
    let (rng_seed, failure_persistence) = (RngSeed::Fixed(seed), None);
    TestRunner::new(ProptestConfig { cases, rng_seed, failure_persistence, max_shrink_iters: 2000, ..<_>::default() })
}

/// Two programs of each model.
pub fn samples() -> Vec<Case> {
    let mut runner = runner(0, 1);
    MODELS.repeat(2).into_iter().map(|model| program(model).new_tree(&mut runner).unwrap().current()).collect()
}

pub fn program(model: &'static str) -> impl Strategy<Value = Case> {
    let main = Scope { model, depth: 0, in_loop: false, first_label: 0 };
    let labels = if main.has_flow_control() { 0..SUBROUTINES } else { 0..0 };
    let subroutines = Vec::from_iter(labels.map(|label| Scope { depth: 1, first_label: label + 1, ..main }.block(6)));
    (main.block(28), subroutines).prop_map(move |(main, subroutines)| {
        let mut lines = vec!["mov r0, v0|mov r1, v1|mov r2, c0|mov r3, c1".to_owned()];
        write(&main, &mut lines);
        lines.push("add r0, r0, r1|add r2, r2, r3|sub r0, r0, r2".into());
        for (label, body) in subroutines.iter().enumerate() {
            lines.push(format!("ret|label l{label}"));
            write(body, &mut lines);
        }
        if !subroutines.is_empty() {
            lines.push("ret".into());
        }
        Case::new(model, lines.join("|"))
    })
}

#[derive(Clone, Debug)]
enum Statement {
    Instruction(String),
    If { opening: String, then: Vec<Statement>, otherwise: Vec<Statement> },
    Loop { opening: &'static str, body: Vec<Statement>, closing: &'static str },
}

fn write(block: &[Statement], lines: &mut Vec<String>) {
    for statement in block {
        match statement {
            Statement::Instruction(text) => lines.push(text.clone()),
            Statement::If { opening, then, otherwise } => {
                lines.push(opening.clone());
                write(then, lines);
                if !otherwise.is_empty() {
                    lines.push("else".into());
                    write(otherwise, lines);
                }
                lines.push("endif".into());
            }
            Statement::Loop { opening, body, closing } => {
                lines.push((*opening).into());
                write(body, lines);
                lines.push((*closing).into());
            }
        }
    }
}

/// Where a statement stands, which decides what it may be. Choices shrink towards the first, so that is the simplest.
#[derive(Clone, Copy)]
struct Scope {
    model: &'static str,
    depth: u32,
    in_loop: bool,
    /// Calls go forward only, to this label or a later one.
    first_label: u32,
}

impl Scope {
    fn is_vertex(self) -> bool {
        self.model.starts_with("vs")
    }

    fn has_flow_control(self) -> bool {
        !self.model.contains("s_1")
    }

    fn is_pixel_1(self) -> bool {
        self.model.starts_with("ps_1")
    }

    fn block(self, longest: usize) -> BoxedStrategy<Vec<Statement>> {
        prop::collection::vec(self.statement(), 0..=longest).boxed()
    }

    fn statement(self) -> Union<BoxedStrategy<Statement>> {
        let mut instructions = vec![(12, self.arithmetic())];
        let mut constructs = Vec::new();
        if self.has_flow_control() {
            let set_predicate = (select(COMPARISONS), select(MASKS), self.source(4), self.source(4))
                .prop_map(|(comparison, mask, a, b)| format!("setp_{comparison} p0{mask}, {a}, {b}"));
            instructions.push((2, set_predicate.boxed()));
            if self.is_vertex() {
                instructions.push((1, self.source(1).prop_map(|source| format!("mova a0.x, {source}")).boxed()));
            }
            if self.first_label < SUBROUTINES {
                let call = (self.first_label..SUBROUTINES, select(FLAGS));
                instructions.push((1, call.prop_map(|(label, flag)| format!("callnz l{label}, {flag}")).boxed()));
            }
            if self.in_loop {
                instructions.extend([(1, Just("breakp !p0.y".to_owned()).boxed()), (2, self.comparing("break"))]);
            }
            if self.depth < MAX_DEPTH {
                constructs.extend([(2, self.branch()), (2, self.repetition())]);
            }
        }
        let instructions =
            instructions.into_iter().map(|(weight, text)| (weight, text.prop_map(Statement::Instruction).boxed()));
        Union::new_weighted(instructions.chain(constructs).collect())
    }

    fn branch(self) -> BoxedStrategy<Statement> {
        let opening = prop_oneof![select(FLAGS).prop_map(|flag| format!("if {flag}")), self.comparing("if")];
        let body = Self { depth: self.depth + 1, ..self }.block(4);
        (opening, body.clone(), body)
            .prop_map(|(opening, then, otherwise)| Statement::If { opening, then, otherwise })
            .boxed()
    }

    fn repetition(self) -> BoxedStrategy<Statement> {
        let kinds = &[("rep i1", "endrep"), ("loop aL, i0|add r1, r1, c4[aL]", "endloop")];
        let body = Self { depth: self.depth + 1, in_loop: true, ..self }.block(5);
        (select(&kinds[..if self.is_vertex() { 2 } else { 1 }]), body)
            .prop_map(|((opening, closing), body)| Statement::Loop { opening, body, closing })
            .boxed()
    }

    /// An `if` or a `break` that compares two numbers.
    fn comparing(self, mnemonic: &'static str) -> BoxedStrategy<String> {
        (select(COMPARISONS), self.source(1), self.source(1))
            .prop_map(move |(comparison, a, b)| format!("{mnemonic}_{comparison} {a}, {b}"))
            .boxed()
    }

    fn arithmetic(self) -> BoxedStrategy<String> {
        // Each operation is listed with the widths of its sources.
        let mut operations = vec!["mov 4", "add 44", "sub 44", "mul 44", "mad 444", "dp3 44", "dp4 44"];
        let mut offer = |available: bool, more: &[&'static str]| operations.extend(more.iter().filter(|_| available));
        offer(!self.is_pixel_1(), &["min 44", "max 44", "frc 4", "rcp 1", "rsq 1", "exp 1", "log 1"]);
        offer(self.is_vertex(), &["slt 44", "sge 44", "lit 4", "dst 44", "expp 1"]);
        offer(self.has_flow_control(), &["abs 4", "nrm 4", "pow 11", "lrp 444"]);
        offer(self.is_pixel_1(), &["lrp 444", "cnd 444", "cmp 444"]);
        offer(self.has_flow_control() && !self.is_vertex(), &["cmp 444", "dp2add 441"]);

        let optional = |available: bool, choices: &'static [&str]| select(if available { choices } else { &[""] });
        let predicate = optional(self.has_flow_control(), &["", "", "", "", "(p0) ", "(!p0) ", "(p0.y) "]);
        let shift = optional(self.is_pixel_1(), &["", "", "_x2", "_d2", "_d4"]);
        let saturate = optional(self.model != "vs_1_1", &["", "", "", "_sat"]);
        let sources = [(); 3].map(|()| self.source(4));
        (select(operations), predicate, shift, saturate, 0..4, select(MASKS), sources)
            .prop_map(|(operation, predicate, shift, saturate, register, mask, sources)| {
                let (name, widths) = operation.split_once(' ').unwrap();
                let narrowed = |(width, source): (char, String)| match width {
                    '1' => format!(", {}", &source[..source.len() - 3]),
                    _ => format!(", {source}"),
                };
                let sources = String::from_iter(widths.chars().zip(sources).map(narrowed));
                format!("{predicate}{name}{shift}{saturate} r{register}{mask}{sources}")
            })
            .boxed()
    }

    fn source(self, width: usize) -> BoxedStrategy<String> {
        let last = if self.is_vertex() { "c7[a0.x]" } else { "c7" };
        let registers = vec!["r0", "r1", "r2", "r3", "r0", "r1", "r2", "r3", "v0", "v1", "c2", "c3", last];
        let modifiers: &[&str] = if self.is_pixel_1() {
            &["#", "#", "#", "-#", "1-#", "#_bias", "-#_bias", "#_bx2", "-#_bx2", "#_x2"]
        } else {
            &["#", "#", "#", "-#", "#_abs", "-#_abs"]
        };
        (select(registers), select(modifiers), prop::collection::vec(select(&['x', 'y', 'z', 'w']), width))
            .prop_map(|(register, modifier, swizzle)| {
                let (name, address) = register.split_at(2);
                format!("{}{address}.{}", modifier.replace('#', name), String::from_iter(swizzle))
            })
            .boxed()
    }
}

#[test]
fn a_failure_shrinks_to_the_instruction_that_causes_it() {
    let outcome = runner(100, 1).run(&program("vs_1_1"), |case| {
        prop_assert!(!case.body.contains("rsq"));
        Ok(())
    });
    let Err(TestError::Fail(_, smallest)) = outcome else { panic!("no program has an rsq") };
    let lines = Vec::from_iter(smallest.body.split('|'));
    assert_eq!(lines[4..lines.len() - 3], ["rsq r0, r0.x"]);
}
