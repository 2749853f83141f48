//! Turns a shader's graph into bytecode.
//!
//! | Module | Decides |
//! | --- | --- |
//! | `select` | The instruction for each node, and what the preshader computes instead |
//! | `regions` | The branch or loop that each belongs in |
//! | `schedule` | Which share a vector instruction, and in what order |
//! | `pack` | Which results share a register, and in what lanes |
//! | `emit`, `legalize` | The instructions, on any number of temporaries |
//! | `allocate`, `constants`, `interface` | The real registers |
//! | `encode` | The tokens |
//!
//! Speed comes first: if the result has too many registers for its profile, thriftier strategies are tried. A shader
//! that still exceeds its profile, but fits a larger one, is built with a warning, since FNA runs it all the same.

mod allocate;
mod constants;
mod emit;
mod encode;
mod instruction;
mod interface;
mod legalize;
mod pack;
mod pool;
pub mod preshader;
mod regions;
mod schedule;
mod select;

use fnavk_asm::write::types::Variable;
use rustc_hash::FxHashMap;

use crate::diagnostic::{Message, Result};
use crate::ir;
use crate::profile::{PROFILES, Profile};
use crate::program::{Program, Shader, VariableId};
use instruction::{Instruction, Opcode};

/// How the effect's parameters are described in constant tables.
pub type Descriptions = FxHashMap<VariableId, Variable>;

#[derive(Clone, Copy)]
struct Strategy {
    /// Work on parameters alone goes to a preshader, whose results take constant registers.
    uses_preshader: bool,
    /// A number is stored again, where that saves an instruction.
    repeats_literals: bool,
    keeps_source_order: bool,
}

/// What a shader needs of its profile.
#[derive(Clone, Copy)]
struct Needs {
    temporaries: u32,
    constants: u32,
    arithmetic: u32,
    textures: u32,
}

impl Needs {
    /// The first limit that is exceeded: what it counts, how many are needed, and how many there are.
    fn excess(self, profile: &Profile) -> Option<(&'static str, u32, u32)> {
        let slots = match profile.texture_slots {
            Some(limit) if self.textures > limit => ("texture instruction slots", self.textures, limit),
            Some(_) => ("arithmetic instruction slots", self.arithmetic, profile.slots),
            None => ("instruction slots", self.arithmetic + self.textures, profile.slots),
        };
        let temporaries = ("temporary registers", self.temporaries, profile.temporaries);
        [("constant registers", self.constants, profile.constants), temporaries, slots]
            .into_iter()
            .find(|it| it.1 > it.2)
    }

    fn extra_registers(self, profile: &Profile) -> u32 {
        self.temporaries.saturating_sub(profile.temporaries) + self.constants.saturating_sub(profile.constants)
    }
}

struct Built {
    code: std::result::Result<Vec<u32>, String>,
    needs: Needs,
}

pub fn compile(
    program: &Program,
    descriptions: &Descriptions,
    source: &Shader,
    shader: &ir::Shader,
    warnings: &mut Vec<Message>,
) -> Result<Vec<u32>> {
    let profile = source.profile;
    let flaws = |built: &Built| (built.code.is_err(), built.needs.extra_registers(profile));
    let mut best: Option<Built> = None;
    'search: for (uses_preshader, repeats_literals) in [(true, true), (true, false), (false, false)] {
        for keeps_source_order in [false, true] {
            let built = build(
                program,
                descriptions,
                source,
                shader,
                Strategy { uses_preshader, repeats_literals, keeps_source_order },
            )?;
            let (is_flawless, has_temporaries) =
                (flaws(&built) == (false, 0), built.needs.temporaries <= profile.temporaries);
            best = best.into_iter().chain([built]).min_by_key(flaws);
            if is_flawless {
                break 'search;
            }
            if has_temporaries {
                break;
            }
        }
    }
    let Some(Built { code, needs }) = best else { return source.span.error("the shader could not be built") };
    if let Some((what, needed, limit)) = needs.excess(profile) {
        let name = &program.functions[source.function].name;
        let excess = format!("`{name}` needs {needed} {what}, and {} has {limit}", profile.name);
        // A source for ps_2_a may use what ps_2_b lacks.
        let larger = PROFILES.iter().skip_while(|other| *other != profile).filter(|other| other.stage == profile.stage);
        match larger.into_iter().find(|other| needs.excess(other).is_none()) {
            Some(other) => warnings.push(source.span.message(format!("{excess}; it fits {}", other.name))),
            None => return source.span.error(format!("{excess}; no profile is large enough")),
        }
    }
    code.map_err(|message| source.span.message(message))
}

fn build(
    program: &Program,
    descriptions: &Descriptions,
    source: &Shader,
    shader: &ir::Shader,
    strategy: Strategy,
) -> Result<Built> {
    let profile = source.profile;
    let selection = select::run(shader, profile, strategy.uses_preshader, source.span)?;
    let steps = schedule::run(&selection, &regions::run(&selection), strategy.keeps_source_order);
    let homes = pack::run(&selection, &steps);
    let mut code = emit::run(&selection, homes, &steps, strategy.repeats_literals);
    let temporaries = allocate::run(&mut code.instructions, profile);
    let interface = interface::run(shader, &code.instructions, source)?;
    let layout = constants::run(program, descriptions, &code, source)?;
    let slots = |is_texture| {
        let counted =
            code.instructions.iter().filter(|it| matches!(it.opcode, Opcode::Sample(_) | Opcode::Kill) == is_texture);
        counted.map(Instruction::slots).sum()
    };
    let needs = Needs { temporaries, constants: layout.constants, arithmetic: slots(false), textures: slots(true) };
    Ok(Built { code: encode::run(&shader.graph, descriptions, &code, &interface, layout, profile), needs })
}
