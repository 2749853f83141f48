//! The library that a command drives: ours, which is linked in, or any other `libFNA3D`.

mod api;
pub mod messages;

use std::path::Path;
use std::process::Command;
use std::{env, fmt, fs};

use anyhow::{Context, Result};

pub use api::Api;

pub const BUILT_IN: &str = "fnavk";

/// A library as the command line names it: `fnavk`, `PATH` or `PATH:DRIVER`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    path: String,
    driver: Option<String>,
}

impl From<&str> for Choice {
    fn from(text: &str) -> Self {
        match text.rsplit_once(':') {
            Some((path, driver)) if driver.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') => {
                Self { path: path.into(), driver: Some(driver.into()) }
            }
            _ => Self { path: text.into(), driver: None },
        }
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.path)?;
        self.driver.iter().try_for_each(|driver| write!(out, ":{driver}"))
    }
}

impl Choice {
    pub fn is_built_in(&self) -> bool {
        self.path == BUILT_IN
    }

    pub fn path(&self) -> &Path {
        self.path.as_ref()
    }

    /// Runs one of our hidden subcommands on this library. Libraries bring different SDLs and can crash, so each gets a
    /// process.
    pub fn in_own_process(&self, subcommand: &str) -> Result<Command> {
        let mut command = Command::new(env::current_exe()?);
        self.configure(command.arg(subcommand).arg(format!("--library={self}")));
        Ok(command)
    }

    /// Gives a process the driver. It neither records nor leaves a pipeline cache for the next.
    pub fn configure(&self, command: &mut Command) {
        command.envs(self.driver.iter().map(|driver| ("FNA3D_FORCE_DRIVER", driver)));
        command.env_remove("FNAVK_TRACE").env("FNA3D_VULKAN_PIPELINE_CACHE_FILE_NAME", "");
    }
}

/// Never unloaded, since drivers leave threads and exit handlers behind.
pub struct Library {
    pub api: Api,
    /// Whether this is a build of fnavk, which works with either SDL and with no window at all.
    pub is_fnavk: bool,
    /// Where to find SDL3's functions, if the library is linked with it.
    pub sdl3: Option<&'static libloading::Library>,
}

impl Library {
    /// Call this before any thread is started.
    pub fn load(choice: &Choice) -> Result<Self> {
        if let Some(driver) = &choice.driver {
            // SAFETY: there is no other thread to read the environment yet.
            unsafe { env::set_var("FNA3D_FORCE_DRIVER", driver) };
        }
        if choice.is_built_in() {
            return Ok(Self { api: Api::built_in(), is_fnavk: true, sdl3: None });
        }
        let failure = || format!("cannot load {}", choice.path);
        // An absolute path keeps the loader from searching for some other file of that name.
        let path = fs::canonicalize(&choice.path).with_context(failure)?;
        // SAFETY: the user asked for this library to be run.
        let library = &*Box::leak(Box::new(unsafe { libloading::Library::new(&path) }.with_context(failure)?));
        // SAFETY: it is never unloaded, and only a `libFNA3D` has these names.
        let api = unsafe { Api::of(library) }.with_context(|| format!("{} is not a libFNA3D", choice.path))?;
        Ok(Self { api, is_fnavk: has(library, "FNAVK_DescribeDevices"), sdl3: linked_sdl3(library) })
    }
}

fn has(library: &libloading::Library, name: &str) -> bool {
    // SAFETY: the symbol is not used.
    unsafe { library.get::<*const ()>(name.as_bytes()) }.is_ok()
}

/// A look-up in a library also searches what it is linked with.
#[cfg(unix)]
fn linked_sdl3(library: &'static libloading::Library) -> Option<&'static libloading::Library> {
    has(library, "SDL_GetWindowProperties").then_some(library)
}

#[cfg(windows)]
fn linked_sdl3(_: &libloading::Library) -> Option<&'static libloading::Library> {
    Some(Box::leak(Box::new(libloading::os::windows::Library::open_already_loaded("SDL3.dll").ok()?.into())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_driver_is_told_from_a_drive_letter() {
        assert_eq!(Choice::from(r"C:\game\FNA3D.dll").driver, None);
        let choice = Choice::from(r"C:\game\FNA3D.dll:D3D11");
        assert_eq!((&*choice.path, choice.driver.as_deref()), (r"C:\game\FNA3D.dll", Some("D3D11")));
    }
}
