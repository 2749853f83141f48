//! Why a call did not do its work.
//!
//! FNA throws on an error, so only four things are errors. Everything else that goes wrong is a warning.

use std::sync::{Arc, Mutex};

use crate::log::lock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The host's mistake. It gets a warning, and the game goes on.
    Refused,
    /// The host's mistake, with a warning, in a call that still did what it could.
    Partial,
    /// The call can have no effect, because of an earlier refusal that the host has been warned of.
    Ignored,
    /// One of the four errors: no device, a refused effect, no memory, a lost device. FNA's hook throws on these.
    Fatal,
}

/// An error that one of our own threads has met, kept until a call of the host can raise it.
pub type DeferredError = Arc<Mutex<Option<String>>>;

#[derive(Debug)]
enum Reason {
    Own(String),
    /// Only [`Fault::into_reason`] takes it, so a fault that is dropped leaves it for the next.
    DeferredError(DeferredError),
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
    pub fn deferred(error: &DeferredError) -> Self {
        Self(Box::new((Kind::Fatal, Reason::DeferredError(error.clone()))))
    }

    /// Turns a refusal into a warning about a call that took effect.
    #[cold]
    pub fn partial(mut self) -> Self {
        if self.kind() == Kind::Refused {
            self.0.0 = Kind::Partial;
        }
        self
    }

    pub fn kind(&self) -> Kind {
        self.0.0
    }

    /// Takes the text to give the host. It is `None` for a deferred error that another call has already raised.
    pub fn into_reason(self) -> Option<String> {
        match self.0.1 {
            Reason::Own(reason) => Some(reason),
            Reason::DeferredError(error) => lock(&error).take(),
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
