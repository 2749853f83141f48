//! Turns raw arguments into checked values. Each refusal names the argument and its limit.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ops::RangeInclusive;

use crate::device::Handle;
use crate::fault::{Fault, Result};
use crate::vulkan::MAX_SIDE;
use crate::xna::Enumerated;

#[inline]
pub fn handle<T>(pointer: *mut T) -> Handle {
    Handle(pointer.addr())
}

#[inline]
pub fn pointer<T>(handle: Handle) -> *mut T {
    std::ptr::without_provenance_mut(handle.0)
}

#[inline]
pub fn enum_value<T: Enumerated>(raw: i32, name: &'static str) -> Result<T> {
    match T::from_raw(raw) {
        Some(value) => Ok(value),
        None => Err(out_of_range(raw, name, 0, T::ALL.len() as u32 - 1)),
    }
}

#[inline]
pub fn within(raw: i32, name: &'static str, range: RangeInclusive<u32>) -> Result<u32> {
    match u32::try_from(raw) {
        Ok(value) if range.contains(&value) => Ok(value),
        _ => Err(out_of_range(raw, name, *range.start(), *range.end())),
    }
}

#[cold]
#[inline(never)]
fn out_of_range(raw: i32, name: &str, least: u32, most: u32) -> Fault {
    Fault::refused(format!("{name} is {raw}, not {least} to {most}"))
}

/// Unlike `refuse!`, it does not make the good path store `name` for the message.
#[cold]
#[inline(never)]
pub fn is_not(name: &str, quality: &str) -> Fault {
    Fault::refused(format!("{name} is not {quality}"))
}

#[inline]
pub fn non_negative(raw: i32, name: &'static str) -> Result<u32> {
    within(raw, name, 0..=i32::MAX as u32)
}

pub fn side(raw: i32, name: &'static str) -> Result<u32> {
    within(raw, name, 1..=MAX_SIDE)
}

#[inline]
pub fn not_null<T>(pointer: *const T, name: &'static str) -> Result {
    if pointer.is_null() {
        return Err(Handle::NULL.refusal(name, ""));
    }
    Ok(())
}

/// # Safety
/// A pointer that is not null points to a `T`, which need not be aligned.
#[inline]
pub unsafe fn read<T>(pointer: *const T, name: &'static str) -> Result<T> {
    not_null(pointer, name)?;
    // SAFETY: the pointer is not null, so it points to a `T`.
    Ok(unsafe { pointer.read_unaligned() })
}

/// As [`read`], for the structures that come with every draw. A host has usually just filled one, a field at a time, and
/// a load that is wider than those stores would wait for them and for every store before them.
///
/// # Safety
/// A pointer that is not null points to a `T`.
#[inline(always)]
pub unsafe fn borrow<'a, T>(pointer: *const T, name: &'static str) -> Result<&'a T> {
    // SAFETY: the pointer is null or points to one `T`.
    Ok(&unsafe { array(pointer, 1, name) }?[0])
}

/// # Safety
/// A pointer that is not null points to room for a `T`.
pub unsafe fn write<T>(pointer: *mut T, name: &'static str, value: T) -> Result {
    not_null(pointer, name)?;
    // SAFETY: the pointer is not null, so it points to room for a `T`.
    unsafe { pointer.write_unaligned(value) };
    Ok(())
}

/// Sets the output to what `find` gives, or to zero if that is refused.
///
/// # Safety
/// As for [`write`].
pub unsafe fn write_output<T: Default>(
    pointer: *mut T,
    name: &'static str,
    find: impl FnOnce() -> Result<T>,
) -> Result {
    // SAFETY: the pointer is null or points to room for a `T`.
    unsafe { write(pointer, name, T::default()).and_then(|()| write(pointer, name, find()?)) }
}

/// As [`write_output`], for two outputs.
///
/// # Safety
/// As for [`write`].
pub unsafe fn write_outputs<A: Default, B: Default>(
    (first, first_name): (*mut A, &'static str),
    (second, second_name): (*mut B, &'static str),
    find: impl FnOnce() -> Result<(A, B)>,
) -> Result {
    // SAFETY: each pointer is null or points to room for its value.
    let set = |(a, b)| unsafe { write(first, first_name, a).and(write(second, second_name, b)) };
    set(Default::default())?;
    set(find()?)
}

/// In a 32-bit process, a host's length can exceed what a slice may span.
#[inline]
fn fits_a_slice<T>(length: usize, name: &'static str) -> Result {
    if length > isize::MAX as usize / size_of::<T>() {
        return Err(is_not(name, "shorter than half of the address space"));
    }
    Ok(())
}

/// # Safety
/// A pointer that is not null points to `length` values that stay as they are during the call.
#[inline]
pub unsafe fn array<'a, T>(pointer: *const T, length: usize, name: &'static str) -> Result<&'a [T]> {
    if length == 0 {
        return Ok(&[]);
    }
    not_null(pointer, name)?;
    if !pointer.is_aligned() {
        return Err(is_not(name, "aligned"));
    }
    fits_a_slice::<T>(length, name)?;
    // SAFETY: the pointer is aligned and not null, so it points to `length` values that do not change during the call.
    Ok(unsafe { std::slice::from_raw_parts(pointer, length) })
}

/// # Safety
/// A pointer that is not null points to `length` bytes that nothing else uses during the call.
pub unsafe fn bytes_mut<'a>(data: *mut c_void, length: usize) -> Result<&'a mut [u8]> {
    not_null(data, "data")?;
    fits_a_slice::<u8>(length, "data")?;
    // SAFETY: the pointer is not null, so it points to `length` bytes that nothing else uses during the call.
    Ok(unsafe { std::slice::from_raw_parts_mut(data.cast(), length) })
}

/// A label for a debugger: UTF-8, as Vulkan wants it, and of a length that a debugger can show.
///
/// # Safety
/// A pointer that is not null points to a C string.
pub unsafe fn label(text: *const c_char) -> Result<CString> {
    const LONGEST: usize = 1024;
    not_null(text, "text")?;
    // SAFETY: the pointer is not null, so it is a C string.
    let bytes = unsafe { CStr::from_ptr(text) }.to_bytes();
    Ok(CString::new(String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST)]).as_bytes()).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_array_that_no_slice_can_span_is_refused() {
        let mut word = 0u32;
        // SAFETY: both are refused before anything is read.
        unsafe {
            assert!(array(&word, isize::MAX as usize / 4 + 1, "words").is_err());
            assert!(bytes_mut((&raw mut word).cast(), isize::MAX as usize + 1).is_err());
        }
    }
}
