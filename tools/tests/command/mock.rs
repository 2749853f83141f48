//! Mock games, and libraries that are no more than a header.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::*;

pub const MAC_X64: u32 = 0x0100_0007;
pub const MAC_ARM64: u32 = 0x0100_000C;
/// What `game.c` prints when it has drawn on each library.
pub const ON_FNAVK: &str = "game: flags 10000000, pixel ff8040ff";
pub const ON_STUB: &str = "game: flags 2, pixel 0badf00d";

/// The start of an ELF library for a machine, then some text that tells it from others.
pub fn elf(machine: u8, text: &str) -> Vec<u8> {
    [b"\x7FELF", &[0; 14][..], &[machine, 0, 0, 0], text.as_bytes()].concat()
}

pub fn pe(machine: u16, text: &str) -> Vec<u8> {
    [b"MZ", &[0; 58][..], &[64, 0, 0, 0], b"PE\0\0", &machine.to_le_bytes(), &[0, 0], text.as_bytes()].concat()
}

pub fn universal(processors: &[u32], text: &str) -> Vec<u8> {
    let parts = processors.iter().flat_map(|&processor| [processor, 0, 0, 0, 0]);
    let words = [0xCAFE_BABE, processors.len() as u32].into_iter().chain(parts);
    words.flat_map(u32::to_be_bytes).chain(text.bytes()).collect()
}

impl Desk {
    /// Has `game/game`, which loads the library that its argument names, and a stub as `game/lib64/libFNA3D.so.0`.
    pub fn with_mock_game() -> Self {
        let desk = Self::new();
        desk.cc("game.c", "game/game", &["-ldl"]);
        desk.cc("stub.c", "game/lib64/libFNA3D.so.0", &["-shared", "-fPIC", "-Wl,-soname,libFNA3D.so.0"]);
        desk
    }

    /// Builds one of the files in `tools/tests/mock`.
    pub fn cc(&self, source: &str, output: &str, flags: &[&str]) {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        fs::create_dir_all(self.path(output).parent().unwrap()).unwrap();
        let mut cc = Command::new("cc");
        cc.current_dir(self.path("")).args(["-Wall", "-Wextra", "-Werror", "-I"]).arg(root.join("../include"));
        cc.arg(root.join("tests/mock").join(source)).args(flags).arg("-o").arg(self.path(output)).succeeds();
    }

    /// The mock game on a library, which it opens by its full path.
    pub fn game(&self, library: &str) -> Command {
        self.program(&self.path("game/game"), self.path(library).to_str().unwrap())
    }

    /// Copies the command alone into a directory, as `cargo install` does.
    pub fn copy_command(&self, directory: &str) -> PathBuf {
        fs::create_dir_all(self.path(directory)).unwrap();
        // Another test's child could inherit a file that this process had open for writing, and then it would not run.
        self.program("cp".as_ref(), "-t").args([directory, env!("CARGO_BIN_EXE_fnavk")]).succeeds();
        self.path(directory).join("fnavk")
    }

    /// Each file under a directory with its permissions and bytes, and each link with its target.
    pub fn files(&self, directory: &str) -> BTreeMap<String, (fs::Permissions, Vec<u8>)> {
        let root = self.path(directory);
        let mut files = BTreeMap::new();
        for entry in walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap) {
            let content = match fs::read_link(entry.path()) {
                Ok(target) => target.into_os_string().into_encoded_bytes(),
                Err(_) if entry.file_type().is_dir() => continue,
                Err(_) => fs::read(entry.path()).unwrap(),
            };
            let name = entry.path().strip_prefix(&root).unwrap().to_str().unwrap().to_owned();
            files.insert(name, (entry.metadata().unwrap().permissions(), content));
        }
        files
    }
}
