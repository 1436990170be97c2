#![no_main]
libfuzzer_sys::fuzz_target!(|data: &[u8]| ralph_gate::fuzz::plan(data));
