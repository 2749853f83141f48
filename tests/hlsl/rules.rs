//! The rules that Direct3D 9 holds bytecode to, and that our own loader does not.

use std::collections::{BTreeSet, HashMap};

use FNA3D::effect::Effect;

const TEMPORARY: u32 = 0;
const INPUT: u32 = 1;
const CONSTANT: u32 = 2;
const TEXTURE: u32 = 3;
const COLOR_OUTPUT: u32 = 8;

const MOV: u32 = 1;
const FRC: u32 = 19;
const SINCOS: u32 = 37;
const TEXKILL: u32 = 65;
const TEXLD: u32 = 66;
const CMP: u32 = 88;
/// `rcp`, `rsq`, `exp`, `log`, `sincos`, `if` and `break`.
const SCALAR: [u32; 7] = [6, 7, 14, 15, SINCOS, 41, 45];
const WITHOUT_DESTINATION: [u32; 6] = [38, 39, 41, 42, 43, 45];
const DECLARATIONS: [u32; 3] = [31, 48, 81];

fn file(token: u32) -> u32 {
    token >> 28 & 7 | token >> 8 & 0x18
}

fn number(token: u32) -> u32 {
    token & 0x7FF
}

pub fn check(binary: &[u8]) -> Result<(), String> {
    let effect = Effect::parse(binary).map_err(|error| error.to_string())?;
    effect.shaders().iter().try_for_each(|shader| {
        let mut checker = Checker {
            is_pixel: shader.tokens()[0] >> 16 == 0xFFFF,
            model: shader.tokens()[0] & 0xFFFF,
            written: HashMap::new(),
        };
        let mut rest = &shader.tokens()[1..];
        while let [first, tail @ ..] = rest {
            let opcode = first & 0xFFFF;
            let length = match opcode {
                0xFFFE => first >> 16,
                81 => 5,
                _ if checker.model >= 0x200 => first >> 24 & 15,
                _ => tail.iter().take_while(|token| *token >> 31 == 1).count() as u32,
            };
            let operands;
            (operands, rest) = tail.split_at(length as usize);
            if opcode < 0xFFFE && !DECLARATIONS.contains(&opcode) {
                checker
                    .instruction(*first, operands)
                    .map_err(|rule| format!("{rule}: {first:x} {operands:x?}\n{shader}"))?;
            }
        }
        Ok(())
    })
}

struct Checker {
    is_pixel: bool,
    model: u32,
    /// The lanes of each temporary that have a value.
    written: HashMap<u32, u32>,
}

impl Checker {
    fn instruction(&mut self, first: u32, operands: &[u32]) -> Result<(), &'static str> {
        let require = |holds: bool, rule| if holds { Ok(()) } else { Err(rule) };
        let (opcode, is_pixel, model) = (first & 0xFFFF, self.is_pixel, self.model);
        let (destination, mut rest) = match operands {
            [destination, rest @ ..] if !WITHOUT_DESTINATION.contains(&opcode) => (Some(*destination), rest),
            _ => (None, operands),
        };
        let mask = destination.map_or(1, |token| token >> 16 & 15);
        let is_lookup = [TEXLD, 93, 95].contains(&opcode);
        let (mut sources, mut ports) = (Vec::new(), BTreeSet::new());
        while let [token, tail @ ..] = rest {
            let has_address = token >> 13 & 1 == 1 && model >= 0x200;
            ports.insert((file(*token), token & 0x27FF, has_address.then(|| tail[0])));
            sources.push(*token);
            rest = &tail[usize::from(has_address)..];
        }
        for kind in [INPUT, CONSTANT, TEXTURE] {
            require(
                opcode == SINCOS || ports.iter().filter(|port| port.0 == kind).count() <= 1,
                "too many read ports",
            )?;
        }
        for &token in &sources {
            let (swizzle, modifier) = (token >> 16 & 0xFF, token >> 24 & 15);
            let is_scalar = swizzle % 0x55 == 0;
            require(
                !is_pixel || model != 0x200 || is_scalar || [0xE4, 0xC9, 0xD2, 0x1B].contains(&swizzle),
                "swizzle",
            )?;
            require(modifier <= 1 || model == 0x300 && file(token) != CONSTANT, "modifier")?;
            require(is_scalar || !SCALAR.contains(&opcode) || token != sources[0], "not one component")?;
            require(
                !is_lookup || modifier == 0 && file(token) != CONSTANT && (model == 0x300 || swizzle == 0xE4),
                "coordinate",
            )?;
            let lanes = match opcode {
                8 => 7,
                9 => 15,
                _ if is_lookup => 3,
                _ => mask,
            };
            let read = (0..4)
                .filter(|lane| lanes >> lane & 1 == 1)
                .fold(0, |read, lane| read | 1 << (swizzle >> (2 * lane) & 3));
            require(
                file(token) != TEMPORARY || read & !self.written.get(&number(token)).unwrap_or(&0) == 0,
                "no value yet",
            )?;
        }
        require(is_pixel || opcode != CMP, "cmp in a vertex shader")?;
        require(model >= 0x200 || opcode <= FRC && (opcode != FRC || mask == 2), "not in 1.1")?;
        let Some(destination) = destination else { return Ok(()) };
        require(is_pixel || model == 0x300 || destination >> 20 & 1 == 0, "saturate")?;
        require(!is_lookup || mask == 15 && file(destination) == TEMPORARY, "lookup's destination")?;
        require(
            opcode != SINCOS || (file(sources[0]), number(sources[0])) != (TEMPORARY, number(destination)),
            "sincos in place",
        )?;
        require(opcode != TEXKILL || self.written.get(&number(destination)) == Some(&15), "texkill's lanes")?;
        require(file(destination) != COLOR_OUTPUT || model == 0x300 || opcode == MOV && mask == 15, "colour output")?;
        if file(destination) == TEMPORARY {
            *self.written.entry(number(destination)).or_default() |= mask;
        }
        Ok(())
    }
}
