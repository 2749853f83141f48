//! Reads the registers that shader instructions read and write.

use crate::scanner::integer;
use crate::write::tokens::{self, File, RELATIVE};

/// Registers with a name of their own: the name, file and number.
const NAMED: [(&str, File, u32); 7] = [
    ("opos", File::Rasterizer, 0),
    ("ofog", File::Rasterizer, 1),
    ("opts", File::Rasterizer, 2),
    ("odepth", File::Depth, 0),
    ("al", File::Loop, 0),
    ("vpos", File::Miscellaneous, 0),
    ("vface", File::Miscellaneous, 1),
];

#[rustfmt::skip]
const NUMBERED: [(&str, File); 14] = [
    ("r", File::Temporary), ("v", File::Input), ("c", File::Constant), ("a", File::AddressOrTexture),
    ("t", File::AddressOrTexture), ("od", File::VertexColor), ("ot", File::Output), ("o", File::Output),
    ("i", File::Integer), ("oc", File::Color), ("s", File::Sampler), ("b", File::Bool), ("l", File::Label),
    ("p", File::Predicate),
];

/// Splits `c12` into `c` and 12.
pub fn split_number(text: &str) -> (&str, Option<u32>) {
    let letters = text.trim_end_matches(|last: char| last.is_ascii_digit());
    text[letters.len()..].parse().map_or((text, None), |number| (letters, Some(number)))
}

/// The component numbers of a swizzle or mask such as `xyz` or `rgb`.
pub fn components(letters: &str) -> Result<Vec<u32>, String> {
    let numbers: Option<Vec<u32>> = letters.chars().map(|letter| Some("xyzwrgba".find(letter)? as u32 % 4)).collect();
    numbers
        .filter(|numbers| (1..=4).contains(&numbers.len()))
        .ok_or_else(|| format!("`.{letters}` names no components"))
}

/// An operand cut into `register_modifier[address].components`. The modifier may follow any of the parts.
pub struct Parts {
    pub register: String,
    pub address: Option<String>,
    pub modifier: String,
    pub components: Option<Vec<u32>>,
}

impl Parts {
    pub fn new(text: &str) -> Result<Self, String> {
        let mut text: String = text.to_ascii_lowercase().split_whitespace().collect();
        let mut address = None;
        if let Some((before, inside)) = text.split_once('[') {
            let (inside, after) = inside.split_once(']').ok_or("a `]` is missing")?;
            (address, text) = (Some(inside.to_owned()), format!("{before}{after}"));
        }
        let suffix = |mark: char| text.split_once(mark).and_then(|(_, rest)| rest.split(['_', '.']).next());
        Ok(Self {
            register: text.split(['_', '.']).next().unwrap_or_default().to_owned(),
            address,
            modifier: suffix('_').unwrap_or_default().to_owned(),
            components: suffix('.').map(components).transpose()?,
        })
    }

    /// Appends the register's token with `bits` set, and its address register's where the shader model has one.
    fn encode(&self, bits: u32, major: u32, out: &mut Vec<u32>) -> Result<(), String> {
        let (mut offset, mut address) = (0u32, None);
        for term in self.address.iter().flat_map(|address| address.split('+')) {
            match integer(term) {
                Ok(number) => offset = offset.saturating_add(number),
                Err(_) => address = Some(term),
            }
        }
        let (letters, number) = split_number(&self.register);
        let number = number.or(self.address.as_ref().map(|_| 0)).map(|number| number.saturating_add(offset));
        let named = NAMED.iter().find(|entry| entry.0 == self.register).map(|entry| (entry.1, entry.2));
        let numbered = NUMBERED.iter().find(|entry| entry.0 == letters).map(|entry| entry.1).zip(number);
        let (file, number) = named.or(numbered).ok_or_else(|| format!("`{}` is not a register", self.register))?;
        if number >= 2048 {
            return Err(format!("register number {number} is above 2047"));
        }
        out.push(tokens::register(file, number) | bits | address.map_or(0, |_| RELATIVE));
        match address {
            Some(address) if major >= 2 => source(address, major, out),
            Some("a0.x") | None => Ok(()),
            Some(other) => Err(format!("shader model 1 indexes by `a0.x` only, not by `{other}`")),
        }
    }
}

/// `modifiers` are the instruction's result modifiers and shift, in place.
pub fn destination(text: &str, modifiers: u32, major: u32, out: &mut Vec<u32>) -> Result<(), String> {
    let parts = Parts::new(text)?;
    let written = parts.components.as_deref().unwrap_or(&[0, 1, 2, 3]);
    if !parts.modifier.is_empty() || !written.is_sorted_by(|left, right| left < right) {
        return Err(format!("`{text}` is not a register with a write mask"));
    }
    parts.encode(written.iter().fold(modifiers, |bits, component| bits | tokens::mask(1 << component)), major, out)
}

pub fn source(text: &str, major: u32, out: &mut Vec<u32>) -> Result<(), String> {
    let (prefix, register) = text.split_at(text.find(char::is_alphabetic).unwrap_or(0));
    let parts = Parts::new(register)?;
    let modifier = match (prefix.replace(' ', "").as_str(), parts.modifier.as_str()) {
        ("", "") => 0,
        ("-", "") => 1,
        ("", "bias") => 2,
        ("-", "bias") => 3,
        ("", "bx2") => 4,
        ("-", "bx2") => 5,
        ("1-", "") => 6,
        ("", "x2") => 7,
        ("-", "x2") => 8,
        ("", "dz" | "db") => 9,
        ("", "dw" | "da") => 10,
        ("", "abs") => 11,
        ("-", "abs") => 12,
        ("!", "") => 13,
        _ => return Err(format!("`{text}` has an unknown modifier")),
    };
    // A short swizzle repeats its last component.
    let read = parts.components.as_deref().unwrap_or(&[0, 1, 2, 3]);
    parts.encode(tokens::swizzle(std::array::from_fn(|lane| read[lane.min(read.len() - 1)]), modifier), major, out)
}
