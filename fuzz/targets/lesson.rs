#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    pml_fuzz::lesson(bytes);
});
