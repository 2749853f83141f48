//! XNA's vocabulary as plain, checked values. Every enum has the numbers that the C interface uses.

mod format;
mod geometry;
mod state;
mod texel;
mod vertex;

pub use format::*;
pub use geometry::*;
pub use state::*;
pub use vertex::*;

/// An enum whose values count up from zero.
pub trait Enumerated: Copy + 'static {
    const NAME: &'static str;
    const ALL: &'static [Self];

    fn from_raw(raw: i32) -> Option<Self>;
}

macro_rules! enumerated {
    ($($(#[$meta:meta])* $name:ident { $first:ident $(, $variant:ident)* $(,)? })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u8)]
        pub enum $name { #[default] $first, $($variant),* }

        impl $crate::xna::Enumerated for $name {
            const NAME: &'static str = stringify!($name);
            const ALL: &'static [Self] = &[Self::$first, $(Self::$variant),*];

            #[inline]
            fn from_raw(raw: i32) -> Option<Self> {
                match raw {
                    0 => Some(Self::$first),
                    $(raw if raw == Self::$variant as i32 => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    )*};
}
use enumerated;
