# shellcheck shell=bash disable=SC2154
# The toolchains of the release archives, all on one Debian machine. Elsewhere `rustup target add` does most of this.

source scripts/targets.sh
cross=$conda/cross

# Conda has no standard library for MinGW, so this builds one into the toolchain, where rustup would put it.
# Steps that run together take turns.
build_std() (
    local rustlib=$cross/lib/rustlib crate=$scratch/std-$1 object lock
    exec {lock}> "$cross/$1.lock"
    flock "$lock"
    [[ -d $rustlib/$1 ]] && return
    mkdir -p "$crate/src" "$crate/$1/lib"
    echo 'package = { name = "empty", edition = "2024" }' > "$crate/Cargo.toml"
    touch "$crate/src/lib.rs"
    local build=(env RUSTC_BOOTSTRAP=1 RUSTC="$cross/bin/rustc" __CARGO_DEFAULT_LIB_METADATA=std
        RUSTFLAGS='-Zforce-unstable-if-unmarked')
    "${build[@]}" "$cross/bin/cargo" build --quiet --release --manifest-path "$crate/Cargo.toml" --target "$1" \
        --target-dir "$crate/target" -Zbuild-std=std,panic_unwind,test
    rm "$crate/target/$1/release/deps"/libempty*
    cp "$crate/target/$1/release/deps"/*.{rlib,rmeta} "$crate/$1/lib"
    for object in rsbegin rsend; do
        "${build[@]}" "$cross/bin/rustc" --emit=obj -Awarnings --target "$1" -o "$crate/$1/lib/$object.o" \
            "$rustlib/src/rust/library/rtstartup/$object.rs"
    done
    mv "$crate/$1" "$rustlib"
)

# Debian's compilers, on glibc 2.17. Their own start files and libraries would otherwise come before the sysroot's.
install_old_glibc() {
    local root=$cross/$1-conda-linux-gnu/sysroot
    write_program "$cross/bin/$1-glibc2.17-cc" "$1-linux-gnu-gcc" --sysroot="$root" -B"$root/usr/lib64" -L"$root/lib64" \
        -isystem "$root/usr/include" -Wl,--allow-shlib-undefined
}

# Zig's package has the headers of macOS's C library and the list of its symbols, which is all of an SDK that we need.
install_macos_sdk() {
    local sdk=$cross/MacOSX.sdk zig=$scratch/zig/ziglang/lib/libc name
    if [[ ! -d $sdk ]]; then
        /usr/bin/python3 -m pip download --quiet --no-deps --dest "$scratch/zig" ziglang==0.14.1
        unzip -q "$scratch"/zig/*.whl 'ziglang/lib/libc/darwin/*' 'ziglang/lib/libc/include/any-macos-any/*' -d "$scratch/zig"
        mkdir -p "$scratch/sdk/usr/lib"
        mv "$zig/include/any-macos-any" "$scratch/sdk/usr/include"
        for name in System c m iconv; do
            cp "$zig/darwin/libSystem.tbd" "$scratch/sdk/usr/lib/lib$name.tbd"
        done
        mv "$scratch/sdk" "$sdk"
    fi
    write_program "$cross/bin/macos-cc" clang --target=arm64-apple-darwin -mmacosx-version-min=10.12 -isysroot "$sdk" \
        -fuse-ld=lld -B"$cross/lib/rustlib/$(host_target)/bin/gcc-ld" -Qunused-arguments
}

step_install_cross() {
    install_packages g++-aarch64-linux-gnu g++-mingw-w64-x86-64-win32 g++-mingw-w64-i686-win32 clang llvm \
        python3-pip unzip
    conda_environment cross rust=1.94.0 rust-src=1.94.0 sysroot_linux-{64,aarch64}=2.17 \
        rust-std-{aarch64-unknown-linux-gnu,{x86_64,aarch64}-apple-darwin,x86_64-pc-windows-msvc}
    install_old_glibc x86_64
    install_old_glibc aarch64
    install_macos_sdk
    mkdir -p "$cross/path"
    ln -sf "$cross"/bin/{cargo,cargo-clippy,clippy-driver,rustc} "$cross/path"
    ln -sf "$(llvm-config --bindir)/llvm-lipo" "$cross/path/lipo"
}

# Runs a command with those toolchains, in a target folder of their own.
with_cross_tools() {
    PATH=$cross/path:$PATH CARGO_TARGET_DIR=$target/cross SDKROOT=$cross/MacOSX.sdk \
        CC_x86_64_unknown_linux_gnu=$cross/bin/x86_64-glibc2.17-cc \
        CC_aarch64_unknown_linux_gnu=$cross/bin/aarch64-glibc2.17-cc \
        CC_universal_apple_darwin=$cross/bin/macos-cc AR_x86_64_apple_darwin=llvm-ar AR_aarch64_apple_darwin=llvm-ar "$@"
}

# package TARGET [OPTION...] leaves the target's archive in dist/, and unpacks it into $unpacked.
package() {
    [[ $1 != *-windows-gnu ]] || build_std "$1"
    with_cross_tools flock "$scratch/package.lock" scripts/package --target "$@"
    with_cross_tools describe_target "$1"
    local name archive
    name=fnavk-$(package_version)-$platform
    archive=$(realpath "dist/$name".*)
    unpacked=$scratch/$name
    (cd "$scratch" && cmake -E tar xf "$archive")
}

# build_c_tests [CMAKE_OPTION...] builds c_tests/ into $c_tests, against the archive that `package` has unpacked.
build_c_tests() {
    c_tests=$scratch/c_tests-$platform
    env -u SDL3_ROOT cmake -S c_tests -B "$c_tests" -DCMAKE_PREFIX_PATH="$unpacked;$conda/$platform/sdl" --log-level=WARNING \
        -DFNAVK_HOST_COMMAND="$(host_command)" "$@"
    cmake --build "$c_tests" --parallel "$(nproc)" > /dev/null
}

host_command() {
    cargo build --locked --quiet --release
    echo "$target/release/fnavk"
}
