#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| fnavk_fuzz::image(input));
