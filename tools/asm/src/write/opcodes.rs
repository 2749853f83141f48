//! The Direct3D 9 instruction set.

pub const DCL: u32 = 31;
pub const DEFB: u32 = 47;
pub const DEFI: u32 = 48;
pub const DEF: u32 = 81;

pub const COMPARISONS: [&str; 6] = ["gt", "eq", "ge", "lt", "ne", "le"];

#[rustfmt::skip]
pub const USAGES: [&str; 14] = [
    "position", "blendweight", "blendindices", "normal", "psize", "texcoord", "tangent", "binormal", "tessfactor",
    "positiont", "color", "fog", "depth", "sample",
];

pub struct Opcode {
    /// With its control bits.
    pub code: u32,
    pub writes: bool,
    /// The counts of source operands that one shader model or another takes.
    pub sources: &'static [usize],
}

/// `compares`: the mnemonic has a suffix such as `_gt`.
#[rustfmt::skip]
pub fn find(mnemonic: &str, compares: bool) -> Option<Opcode> {
    let among = |table: &[(&str, u32)]| table.iter().find(|entry| entry.0 == mnemonic).map(|entry| entry.1);
    type Group = (bool, &'static [usize], &'static [(&'static str, u32)]);
    let groups: &[Group] = if compares {
        &[(false, &[2], &[("if", 41), ("ifc", 41), ("break", 45), ("breakc", 45)]), (true, &[2], &[("setp", 94)])]
    } else {
        &[
            (false, &[0], &[
                ("nop", 0), ("ret", 28), ("endloop", 29), ("endrep", 39), ("else", 42), ("endif", 43), ("break", 44),
                ("phase", 0xFFFD),
            ]),
            (false, &[1], &[("call", 25), ("label", 30), ("rep", 38), ("if", 40), ("breakp", 96)]),
            (false, &[2], &[("callnz", 26), ("loop", 27)]),
            (true, &[0], &[("texcoord", 64), ("texkill", 65), ("tex", 66), ("texdepth", 87)]),
            (true, &[1], &[
                ("mov", 1), ("rcp", 6), ("rsq", 7), ("exp", 14), ("log", 15), ("lit", 16), ("frc", 19), ("abs", 35),
                ("nrm", 36), ("mova", 46), ("texcrd", 64), ("texbem", 67), ("texbeml", 68), ("texreg2ar", 69),
                ("texreg2gb", 70), ("texm3x2pad", 71), ("texm3x2tex", 72), ("texm3x3pad", 73), ("texm3x3tex", 74),
                ("texm3x3vspec", 77), ("expp", 78), ("logp", 79), ("texreg2rgb", 82), ("texdp3tex", 83),
                ("texm3x2depth", 84), ("texdp3", 85), ("texm3x3", 86), ("dsx", 91), ("dsy", 92),
            ]),
            (true, &[2], &[
                ("add", 2), ("sub", 3), ("mul", 5), ("dp3", 8), ("dp4", 9), ("min", 10), ("max", 11), ("slt", 12),
                ("sge", 13), ("dst", 17), ("m4x4", 20), ("m4x3", 21), ("m3x4", 22), ("m3x3", 23), ("m3x2", 24),
                ("pow", 32), ("crs", 33), ("texldp", 66 | 1 << 16), ("texldb", 66 | 2 << 16), ("texm3x3spec", 76),
                ("bem", 89), ("texldl", 95),
            ]),
            (true, &[3], &[("mad", 4), ("lrp", 18), ("cnd", 80), ("cmp", 88), ("dp2add", 90)]),
            (true, &[4], &[("texldd", 93)]),
            (true, &[1, 2], &[("texld", 66)]),
            (true, &[1, 3], &[("sgn", 34), ("sincos", 37)]),
        ]
    };
    groups.iter().find_map(|&(writes, sources, table)| Some(Opcode { code: among(table)?, writes, sources }))
}
