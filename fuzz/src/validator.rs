//! spirv-val, as a library: starting the program for each input would take longer than all the rest.

use std::cell::RefCell;
use std::collections::HashSet;
use std::ffi::{c_char, c_int, c_void};
use std::hash::BuildHasher;
use std::ptr::null_mut;

#[link(name = "SPIRV-Tools")]
#[link(name = "stdc++")]
unsafe extern "C" {
    fn spvParseTargetEnv(name: *const c_char, environment: &mut c_int) -> bool;
    fn spvContextCreate(environment: c_int) -> *mut c_void;
    fn spvContextDestroy(context: *mut c_void);
    fn spvValidateBinary(context: *mut c_void, words: *const u32, count: usize, problem: &mut *mut c_void) -> c_int;
    fn spvDiagnosticPrint(problem: *mut c_void) -> c_int;
}

thread_local! {
    /// Hashes of modules. Most changes to an input leave its translation as it was.
    static SEEN: RefCell<HashSet<u64>> = RefCell::default();
}

pub fn assert_valid(module: &[u32]) {
    if !SEEN.with_borrow_mut(|seen| seen.insert(seen.hasher().hash_one(module))) {
        return;
    }
    let (mut environment, mut problem) = (0, null_mut());
    // SAFETY: the signatures are those of `libspirv.h`, and the context is used only while it lives.
    unsafe {
        assert!(spvParseTargetEnv(c"vulkan1.1".as_ptr(), &mut environment));
        let context = spvContextCreate(environment);
        if spvValidateBinary(context, module.as_ptr(), module.len(), &mut problem) != 0 {
            spvDiagnosticPrint(problem);
            panic!("the translation is not valid SPIR-V");
        }
        spvContextDestroy(context);
    }
}
