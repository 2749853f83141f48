//! Why a call did not do its work.

#[derive(Debug, PartialEq, Eq)]
pub enum Fault {
    /// The host's mistake. It gets a warning, and the game goes on.
    Refused(String),
    /// The host's mistake, with a warning, in a call that still did what it could.
    Amended(String),
    /// One of the four errors: no device, a refused effect, no memory, a lost device. FNA's hook throws on these.
    Fatal(String),
    /// A consequence of an error that the host has already been told about.
    Reported,
}

impl Fault {
    pub fn amended(self) -> Self {
        if let Self::Refused(reason) = self { Self::Amended(reason) } else { self }
    }
}

pub type Result<T = ()> = std::result::Result<T, Fault>;

/// Builds a refusal away from the hot path.
#[cold]
#[inline(never)]
pub fn refused(reason: std::fmt::Arguments<'_>) -> Fault {
    Fault::Refused(reason.to_string())
}

macro_rules! refuse {
    ($($format:tt)*) => { return Err($crate::fault::refused(format_args!($($format)*))) };
}
pub(crate) use refuse;
