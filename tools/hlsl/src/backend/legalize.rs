//! Writes instructions that keep Direct3D's rules: each source is one register with a swizzle that the profile has, and
//! an instruction reads at most one constant register and one input. It splits instructions and adds moves to get
//! there.

use smallvec::SmallVec;

use super::instruction::*;
use super::pool::Pool;
use crate::ir::Value;
use crate::profile::Profile;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    /// A register, a lane, and any lane of the address register.
    At(Register, u8, Option<u8>),
    /// The bits of an `f32`.
    Literal(u32),
    Computed(Value),
}

/// One number that an instruction reads.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Read {
    pub place: Place,
    pub negate: bool,
    pub absolute: bool,
}

impl Read {
    pub fn at(register: Register, lane: u8) -> Self {
        Self { place: Place::At(register, lane, None), negate: false, absolute: false }
    }

    pub fn literal(number: f32) -> Self {
        Self { place: Place::Literal((number + 0.0).to_bits()), negate: false, absolute: false }
    }

    pub fn component(self) -> Option<u8> {
        if let Place::At(_, lane, _) = self.place { Some(lane) } else { None }
    }

    /// What the lanes of one source must have in common.
    fn without_lane(self) -> Self {
        let place = match self.place {
            Place::At(register, _, relative) => Place::At(register, 0, relative),
            Place::Literal(_) => Place::Literal(0),
            Place::Computed(_) => Place::Computed(Value::ZERO),
        };
        Self { place, ..self }
    }
}

pub fn is_one_register<'a>(reads: impl IntoIterator<Item = &'a Read>) -> bool {
    let mut kinds = reads.into_iter().map(|read| read.without_lane());
    let first = kinds.next();
    kinds.all(|kind| Some(kind) == first)
}

/// One lane of a destination, and what is read for it.
pub type Lane = (u8, Reads);
type Reads = SmallVec<[Read; 3]>;

pub struct Code {
    pub instructions: Vec<Instruction>,
    pub literals: Pool<u32>,
    pub computed: Pool<Value>,
    /// For each temporary, the lanes that hold something.
    pub taken: Vec<u8>,
    pub profile: &'static Profile,
    pub repeats_literals: bool,
}

impl Code {
    pub fn scratch(&mut self, mask: u8) -> Register {
        self.taken.push(mask);
        Register::Temporary(self.taken.len() - 1)
    }

    pub fn is_one_source(&self, reads: &Lanes<Read>) -> bool {
        let swizzle = reads.map(|read| read?.component());
        is_one_register(reads.iter().flatten()) && complete(swizzle, self.profile).is_some()
    }

    /// Like `lanewise`, but also for what the profile has no single instruction for.
    pub fn expand(&mut self, opcode: Opcode, register: Register, saturate: bool, lanes: &[Lane]) {
        match opcode {
            Opcode::Cmp if !self.profile.is_pixel() => self.weighted_choice(register, lanes),
            // In 1.1, `frc` writes only y, or x and y.
            Opcode::Frc if self.profile.is_model_1() => {
                for (lane, reads) in lanes {
                    let fraction = self.scratch(2);
                    self.lanewise(opcode, fraction, false, &[(1, reads.clone())]);
                    self.lanewise(Opcode::Mov, register, false, &[(*lane, [Read::at(fraction, 1)][..].into())]);
                }
            }
            _ => self.lanewise(opcode, register, saturate, lanes),
        }
    }

    /// `cmp` for a vertex shader: `yes * (test >= 0) + no * (test < 0)`, which unlike an interpolation is exact.
    fn weighted_choice(&mut self, register: Register, lanes: &[Lane]) {
        let (zero, mask) = (Read::literal(0.0), lanes.iter().fold(0, |mask, (lane, _)| mask | 1 << lane));
        let map = |reads: &dyn Fn(u8, &[Read]) -> Reads| -> Vec<Lane> {
            lanes.iter().map(|(lane, old)| (*lane, reads(*lane, old))).collect()
        };
        let has_term = |&(_, side): &(Opcode, usize)| lanes.iter().any(|(_, reads)| reads[side] != zero);
        let mut terms: Vec<_> = [(Opcode::Sge, 1), (Opcode::Slt, 2)].into_iter().filter(has_term).collect();
        if terms.is_empty() {
            terms.push((Opcode::Sge, 1));
        }
        let mut sum = None;
        for (position, &(comparison, side)) in terms.iter().enumerate() {
            let weight = self.scratch(mask);
            self.lanewise(comparison, weight, false, &map(&|_, reads| [reads[0], zero][..].into()));
            let target = if position + 1 == terms.len() { register } else { self.scratch(mask) };
            let term = |lane, reads: &[Read]| {
                [Read::at(weight, lane), reads[side]].into_iter().chain(sum.map(|sum| Read::at(sum, lane))).collect()
            };
            self.lanewise(if sum.is_some() { Opcode::Mad } else { Opcode::Mul }, target, false, &map(&term));
            sum = Some(target);
        }
    }

    /// Computes lanes of one register, in as few instructions as their sources allow.
    pub fn lanewise(&mut self, opcode: Opcode, register: Register, saturate: bool, lanes: &[Lane]) {
        let mut parts: Vec<Vec<Lanes<Read>>> = Vec::new();
        for (lane, reads) in lanes {
            let with_lane = |mut part: Vec<Lanes<Read>>| {
                part.iter_mut().zip(reads).for_each(|(source, read)| source[usize::from(*lane)] = Some(*read));
                part
            };
            let fits = |part: &&mut Vec<Lanes<Read>>| with_lane(part.to_vec()).iter().all(|it| self.is_one_source(it));
            match parts.iter_mut().filter(|_| !opcode.is_scalar()).find(fits) {
                Some(part) => *part = with_lane(part.clone()),
                None => parts.push(with_lane(vec![[None; 4]; reads.len()])),
            }
        }
        for part in parts {
            self.push(opcode, Some(Destination { register, mask: mask(&part[0]), saturate }), &part);
        }
    }

    pub fn copy(&mut self, register: Register, reads: &Lanes<Read>) {
        let lanes: Vec<Lane> =
            (0..).zip(reads).filter_map(|(lane, read)| Some((lane, [(*read)?][..].into()))).collect();
        self.lanewise(Opcode::Mov, register, false, &lanes);
    }

    /// Brings the numbers into their lanes of one temporary. If some lie there already, the others join them.
    pub fn gather(&mut self, reads: &Lanes<Read>) -> Lanes<Read> {
        let missing =
            |register| IDENTITY.map(|lane| reads[usize::from(lane)].filter(|read| *read != Read::at(register, lane)));
        let host = reads.iter().flatten().find_map(|read| match read.place {
            Place::At(register @ Register::Temporary(index), ..) => {
                let needed = mask(&missing(register));
                (needed != mask(reads) && self.taken[index] & needed == 0).then_some((register, index))
            }
            _ => None,
        });
        let register = match host {
            Some((register, index)) => {
                self.taken[index] |= mask(reads);
                register
            }
            None => self.scratch(mask(reads)),
        };
        self.copy(register, &missing(register));
        IDENTITY.map(|lane| reads[usize::from(lane)].map(|_| Read::at(register, lane)))
    }

    /// Each of `vectors` is one source.
    pub fn push(&mut self, opcode: Opcode, destination: Option<Destination>, vectors: &[Lanes<Read>]) {
        let mut sources = self.sources(vectors);
        for position in 1..sources.len() {
            let source = sources[position];
            let competes = |earlier: &Source| {
                let are_inputs =
                    matches!((earlier.register, source.register), (Register::Input(_), Register::Input(_)));
                (earlier.register, earlier.relative) != (source.register, source.relative)
                    && (are_inputs || earlier.register.is_constant() && source.register.is_constant())
            };
            if sources[..position].iter().any(competes) {
                let (register, mask) = (self.scratch(source.mask()), source.mask());
                let original = Source { relative: source.relative, ..Source::plain(source.register, mask) };
                self.append(Opcode::Mov, Some(Destination { register, mask, saturate: false }), &[original]);
                sources[position] = Source { register, relative: None, ..source };
            }
        }
        self.append(opcode, destination, &sources);
    }

    /// Adds an instruction as it is.
    pub fn append(&mut self, opcode: Opcode, destination: Option<Destination>, sources: &[Source]) {
        self.instructions.push(Instruction { opcode, destination, sources: sources.into() });
    }

    pub fn sources(&mut self, vectors: &[Lanes<Read>]) -> SmallVec<[Source; 3]> {
        let literal = |read: Option<Read>| if let Place::Literal(bits) = read?.place { Some(bits) } else { None };
        let computed = |read: Option<Read>| if let Place::Computed(value) = read?.place { Some(value) } else { None };
        let together = self.repeats_literals;
        let mut literals =
            place_all(&mut self.literals, vectors.iter().map(|it| it.map(literal)), together, self.profile);
        let mut results =
            place_all(&mut self.computed, vectors.iter().map(|it| it.map(computed)), together, self.profile);
        let source = |reads: &Lanes<Read>| {
            let Read { place, negate, absolute } = *reads.iter().flatten().next()?;
            let (register, swizzle, relative) = match place {
                Place::At(register, _, relative) => (register, reads.map(|read| read?.component()), relative),
                Place::Literal(_) => {
                    literals.next().map(|(index, swizzle)| (Register::Literal(index), swizzle, None))?
                }
                Place::Computed(_) => {
                    results.next().map(|(index, swizzle)| (Register::Computed(index), swizzle, None))?
                }
            };
            Some(Source { register, swizzle, negate, absolute, relative })
        };
        vectors.iter().filter_map(source).collect()
    }
}

/// The register and swizzle of each vector that is not empty.
fn place_all<T: Copy + PartialEq>(
    pool: &mut Pool<T>,
    vectors: impl Iterator<Item = Lanes<T>>,
    together: bool,
    profile: &Profile,
) -> std::vec::IntoIter<(usize, Lanes<u8>)> {
    let vectors: Vec<_> = vectors.filter(|vector| mask(vector) != 0).collect();
    let shared = if together && vectors.len() > 1 { pool.place(&vectors, profile) } else { None };
    let placed = shared
        .map_or_else(|| vectors.iter().filter_map(|vector| pool.place(&[*vector], profile)).collect(), |it| vec![it]);
    let each =
        placed.into_iter().flat_map(|(index, swizzles)| swizzles.into_iter().map(move |swizzle| (index, swizzle)));
    each.collect::<Vec<_>>().into_iter()
}
