use std::fs;
use std::os::unix::fs::symlink;

use crate::mock::*;
use crate::support::*;

const STEAM: &str = "home/.local/share/Steam";

fn add_app(desk: &Desk, library: &str, id: u32, name: &str, files: &[&str]) {
    let manifest = format!(r#""AppState" {{ "appid" "{id}" "name" "{name}" "installdir" "{id} files" }}"#);
    desk.write(&format!("{library}/steamapps/appmanifest_{id}.acf"), manifest);
    for file in files {
        desk.write(&format!("{library}/steamapps/common/{id} files/{file}"), elf(62, "original"));
    }
}

#[test]
fn the_fna_games_of_every_library_are_listed_once() {
    let desk = Desk::new();
    let games = || {
        let mut command = desk.fnavk("games");
        command.env("HOME", desk.path("home")).env_remove("XDG_DATA_HOME").env_remove("SNAP_USER_DATA");
        command
    };
    games().fails_with("Steam was not found");

    let [first, second, unplugged] = [STEAM, "card", "unplugged"].map(|library| desk.path(library));
    let folders = format!(
        r#""libraryfolders" {{ "0" {{ "path" {first:?} }} "1" {{ "path" {unplugged:?} }} "2" {{ "path" {second:?} }} }}"#
    );
    desk.write(&format!("{STEAM}/steamapps/libraryfolders.vdf"), folders);
    fs::create_dir(desk.path("home/.steam")).unwrap();
    symlink("../.local/share/Steam", desk.path("home/.steam/steam")).unwrap();
    add_app(&desk, STEAM, 1, "Not FNA", &["engine.so"]);
    add_app(&desk, STEAM, 2, "Proton", &["toolmanifest.vdf", "files/mono/FNA3D.dll"]);
    add_app(&desk, STEAM, 3, "Not downloaded", &[]);
    desk.write(&format!("{STEAM}/steamapps/appmanifest_4.acf"), "damaged {");
    add_app(&desk, "card", 5, "Zebra", &["lib64/libFNA3D.so.0"]);
    add_app(&desk, "card", 6, "Apple", &["FNA.dll", "a/b/c/d/e/libFNA3D.so.0"]);
    add_app(&desk, STEAM, 7, "Old", &["FNA.dll"]);
    desk.fnavk("install").arg(second.join("steamapps/common/5 files")).succeeds();

    let output = games().output().unwrap();
    let listed = format!(
        "Apple: not installed\n  {1}/steamapps/common/6 files\n\
         Old: cannot use fnavk, since its FNA has no FNA3D\n  {0}/steamapps/common/7 files\n\
         Zebra: installed\n  {1}/steamapps/common/5 files\n",
        first.display(),
        second.display()
    );
    assert_eq!(String::from_utf8(output.stdout).unwrap(), listed);
    assert_has(&String::from_utf8(output.stderr).unwrap(), "appmanifest_4.acf");
    assert!(output.status.success());
    desk.fnavk("games --steam").arg(first).says("Zebra: installed");
}
