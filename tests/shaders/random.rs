//! Seeded random programs.

use fastrand::Rng;

use crate::programs::Case;

const MODELS: [&str; 7] = ["vs_1_1", "vs_2_x", "vs_3_0", "ps_1_3", "ps_1_4", "ps_2_x", "ps_3_0"];
const COMPARISONS: [&str; 6] = ["gt", "eq", "ge", "lt", "ne", "le"];
const SUBROUTINES: u32 = 2;

pub fn program(seed: u64) -> Case {
    let model = MODELS[seed as usize % MODELS.len()];
    let mut writer = Writer { random: Rng::with_seed(seed), model, lines: Vec::new(), next_label: 0 };
    writer.lines.extend(["mov r0, v0", "mov r1, v1", "mov r2, c0", "mov r3, c1"].map(String::from));
    writer.block(14, 0, false);
    writer.lines.extend(["add r0, r0, r1", "add r2, r2, r3", "sub r0, r0, r2"].map(String::from));
    if writer.is_modern() {
        for label in 0..SUBROUTINES {
            writer.lines.push(format!("ret|label l{label}"));
            writer.next_label = label + 1;
            writer.block(3, 1, false);
        }
        writer.lines.push("ret".into());
    }
    Case::new(model, writer.lines.join("|"))
}

struct Writer {
    random: Rng,
    model: &'static str,
    lines: Vec<String>,
    /// Calls go forward only.
    next_label: u32,
}

impl Writer {
    fn is_vertex(&self) -> bool {
        self.model.starts_with("vs")
    }

    fn is_modern(&self) -> bool {
        !self.model.contains("s_1")
    }

    fn is_old_pixel(&self) -> bool {
        self.model.starts_with("ps_1")
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn block(&mut self, length: usize, depth: u32, in_loop: bool) {
        for _ in 0..length {
            let choice = if self.is_modern() && depth < 3 { self.random.u32(..20) } else { u32::MAX };
            let (comparison, first, second) = (self.pick(&COMPARISONS), self.source(1), self.source(1));
            let flag = self.pick(&["b0", "!b1", "b3", "p0.x", "!p0.z", "p0.w"]);
            let line = match choice {
                0 => self.nested(format!("if {flag}"), depth, in_loop, "endif"),
                1 => {
                    let otherwise = self.nested(format!("if_{comparison} {first}, {second}"), depth, in_loop, "else");
                    self.nested(otherwise, depth, in_loop, "endif")
                }
                2 => self.nested("rep i1".into(), depth, true, "endrep"),
                3 if self.is_vertex() => self.nested("loop aL, i0|add r1, r1, c4[aL]".into(), depth, true, "endloop"),
                4 | 5 if in_loop => format!("break_{comparison} {first}, {second}"),
                6 if in_loop => "breakp !p0.y".into(),
                7 if self.next_label < SUBROUTINES => {
                    format!("callnz l{}, {flag}", self.random.u32(self.next_label..SUBROUTINES))
                }
                8 | 9 => format!("setp_{comparison} p0{}, {}, {}", self.mask(), self.source(4), self.source(4)),
                10 if self.is_vertex() => format!("mova a0.x, {first}"),
                _ => self.arithmetic(),
            };
            self.lines.push(line);
        }
    }

    /// Writes the opening line and a body, and returns the closing line.
    fn nested(&mut self, open: String, depth: u32, in_loop: bool, close: &str) -> String {
        self.lines.push(open);
        self.block(3, depth + 1, in_loop);
        close.into()
    }

    fn arithmetic(&mut self) -> String {
        // Each with the widths of its sources.
        let mut operations = vec!["mov 4", "add 44", "sub 44", "mul 44", "mad 444", "dp3 44", "dp4 44"];
        let mut offer = |available: bool, more: &[&'static str]| operations.extend(more.iter().filter(|_| available));
        offer(!self.is_old_pixel(), &["min 44", "max 44", "frc 4", "rcp 1", "rsq 1", "exp 1", "log 1"]);
        offer(self.is_vertex(), &["slt 44", "sge 44", "lit 4", "dst 44", "expp 1"]);
        offer(self.is_modern(), &["abs 4", "nrm 4", "pow 11", "lrp 444"]);
        offer(self.is_old_pixel(), &["lrp 444", "cnd 444", "cmp 444"]);
        offer(self.is_modern() && !self.is_vertex(), &["cmp 444", "dp2add 441"]);
        let (name, widths) = self.pick(&operations).split_once(' ').unwrap();
        let predicate = if self.is_modern() { self.pick(&["", "", "", "", "(p0) ", "(!p0) ", "(p0.y) "]) } else { "" };
        let shift = if self.is_old_pixel() { self.pick(&["", "", "_x2", "_d2", "_d4"]) } else { "" };
        let saturate = if self.model == "vs_1_1" { "" } else { self.pick(&["", "", "", "_sat"]) };
        let sources: String = widths.bytes().map(|width| format!(", {}", self.source(width - b'0'))).collect();
        format!("{predicate}{name}{shift}{saturate} r{}{}{sources}", self.random.u32(..4), self.mask())
    }

    fn mask(&mut self) -> &'static str {
        self.pick(&["", "", "", ".x", ".y", ".w", ".xz", ".yw", ".xyz", ".yzw"])
    }

    fn source(&mut self, width: u8) -> String {
        let register = self.pick(&["r0", "r1", "r2", "r3", "r0", "r1", "r2", "r3", "v0", "v1", "c2", "c3", "c7"]);
        let address = if register == "c7" && self.is_vertex() { "[a0.x]" } else { "" };
        let modifier = match self.is_old_pixel() {
            true => self.pick(&["#", "#", "#", "-#", "1-#", "#_bias", "-#_bias", "#_bx2", "-#_bx2", "#_x2"]),
            false => self.pick(&["#", "#", "#", "-#", "#_abs", "-#_abs"]),
        };
        let swizzle: String = (0..width).map(|_| self.pick(&["x", "y", "z", "w"])).collect();
        format!("{}{address}.{swizzle}", modifier.replace('#', register))
    }
}
