//! Private display servers, and their screens.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use super::eventually;
use crate::harness::{Picture, Process, bytes_of, pixels_of};

const SCREEN: [usize; 2] = [400, 240];
const WAYLAND_SOCKET: &str = "fnavk-test";
const WESTON_INI: &str = "[core]\nidle-time=0\n[input-method]\npath=\n[shell]\npanel-position=none\nlocking=false
background-color=0xffffffff\nstartup-animation=none\nclose-animation=none\n";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum System {
    /// Xvfb, with Openbox.
    X11,
    /// Weston, drawing to an Xvfb. Its headless back end has no seat, without which SDL2 crashes.
    Wayland,
}

struct Program(Child);

impl Program {
    fn start(command: &mut Command) -> Self {
        let die_with_the_test = || {
            // SAFETY: a plain system call.
            unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM) };
            Ok(())
        };
        // SAFETY: the closure neither allocates nor locks.
        unsafe { command.pre_exec(die_with_the_test) };
        Self(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("the server starts"))
    }

    fn first_line(&mut self) -> String {
        let line = BufReader::new(self.0.stdout.as_mut().unwrap()).lines().next();
        line.expect("the server says that it is ready").unwrap()
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: a plain system call, on a child that has not been waited for. It lets Xvfb remove its socket.
        unsafe { libc::kill(self.0.id() as i32, libc::SIGTERM) };
        self.0.wait().expect("the server ends");
    }
}

pub struct Server {
    /// In the order in which they end.
    _programs: [Program; 2],
    folder: tempfile::TempDir,
    variables: [(&'static str, String); 3],
}

impl System {
    pub fn programs(self) -> [&'static str; 2] {
        match self {
            Self::X11 => ["Xvfb", "openbox"],
            Self::Wayland => ["Xvfb", "weston"],
        }
    }

    pub fn start(self) -> Server {
        let (folder, [width, height]) = (tempfile::tempdir().expect("a temporary folder"), SCREEN);
        let command = |program, arguments: &str| {
            let mut command = Command::new(program);
            command.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path))).args(arguments.split(' '));
            command.env("HOME", folder.path()).env("XDG_RUNTIME_DIR", folder.path()).current_dir(&folder);
            command
        };
        let screen = format!("-displayfd 1 -screen 0 {width}x{height}x24 -fbdir . -wr -nocursor");
        let mut xvfb = Program::start(command("Xvfb", &screen).args(["-noreset", "-nolisten", "tcp"]));
        let display = format!(":{}", xvfb.first_line());
        let (manager, driver, address) = match self {
            Self::X11 => {
                let mut openbox = Program::start(command("openbox", "--startup echo").env("DISPLAY", &display));
                openbox.first_line();
                (openbox, "x11", ("DISPLAY", display))
            }
            Self::Wayland => {
                fs::write(folder.path().join("weston.ini"), WESTON_INI).unwrap();
                write_invisible_cursors(folder.path());
                let output = format!("--backend=x11-backend.so --use-pixman --width={width} --height={height}");
                let mut weston = command("weston", &format!("{output} --socket={WAYLAND_SOCKET}"));
                let weston = Program::start(
                    weston
                        .env("DISPLAY", display)
                        .env("XCURSOR_PATH", folder.path())
                        .env("XDG_CONFIG_HOME", folder.path()),
                );
                eventually("Weston listens", || folder.path().join(WAYLAND_SOCKET).exists());
                (weston, "wayland", ("WAYLAND_DISPLAY", WAYLAND_SOCKET.into()))
            }
        };
        let variables = [address, ("SDL_VIDEODRIVER", driver.into()), ("SDL_VIDEO_DRIVER", driver.into())];
        Server { _programs: [manager, xvfb], folder, variables }
    }
}

/// Weston draws the pointer into its output, and a window may lie under it.
fn write_invisible_cursors(themes: &Path) {
    const IMAGE: u32 = 0xFFFD_0002;
    // An Xcursor file: its header, its table, and an image of one clear pixel.
    let words =
        [&[u32::from_le_bytes(*b"Xcur"), 16, 0x1_0000, 1][..], &[IMAGE, 24, 28], &[36, IMAGE, 24, 1, 1, 1, 0, 0, 0, 0]];
    let folder = themes.join("default/cursors");
    fs::create_dir_all(&folder).unwrap();
    for name in ["default", "left_ptr"] {
        fs::write(folder.join(name), bytemuck::cast_slice(&words.concat())).unwrap();
    }
}

impl Server {
    /// Gives the process this server, and cuts it off from the user's desktop.
    pub fn admit(&self, process: Process) -> Process {
        let process = process.without_env("DISPLAY").without_env("WAYLAND_DISPLAY");
        let process = process.env("DBUS_SESSION_BUS_ADDRESS", "disabled:").env("DBUS_SYSTEM_BUS_ADDRESS", "disabled:");
        let process = process.env("XDG_RUNTIME_DIR", self.folder.path()).env("XCURSOR_PATH", self.folder.path());
        let process = process.without_env("XCURSOR_THEME");
        self.variables.iter().fold(process, |process, (name, value)| process.env(name, value))
    }
}

/// Blue comes first in each pixel.
pub struct Screenshot(Vec<[u8; 4]>);

impl Screenshot {
    /// In a process that [`Server::admit`] has set up.
    pub fn take() -> Self {
        let folder = PathBuf::from(env::var_os("XDG_RUNTIME_DIR").unwrap());
        // The pixels end the file in which Xvfb keeps its screen.
        let file = fs::read(folder.join("Xvfb_screen0")).expect("Xvfb's screen");
        Self(file[file.len() - 4 * SCREEN[0] * SCREEN[1]..].as_chunks().0.to_vec())
    }

    /// Whether the picture is somewhere on the screen, with no byte off by more than `tolerance`. Alpha is not shown.
    pub fn shows(&self, picture: &Picture, tolerance: u8) -> bool {
        let offset = |(x, y): (i32, i32)| y as usize * SCREEN[0] + x as usize;
        let mut wanted =
            Vec::from_iter(pixels_of(picture.area()).map(|at| (offset(at), bytes_of(picture.at(at.0, at.1)))));
        // Black and white are all over the screen, so they are compared last.
        wanted.sort_by_key(|(_, [r, g, b, _])| r == g && g == b);
        let matches = |start: usize, &(offset, bytes): &(usize, [u8; 4])| {
            let found = self.0[start + offset];
            (0..3).all(|channel| found[2 - channel].abs_diff(bytes[channel]) <= tolerance)
        };
        let last = self.0.len() - offset((picture.width - 1, picture.height - 1));
        (0..last).any(|start| matches(start, &wanted[0]) && wanted.iter().all(|pixel| matches(start, pixel)))
    }
}
