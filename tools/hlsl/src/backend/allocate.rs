//! Gives the temporaries real registers, by a linear scan in which each lane has its own lifetime.

use std::ops::RangeInclusive;

use super::instruction::*;
use crate::profile::Profile;

/// An instruction reads at twice its position, and writes just after.
type Lifetime = RangeInclusive<usize>;

/// Past this many, the shader fits no profile, and each further temporary just takes a new register.
const SEARCHED: usize = 64;

#[derive(Clone, Default)]
struct Temporary {
    lanes: Lanes<Lifetime>,
    /// Its values must stay in the lanes that they were given.
    is_pinned: bool,
}

impl Temporary {
    fn touch(&mut self, mask: u8, time: usize) {
        for lane in lanes_of(mask) {
            let lifetime = &mut self.lanes[usize::from(lane)];
            *lifetime = Some(lifetime.as_ref().map_or(time, |old| *old.start())..=time);
        }
    }

    fn start(&self) -> Option<usize> {
        self.lanes.iter().flatten().map(|lifetime| *lifetime.start()).min()
    }
}

/// Returns how many registers are used.
pub fn run(instructions: &mut Vec<Instruction>, profile: &Profile) -> u32 {
    let temporaries = lifetimes(instructions, profile);
    let mut order: Vec<_> =
        temporaries.iter().enumerate().filter_map(|(index, it)| Some((it.start()?, index))).collect();
    order.sort_unstable();
    let mut registers: Vec<[Vec<Lifetime>; 4]> = Vec::new();
    let mut places = vec![(0, IDENTITY); temporaries.len()];
    for (now, index) in order {
        let temporary = &temporaries[index];
        registers.iter_mut().take(SEARCHED).flatten().for_each(|lane| lane.retain(|lifetime| *lifetime.end() >= now));
        // The fullest register that fits, which leaves whole ones for vectors.
        let fitting =
            registers.iter().take(SEARCHED).enumerate().filter_map(|(number, it)| Some((number, fit(temporary, it)?)));
        let best = fitting.min_by_key(|(number, _)| registers[*number].iter().filter(|lane| lane.is_empty()).count());
        let (number, lanes) = best.unwrap_or_else(|| {
            registers.push(Default::default());
            (registers.len() - 1, fit(temporary, &Default::default()).unwrap_or(IDENTITY))
        });
        for (lifetime, lane) in temporary.lanes.iter().zip(lanes) {
            registers[number][usize::from(lane)].extend(lifetime.clone());
        }
        places[index] = (number, lanes);
    }
    instructions.iter_mut().for_each(|instruction| rename(instruction, &places));
    instructions.retain(|instruction| !instruction.changes_nothing());
    registers.len() as u32
}

fn lifetimes(instructions: &[Instruction], profile: &Profile) -> Vec<Temporary> {
    let mut temporaries: Vec<Temporary> = Vec::new();
    let mut loops = Vec::new();
    for (position, Instruction { opcode, destination, sources }) in instructions.iter().enumerate() {
        let mut touch = |register, mask, time, pins| {
            if let Register::Temporary(index) = register {
                temporaries.resize_with(temporaries.len().max(index + 1), Temporary::default);
                temporaries[index].touch(mask, time);
                temporaries[index].is_pinned |= pins;
            }
        };
        sources.iter().for_each(|source| touch(source.register, source.mask(), 2 * position, *opcode == Opcode::Kill));
        if let Some(Destination { register, mask, .. }) = *destination {
            // `sincos` may spoil its other lanes, and must not write the register that it reads.
            if *opcode == Opcode::SinCos {
                touch(register, 15, 2 * position, true);
            }
            // FNA3D's OpenGL driver writes each lane of a `cmp` before it reads for the next.
            if *opcode == Opcode::Cmp && sources[0].mask().count_ones() > 1 {
                touch(register, mask, 2 * position, false);
            }
            touch(
                register,
                mask,
                2 * position + 1,
                opcode.has_channels() || *opcode == Opcode::Frc && profile.is_model_1(),
            );
        }
        if *opcode == Opcode::Rep {
            loops.push(2 * position);
        } else if let Some(start) = loops.pop_if(|_| *opcode == Opcode::EndRep) {
            // What comes into a loop is needed again by the next iteration.
            for lifetime in temporaries.iter_mut().flat_map(|temporary| temporary.lanes.iter_mut().flatten()) {
                if *lifetime.start() < start && *lifetime.end() > start {
                    *lifetime = *lifetime.start()..=2 * position;
                }
            }
        }
    }
    if profile.is_pixel() && !profile.is_model_3() {
        // Any lane can be read alone, but a vector's swizzle was chosen for where it lies.
        temporaries.iter_mut().for_each(|temporary| temporary.is_pinned |= mask(&temporary.lanes).count_ones() > 1);
    }
    temporaries
}

/// The lane of `register` for each lane of the temporary.
fn fit(temporary: &Temporary, register: &[Vec<Lifetime>; 4]) -> Option<[u8; 4]> {
    let is_free = |lane: u8, wanted: &Lifetime| {
        register[usize::from(lane)].iter().all(|other| other.end() < wanted.start() || wanted.end() < other.start())
    };
    let is_alone = mask(&temporary.lanes).count_ones() == 1;
    let (mut lanes, mut unused) = (IDENTITY, 15);
    for (own, lifetime) in (0..).zip(&temporary.lanes) {
        let Some(lifetime) = lifetime else { continue };
        // A lone number starts from w, which a vector needs least.
        let first = (temporary.is_pinned || !is_alone).then_some(own).filter(|own| unused >> own & 1 == 1);
        let others = lanes_of(if temporary.is_pinned { 0 } else { unused }).rev();
        let lane = first.into_iter().chain(others).find(|&lane| is_free(lane, lifetime))?;
        (lanes[usize::from(own)], unused) = (lane, unused & !(1 << lane));
    }
    Some(lanes)
}

fn rename(Instruction { opcode, destination, sources }: &mut Instruction, places: &[(usize, [u8; 4])]) {
    for source in sources.iter_mut() {
        if let Register::Temporary(index) = source.register {
            let (number, lanes) = places[index];
            source.register = Register::Temporary(number);
            source.swizzle = source.swizzle.map(|component| Some(lanes[usize::from(component?)]));
        }
    }
    let Some(Destination { register: Register::Temporary(index), mask, .. }) = destination else { return };
    let (number, lanes) = places[*index];
    let moves = lanes_of(*mask).map(|lane| (usize::from(lane), usize::from(lanes[usize::from(lane)])));
    for source in sources.iter_mut().filter(|_| !opcode.reads_whole_vectors()) {
        let old = std::mem::take(&mut source.swizzle);
        moves.clone().for_each(|(from, to)| source.swizzle[to] = old[from]);
    }
    (*index, *mask) = (number, moves.fold(0, |mask, (_, to)| mask | 1 << to));
}
