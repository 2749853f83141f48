//! Gives the shared library the name that hosts link against.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("windows") => {}
        Ok("macos") => println!("cargo::rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libFNA3D.0.dylib"),
        _ => println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libFNA3D.so.0"),
    }
}
