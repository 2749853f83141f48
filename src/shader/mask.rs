//! Sets of a vector's components, which both the bytecode and the SPIR-V builder speak in.

bitflags::bitflags! {
    /// The bits are those of a write mask in the bytecode.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Mask: u8 {
        const X = 1;
        const Y = 2;
        const Z = 4;
        const W = 8;
    }
}

impl Mask {
    pub const XYZ: Self = Self::X.union(Self::Y).union(Self::Z);

    /// The mask of the components whose flags are set.
    pub fn from_flags<const N: usize>(flags: [bool; N]) -> Self {
        (0..N).filter(|&component| flags[component]).map(Self::of).collect()
    }

    /// Component 0 is x.
    pub fn of(component: usize) -> Self {
        Self::from_bits_truncate(1 << component)
    }

    pub fn has(self, component: usize) -> bool {
        self.contains(Self::of(component))
    }

    /// The numbers of its components, in ascending order.
    pub fn components(self) -> impl Iterator<Item = usize> {
        (0..4).filter(move |&component| self.has(component))
    }
}
