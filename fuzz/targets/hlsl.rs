#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| fnavk_fuzz::hlsl(input));
