#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| drop(fnavk_fuzz::shader(input)));
