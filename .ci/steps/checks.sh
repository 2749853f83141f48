# shellcheck shell=bash disable=SC2154
# Installing, linting and the test suites.

# Steps that run together find their Debian packages here, since only one at a time can install any.
# Without its preloader, a process of 64-bit Wine fails to start when the kernel happens to put its heap on Windows' shared page.
step_install() {
    install_packages "${build_packages[@]}" "${vulkan_packages[@]}" cmake git libglfw3-dev pkg-config shellcheck \
        xauth xvfb libvulkan-dev vulkan-validationlayers patchelf qemu-user wine wine64 wine64-preloader
    conda_environment graphics sdl3 mesa-lavapipe=26.2 vulkan-validation-layers
    conda_environment sdl2-compat sdl2
    conda_environment dotnet dotnet-sdk=8
    conda_environment actionlint actionlint
    step_install_cross
    cargo fetch --locked --quiet
    mkdir -p "$conda/wayland"
    ln -sf "$conda"/graphics/lib/{libwayland-{client.so.0,cursor.so.0,egl.so.1},libxkbcommon.so.0} "$conda/wayland"
}

step_lint() {
    cargo fmt --all --check
    cargo fmt --manifest-path fuzz/Cargo.toml --check
    git grep -lzE '^(#!/usr/bin/env bash|# shellcheck shell=)' | xargs -0 shellcheck --external-sources --source-path=SCRIPTDIR
    "$conda/actionlint/bin/actionlint"
    cargo clippy --locked --workspace --all-targets -- -D warnings
    cargo clippy --locked --manifest-path fuzz/Cargo.toml --target-dir "$target" --all-targets -- -D warnings
    scripts/headers --check
    for header in include/*.h; do
        cc -std=c11 -Wall -Wextra -Wpedantic -Werror -fsyntax-only -x c "$header"
        c++ -std=c++11 -Wall -Wextra -Wpedantic -Werror -fsyntax-only -x c++ "$header"
    done
}

# Only Miri sees a reference that covers too much of a mapped page. Neither Debian 12 nor conda-forge has it.
step_miri() {
    if RUSTUP_AUTO_INSTALL=0 cargo +nightly miri setup < /dev/null; then
        cargo +nightly miri test --locked -p fnavk --lib objects::buffer
    else
        echo "Skipped: rustup has no nightly toolchain with Miri and rust-src."
    fi
}

step_build_tests() {
    cargo test --locked --no-run
}

step_test() {
    scripts/test
}

step_test_on_recent_vulkan() {
    on_recent_vulkan cargo test --locked --test gpu
    # The recent layer knows more rules of swapchains, and this lavapipe can draw to their images. It has no Wayland.
    on_recent_vulkan cargo test --locked --test presentation -- pacing:: faults:: _copy:: split_frames:: --skip wayland
}

# Each system's own code. The archives for Windows are MinGW's, so this is all that checks a build with MSVC.
step_other_platforms() {
    local triple options=()
    for triple in x86_64-pc-windows-msvc aarch64-apple-darwin; do
        # Checking needs no C compiler for the platform once zstd's build script is out of the way.
        options+=(--target "$triple" --config "target.$triple.zstd.rustc-link-lib=[]")
    done
    RUSTFLAGS='-D warnings' with_cross_tools cargo check --locked "${options[@]}"
}
