//! Private display servers, and their screens.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use super::{Platform, Screenshot, Sdl, weston};
use crate::harness::Process;

const SCREEN: [usize; 2] = [400, 240];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum System {
    /// Xvfb, with Openbox.
    X11,
    /// Headless Weston.
    Wayland,
}

/// For tests of what does not depend on the window system or on SDL.
pub const ANY: Platform = Platform { system: System::X11, sdl: 2 };

/// Makes four tests of each function that takes a `Desktop`.
macro_rules! on_every_platform {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            $crate::desktop::on_every_platform!(@ $test x11_sdl2 X11 2, x11_sdl3 X11 3, wayland_sdl2 Wayland 2, wayland_sdl3 Wayland 3);
        }
    )*};
    (@ $test:ident $($name:ident $system:ident $sdl:literal),*) => {$(
        #[test]
        fn $name() {
            $crate::desktop::Platform { system: $crate::desktop::System::$system, sdl: $sdl }.run(super::$test);
        }
    )*};
}
pub(crate) use on_every_platform;

fn driver_has_wayland() -> bool {
    // SAFETY: a plain query of the Vulkan loader.
    let extensions = unsafe { ash::Entry::load().expect("Vulkan").enumerate_instance_extension_properties(None) };
    extensions.unwrap().iter().any(|it| it.extension_name_as_c_str() == Ok(ash::khr::wayland_surface::NAME))
}

struct Program(Child);

impl Program {
    /// Waits for the line that the program prints when it is ready.
    fn start(command: &mut Command) -> (Self, String) {
        let die_with_the_test = || {
            // SAFETY: a plain system call.
            unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM) };
            Ok(())
        };
        // SAFETY: the closure neither allocates nor locks.
        unsafe { command.pre_exec(die_with_the_test) };
        let log = tempfile::NamedTempFile::new().expect("a temporary file");
        command.stdout(Stdio::piped()).stderr(log.reopen().unwrap());
        let mut program = Self(command.spawn().expect("the server starts"));
        match BufReader::new(program.0.stdout.as_mut().unwrap()).lines().next() {
            Some(line) => (program, line.unwrap()),
            None => panic!("{command:?} has ended:\n{}", fs::read_to_string(&log).unwrap()),
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // These let Xvfb remove its socket, and end a Weston that a failed test has left frozen.
        for signal in [libc::SIGTERM, libc::SIGCONT] {
            // SAFETY: a plain system call, on a child that has not been waited for.
            unsafe { libc::kill(self.0.id() as i32, signal) };
        }
        self.0.wait().expect("the server ends");
    }
}

pub struct Server {
    /// In the order in which they end.
    _programs: Vec<Program>,
    folder: tempfile::TempDir,
    variables: Vec<(&'static str, String)>,
}

impl System {
    pub fn is_wayland(self) -> bool {
        self == Self::Wayland
    }

    /// Does what a frame that has been swapped needs of the window's thread.
    pub fn keep_up(self, sdl: &Sdl) {
        sdl.pump();
    }

    /// What this machine lacks for it.
    pub fn missing(self) -> Option<&'static str> {
        let programs = match self {
            Self::X11 => &["Xvfb", "openbox", "xdotool"][..],
            Self::Wayland => &["weston", "weston-screenshooter"],
        };
        let is_installed = |name| env::split_paths(&env::var_os("PATH").unwrap()).any(|path| path.join(name).exists());
        let is_wayland = self.is_wayland();
        (programs.iter().copied().find(|&program| !is_installed(program)))
            .or_else(|| (is_wayland && weston::COMPILER_FLAGS.is_none()).then_some("pkg-config and Weston's headers"))
            .or_else(|| (is_wayland && !driver_has_wayland()).then_some("a driver for Wayland"))
    }

    pub fn start(self) -> Server {
        let (folder, [width, height]) = (tempfile::tempdir().expect("a temporary folder"), SCREEN);
        let command = |program| {
            let mut command = Command::new(program);
            command.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
            command.env("HOME", folder.path()).env("XDG_RUNTIME_DIR", folder.path()).current_dir(&folder);
            command
        };
        let (_programs, driver, mut variables) = match self {
            Self::X11 => {
                let options = format!("-displayfd 1 -screen 0 {width}x{height}x24 -fbdir . -wr -nocursor -noreset");
                let (xvfb, number) =
                    Program::start(command("Xvfb").args(options.split(' ')).args(["-nolisten", "tcp"]));
                let display = format!(":{number}");
                let (openbox, _) =
                    Program::start(command("openbox").args(["--startup", "echo"]).env("DISPLAY", &display));
                (vec![openbox, xvfb], "x11", vec![("DISPLAY", display)])
            }
            Self::Wayland => {
                let (weston, _) = Program::start(command("weston").args(weston::set_up(folder.path(), SCREEN)));
                let variables =
                    vec![("WAYLAND_DISPLAY", weston::SOCKET.into()), (weston::PID, weston.0.id().to_string())];
                (vec![weston], "wayland", variables)
            }
        };
        variables.extend(["SDL_VIDEODRIVER", "SDL_VIDEO_DRIVER"].map(|name| (name, driver.into())));
        Server { _programs, folder, variables }
    }
}

impl Server {
    /// Gives the process this server, and cuts it off from the user's desktop.
    pub fn admit(&self, process: Process) -> Process {
        let process = process.without_env("DISPLAY").without_env("WAYLAND_DISPLAY");
        let process = process.env("DBUS_SESSION_BUS_ADDRESS", "disabled:").env("DBUS_SYSTEM_BUS_ADDRESS", "disabled:");
        let process = process.env("XDG_RUNTIME_DIR", self.folder.path());
        self.variables.iter().fold(process, |process, (name, value)| process.env(name, value))
    }
}

impl Screenshot {
    /// In a process that [`Server::admit`] has set up.
    pub fn take() -> Self {
        let (bytes, channels) = match env::var_os(weston::PID) {
            Some(_) => (weston::screenshot().into_raw(), [0, 1, 2]),
            None => {
                let file = Path::new(&env::var_os("XDG_RUNTIME_DIR").unwrap()).join("Xvfb_screen0");
                (fs::read(file).expect("Xvfb's screen"), [2, 1, 0])
            }
        };
        // Xvfb's file starts with a header.
        let pixels = bytes[bytes.len() - 4 * SCREEN[0] * SCREEN[1]..].as_chunks().0.to_vec();
        Self { pixels, width: SCREEN[0], channels }
    }
}
