#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| _ = fnavk_fuzz::preshader(input));
