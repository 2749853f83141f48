//! Why a call did not do its work.

use std::sync::{Arc, Mutex};

use crate::log::lock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The host's mistake. It gets a warning, and the game goes on.
    Refused,
    /// The host's mistake, with a warning, in a call that still did what it could.
    Amended,
    /// The call can have no effect, because of an earlier refusal that the host has been warned of.
    Ignored,
    /// One of the four errors: no device, a refused effect, no memory, a lost device. FNA's hook throws on these.
    Fatal,
}

/// An error that was met where no call of the host's was there to be told.
pub type Untold = Arc<Mutex<Option<String>>>;

#[derive(Debug)]
enum Reason {
    Own(String),
    /// Only [`Fault::into_reason`] takes it, so a fault that is dropped leaves it for the next.
    Untold(Untold),
}

/// One pointer, so that a result on the draw path stays in a register.
#[derive(Debug)]
pub struct Fault(Box<(Kind, Reason)>);

impl Fault {
    #[cold]
    pub fn refused(reason: String) -> Self {
        Self(Box::new((Kind::Refused, Reason::Own(reason))))
    }

    #[cold]
    pub fn fatal(reason: String) -> Self {
        Self(Box::new((Kind::Fatal, Reason::Own(reason))))
    }

    #[cold]
    pub fn ignored() -> Self {
        Self(Box::new((Kind::Ignored, Reason::Own(String::new()))))
    }

    #[cold]
    pub fn untold(error: &Untold) -> Self {
        Self(Box::new((Kind::Fatal, Reason::Untold(error.clone()))))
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

    /// For whoever is about to tell the host. `None` if it follows from an error that has been told.
    pub fn into_reason(self) -> Option<String> {
        match self.0.1 {
            Reason::Own(reason) => Some(reason),
            Reason::Untold(error) => lock(&error).take(),
        }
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
