//! The library's messages. A test takes those that it expects; any warning or error left over fails it.

use std::ffi::{CStr, c_char};
use std::sync::Mutex;

use super::FNA3D_HookLogFunctions;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Info,
    Warning,
    Validation,
    Error,
}

static MESSAGES: Mutex<Vec<(Kind, String)>> = Mutex::new(Vec::new());

/// Installs the harness's hooks. Each isolated test starts with them.
pub fn hook() {
    // SAFETY: the hooks are functions of this program.
    unsafe { FNA3D_HookLogFunctions(Some(on_info), Some(on_warning), Some(on_error)) };
}

pub unsafe extern "C-unwind" fn on_info(text: *const c_char) {
    // SAFETY: the library passes a C string.
    keep(Kind::Info, unsafe { CStr::from_ptr(text) });
}

pub unsafe extern "C-unwind" fn on_warning(text: *const c_char) {
    // SAFETY: the library passes a C string.
    let text = unsafe { CStr::from_ptr(text) };
    let is_validation = text.to_bytes().starts_with(b"Vulkan validation:");
    keep(if is_validation { Kind::Validation } else { Kind::Warning }, text);
}

pub unsafe extern "C-unwind" fn on_error(text: *const c_char) {
    // SAFETY: the library passes a C string.
    keep(Kind::Error, unsafe { CStr::from_ptr(text) });
}

fn keep(kind: Kind, text: &CStr) {
    let text = text.to_string_lossy().into_owned();
    // Printed at once, since a crash or a failed assertion may follow.
    eprintln!("[{kind:?}] {text}");
    MESSAGES.lock().unwrap().push((kind, text));
}

fn take(wanted: impl Fn(Kind, &str) -> bool) -> Vec<String> {
    MESSAGES.lock().unwrap().extract_if(.., |(kind, text)| wanted(*kind, text)).map(|(_, text)| text).collect()
}

pub fn take_infos() -> Vec<String> {
    take(|kind, _| kind == Kind::Info)
}

/// The library's own warnings, without the validation layer's.
pub fn take_warnings() -> Vec<String> {
    take(|kind, _| kind == Kind::Warning)
}

pub fn take_validation_messages() -> Vec<String> {
    take(|kind, _| kind == Kind::Validation)
}

pub fn take_errors() -> Vec<String> {
    take(|kind, _| kind == Kind::Error)
}

/// Takes the warnings that contain `part`, and counts them.
pub fn allow_warnings(part: &str) -> usize {
    take(|kind, text| kind == Kind::Warning && text.contains(part)).len()
}

/// Takes the warnings that contain `part`, of which there must be some.
#[track_caller]
pub fn expect_warning(part: &str) {
    assert!(allow_warnings(part) > 0, "no warning says {part:?}");
}

#[track_caller]
pub fn assert_quiet() {
    let unexpected = take(|kind, _| kind != Kind::Info);
    assert!(unexpected.is_empty(), "{} unexpected messages, the first: {}", unexpected.len(), unexpected[0]);
}
