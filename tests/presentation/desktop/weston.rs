//! Headless Weston: its settings, its module and its screenshots.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use image::RgbaImage;

pub const SOCKET: &str = "fnavk-test";
/// Holds Weston's process id in a test's process.
pub const PID: &str = "FNAVK_TEST_WESTON";
const SETTINGS: &str = "[core]\nidle-time=0\n[input-method]\npath=\n[shell]\npanel-position=none\nlocking=false
background-color=0xffffffff\nstartup-animation=none\nclose-animation=none\n";

/// `None` without Weston's headers.
pub static COMPILER_FLAGS: LazyLock<Option<String>> = LazyLock::new(|| {
    let output = Command::new("pkg-config").args(["--cflags", "weston"]).output().ok()?;
    output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
});

static MODULE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let module = folder.path().join("module.so");
    let mut cc = Command::new("cc");
    cc.args(["-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-o"]).arg(&module);
    cc.args(COMPILER_FLAGS.as_ref().expect("Weston's headers").split_whitespace());
    succeed(cc.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/presentation/desktop/weston_module.c")));
    fs::read(module).unwrap()
});

fn succeed(command: &mut Command) {
    let output = command.output().expect("the program starts");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
}

/// Writes Weston's files to the folder, and returns its arguments. It prints a line when it is ready.
pub fn set_up(folder: &Path, [width, height]: [usize; 2]) -> [String; 8] {
    let [settings, module] = ["weston.ini", "module.so"].map(|name| folder.join(name));
    fs::write(&settings, SETTINGS).unwrap();
    fs::write(&module, &*MODULE).unwrap();
    [
        "--backend=headless-backend.so".into(),
        "--use-pixman".into(),
        // Lets any client take a screenshot.
        "--debug".into(),
        format!("--width={width}"),
        format!("--height={height}"),
        format!("--socket={SOCKET}"),
        format!("--config={}", settings.display()),
        format!("--modules={}", module.display()),
    ]
}

pub fn screenshot() -> RgbaImage {
    let folder = tempfile::tempdir().expect("a temporary folder");
    succeed(Command::new("weston-screenshooter").env("XDG_PICTURES_DIR", folder.path()).env_remove("LD_LIBRARY_PATH"));
    let file = fs::read_dir(&folder).unwrap().next().expect("a screenshot").unwrap();
    image::open(file.path()).unwrap().into_rgba8()
}

fn signal(number: libc::c_int) {
    let weston = env::var(PID).expect("a test on Weston").parse().unwrap();
    // SAFETY: a plain system call, on a server that outlives this process.
    assert_eq!(unsafe { libc::kill(weston, number) }, 0);
}

/// Does as a user who presses Super+Tab, which restores a minimised window.
pub fn switch_windows() {
    signal(libc::SIGRTMIN());
}

pub fn while_frozen<T>(action: impl FnOnce() -> T) -> T {
    signal(libc::SIGSTOP);
    let result = action();
    signal(libc::SIGCONT);
    result
}
