//! Which system and processors a library file is built for.

use std::fmt;

#[derive(Debug, PartialEq, Eq)]
pub struct Platform {
    system: &'static str,
    /// A universal library for macOS has several.
    processors: Vec<&'static str>,
}

/// The name, then the numbers that ELF, PE and Mach-O give it.
const PROCESSORS: [(&str, [u32; 3]); 4] = [
    ("x86", [3, 0x14C, 7]),
    ("x86-64", [62, 0x8664, 0x0100_0007]),
    ("32-bit Arm", [40, 0x1C4, 12]),
    ("Arm64", [183, 0xAA64, 0x0100_000C]),
];

impl Platform {
    pub fn of(file: &[u8]) -> Option<Self> {
        let bytes = |offset: usize| file.get(offset..)?.first_chunk::<4>().copied();
        let little = |offset| bytes(offset).map(u32::from_le_bytes);
        let big = |offset| bytes(offset).map(u32::from_be_bytes);
        let (system, column, numbers) = match bytes(0)? {
            [0x7F, b'E', b'L', b'F'] => ("Linux", 0, vec![little(18)? & 0xFFFF]),
            [b'M', b'Z', ..] => ("Windows", 1, vec![little((little(0x3C)? as usize).checked_add(4)?)? & 0xFFFF]),
            [0xCE | 0xCF, 0xFA, 0xED, 0xFE] => ("macOS", 2, vec![little(4)?]),
            [0xCA, 0xFE, 0xBA, 0xBE] => {
                ("macOS", 2, (0..big(4)?.min(8) as usize).map(|i| big(8 + 20 * i)).collect::<Option<_>>()?)
            }
            _ => return None,
        };
        let name = |number| {
            PROCESSORS.iter().find(|known| known.1[column] == number).map_or("another processor", |known| known.0)
        };
        let processors: Vec<_> = numbers.into_iter().map(name).collect();
        (!processors.is_empty()).then_some(Self { system, processors })
    }

    /// Whether every process that can load the other library can load this one.
    pub fn covers(&self, other: &Self) -> bool {
        // An old universal library also has a 32-bit part, which macOS has not run since 10.15.
        let is_obsolete = |processor: &str| other.processors.len() > 1 && processor == "x86";
        self.system == other.system
            && other.processors.iter().all(|processor| self.processors.contains(processor) || is_obsolete(processor))
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} on {}", self.system, self.processors.join(" and "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_universal_library_covers_each_of_its_parts() {
        let fat = [0xCAFE_BABE, 2, 0x0100_0007, 0, 0, 0, 0, 0x0100_000C].map(u32::to_be_bytes).concat();
        let (fat, thin) = (Platform::of(&fat).unwrap(), Platform::of(&[0xCF, 0xFA, 0xED, 0xFE, 12, 0, 0, 1]).unwrap());
        assert_eq!(fat.to_string(), "macOS on x86-64 and Arm64");
        assert!(fat.covers(&thin) && !thin.covers(&fat));
        assert_eq!(Platform::of(b"MZ cut short"), None);
    }
}
