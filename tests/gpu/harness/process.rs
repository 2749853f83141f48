//! Log hooks, options and Vulkan layers belong to the whole process, so each test runs itself again in a new one.

use std::cell::Cell;
use std::ffi::OsStr;
use std::io::{Read, Seek};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, panic, thread};

use super::{Gpu, Layer, log};

/// Tells a child which of its test's processes it is.
const TURN: &str = "FNAVK_TEST_TURN";
const FINISHED: &str = "the isolated test ran to its end";

/// Runs `test` in its own process, with a [`Gpu::new`] device.
pub fn on_gpu(test: impl FnOnce(&Gpu)) {
    isolated(|| test(&Gpu::new()));
}

/// As [`on_gpu`], with the test layer under the device.
pub fn on_layered_gpu(test: impl FnOnce(&Gpu, &Layer)) {
    isolated(|| {
        let layer = install_layer();
        test(&Gpu::new(), &layer);
    });
}

/// Runs `test` in its own process.
pub fn isolated(test: impl FnOnce()) {
    Process::new().run(test);
}

/// Runs `test` as [`on_gpu`] does, then again with an optional feature masked.
pub fn with_and_without(feature: &str, test: impl Fn(&Gpu)) {
    on_gpu(&test);
    Process::new().disable(feature).run(|| test(&Gpu::new()));
}

/// Call it in an isolated test, before creating a device or a thread.
pub fn install_layer() -> Layer {
    assert!(env::var_os(TURN).is_some(), "the layer needs an isolated test");
    // SAFETY: the only other thread of an isolated test is the runner's, which is waiting for this one.
    unsafe { Layer::install() }
}

/// A process for a test. One test may run several in turn. Each starts from the top of the test function and skips the
/// others, so what lies outside `run` happens in all of them: pass a temporary path through [`Process::env`].
pub struct Process {
    command: Command,
    limit: Duration,
}

impl Process {
    pub fn new() -> Self {
        let command = Command::new(env::current_exe().expect("the test has a path"));
        Self { command, limit: Duration::from_secs(300) }.env("FNA3D_VULKAN_PIPELINE_CACHE_FILE_NAME", "")
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn without_env(mut self, name: &str) -> Self {
        self.command.env_remove(name);
        self
    }

    /// Masks features, on top of those masked for the whole run.
    pub fn disable(self, features: &str) -> Self {
        let outer = env::var("FNAVK_DISABLE").map_or(String::new(), |outer| outer + ",");
        self.env("FNAVK_DISABLE", outer + features)
    }

    pub fn time_limit(self, seconds: u64) -> Self {
        Self { limit: Duration::from_secs(seconds), ..self }
    }

    pub fn run(self, test: impl FnOnce()) {
        thread_local!(static TURNS: Cell<u32> = const { Cell::new(0) });
        let turn = TURNS.replace(TURNS.get() + 1).to_string();
        match env::var(TURN) {
            Err(_) => self.env(TURN, turn).supervise(),
            Ok(wanted) if wanted == turn => {
                log::hook();
                let outcome = panic::catch_unwind(panic::AssertUnwindSafe(|| {
                    test();
                    log::assert_quiet();
                    println!("{FINISHED}");
                }));
                std::process::exit(outcome.is_err().into());
            }
            Ok(_) => {}
        }
    }

    fn supervise(mut self) {
        let name = thread::current().name().expect("the runner names threads after their tests").to_owned();
        let mut file = tempfile::tempfile().expect("a temporary file");
        let share = || file.try_clone().expect("a second handle");
        self.command.args([&name, "--exact", "--nocapture", "--include-ignored", "--quiet"]);
        let mut child = self.command.stdout(share()).stderr(share()).spawn().expect("the test starts");

        let start = Instant::now();
        let status = loop {
            match child.try_wait().expect("the child can be polled") {
                Some(status) => break status,
                None if start.elapsed() > self.limit => child.kill().expect("the child can be stopped"),
                None => {}
            }
            thread::sleep(Duration::from_millis(5));
        };

        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).expect("the child's output");
        let output = String::from_utf8_lossy(&bytes);
        print!("{}", output.replace(FINISHED, "").trim_start().trim_start_matches("running 1 test\n"));
        if !status.success() || !output.contains(FINISHED) {
            let ours = self.command.get_envs().filter(|(name, _)| name.to_string_lossy().starts_with("FNA"));
            println!("{status} after {:.1?}, with {:?}", start.elapsed(), Vec::from_iter(ours));
            // The child has said where it failed. A second panic message would only bury that.
            panic::resume_unwind(Box::new(()));
        }
    }
}
