//! Why a call did not do its work.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The host's mistake. It gets a warning, and the game goes on.
    Refused,
    /// The host's mistake, with a warning, in a call that still did what it could.
    Amended,
    /// One of the four errors: no device, a refused effect, no memory, a lost device. FNA's hook throws on these.
    Fatal,
    /// A consequence of an error that the host has already been told about.
    Reported,
}

/// One pointer, so that a result on the draw path stays in a register.
#[derive(Debug, PartialEq, Eq)]
pub struct Fault(Box<(Kind, String)>);

impl Fault {
    #[cold]
    pub fn refused(reason: String) -> Self {
        Self(Box::new((Kind::Refused, reason)))
    }

    #[cold]
    pub fn fatal(reason: String) -> Self {
        Self(Box::new((Kind::Fatal, reason)))
    }

    #[cold]
    pub fn reported() -> Self {
        Self(Box::new((Kind::Reported, String::new())))
    }

    /// Turns a refusal into a warning about a call that took effect.
    #[cold]
    pub fn amended(mut self) -> Self {
        if self.kind() == Kind::Refused {
            self.0.0 = Kind::Amended;
        }
        self
    }

    pub fn kind(&self) -> Kind {
        self.0.0
    }

    pub fn reason(&self) -> &str {
        &self.0.1
    }
}

pub type Result<T = ()> = std::result::Result<T, Fault>;

/// Builds a refusal away from the hot path.
#[cold]
#[inline(never)]
pub fn refused(reason: std::fmt::Arguments<'_>) -> Fault {
    Fault::refused(reason.to_string())
}

macro_rules! refuse {
    ($($format:tt)*) => { return Err($crate::fault::refused(format_args!($($format)*))) };
}
pub(crate) use refuse;
