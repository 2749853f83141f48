#![no_main]

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use fnavk_fuzz::calls::Game;

thread_local! {
    /// One device serves every input, since making one takes longer than a hundred of them.
    static GAME: RefCell<ManuallyDrop<Game>> = RefCell::new(ManuallyDrop::new(Game::start()));
}

/// The device is never destroyed. `tests/robustness` looks for leaks.
#[unsafe(no_mangle)]
extern "C" fn __lsan_is_turned_off() -> std::ffi::c_int {
    1
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    GAME.with_borrow_mut(|game| game.play(input));
});
