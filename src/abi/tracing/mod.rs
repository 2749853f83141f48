//! Turns the calls that a device accepts into the records of a trace. Calls that it refuses are left out.

mod arguments;
mod listeners;

use super::boundary::Export;
pub use arguments::traced_parameters;
pub(super) use arguments::*;
pub(super) use listeners::publish;

/// Records a call. A field with no value takes the export's argument of that name. Needs `tracing` in scope.
macro_rules! record {
    ($device:expr, $created:expr, $call:ident { $($field:ident $(: $value:expr)?),* }) => {
        if $crate::abi::trace_file::is_recorded($device) {
            #[allow(unused_unsafe)]
            // SAFETY: the call was accepted, so its pointers lead to what the header says.
            unsafe {
                tracing::publish($device, $created, &$crate::trace::Call::$call {
                    // `identity` keeps clippy from taking a handle for a pointer that is read.
                    $($field: tracing::Argument::traced(
                        std::convert::identity(tracing::record!(@or $($value,)? $field))
                    )),*
                })
            }
        }
    };
    (@or $first:expr $(, $second:expr)?) => { $first };
}

/// Stands in for an export's name in `guard`, and records the call if it is accepted. What it creates is its result,
/// unless that follows `=>`.
macro_rules! traced {
    ($device:ident, $call:ident $fields:tt $(=> $created:expr)?) => {
        traced!(concat!("FNA3D_", stringify!($call)), $device, $call $fields $(=> $created)?)
    };
    ($name:expr, $device:ident, $call:ident $fields:tt $(=> $created:expr)?) => {
        tracing::Traced($name, move |_result: &_| {
            tracing::record!(
                $device,
                tracing::Outcome::created(tracing::record!(@or $(&$created,)? _result)),
                $call $fields
            )
        })
    };
}
pub(super) use {record, traced};

pub(super) struct Traced<F>(pub &'static str, pub F);

impl<T, F: FnOnce(&T)> Export<T> for Traced<F> {
    #[inline(always)]
    fn name(&self) -> &'static str {
        self.0
    }

    #[inline(always)]
    fn accepted(self, result: &T) {
        self.1(result);
    }
}
