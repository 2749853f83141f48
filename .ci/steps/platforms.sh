# shellcheck shell=bash disable=SC2154
# The release archives, and the checks of those for Arm Linux and for macOS.

# package_all [OPTION...]
package_all() {
    build_std x86_64-pc-windows-gnu
    build_std i686-pc-windows-gnu
    local triple options=()
    for triple in "${release_targets[@]}"; do
        options+=(--target "$triple")
    done
    with_cross_tools scripts/package "${options[@]}" "$@"
}

# A later step that asks for one of these finds it compiled.
step_archives() {
    package_all
}

step_nuget() {
    step_install
    package_all --nuget
    local file
    unzip -Z1 "dist/Fnavk.$(package_version).nupkg" > "$scratch/nuget-files"
    for file in linux-{x64,arm64}/native/libFNA3D.so win-{x64,x86}/native/FNA3D.dll osx/native/libFNA3D.dylib; do
        grep -x "runtimes/$file" "$scratch/nuget-files"
    done

    play_csharp_sample
}

# Steam's runtime has glibc 2.31. Rust's standard library asks for 2.17.
check_glibc() {
    local newest
    newest=$(readelf --version-info "$unpacked/lib/libFNA3D.so.0" "$unpacked/bin/fnavk" | grep -o 'GLIBC_[0-9.]*' |
        sort -V | tail -1)
    printf '%s\n' "$newest" GLIBC_2.17 | sort -V --check=quiet || die "the archive needs $newest"
}

step_aarch64() {
    local tree=$conda/arm64
    step_install
    # On Arm, Debian 12's own lavapipe crashes in a multisampled draw.
    debian_tree arm64 arm64 {mesa-vulkan-drivers,libdrm2,libdrm-amdgpu1}/bookworm-backports
    package aarch64-unknown-linux-gnu
    check_glibc

    # qemu looks for each absolute path under the tree first, so these are Arm's loader and lavapipe.
    write_program "$scratch/qemu" env -u LD_LIBRARY_PATH VK_ICD_FILENAMES="$(echo "$tree"/usr/share/vulkan/icd.d/lvp*)" \
        qemu-aarch64 -L "$tree"
    build_c_tests -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc \
        -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_CROSSCOMPILING_EMULATOR="$scratch/qemu" -DFNAVK_TEST_SDL=
    ctest --test-dir "$c_tests" --output-on-failure --parallel "$(nproc)"
    "$scratch/qemu" "$unpacked/bin/fnavk" info
}

# Nothing here can run it. Both halves export what the headers declare and no more, and need only the system's library.
step_macos() {
    step_install
    package universal-apple-darwin
    local dylib=$unpacked/lib/libFNA3D.0.dylib tools processor
    tools=$(llvm-config --bindir)
    cat include/*.h | grep -oE '\bFNA(3D|VK)_\w+\(' | sed 's/^/_/; s/($//' | sort -u > "$scratch/declared"
    for processor in x86_64 arm64; do
        "$tools/llvm-lipo" "$unpacked/bin/fnavk" -verify_arch "$processor"
        "$tools/llvm-nm" --arch="$processor" --extern-only --defined-only --just-symbol-name "$dylib" | sort |
            diff "$scratch/declared" -
        "$tools/llvm-objdump" --macho --arch="$processor" --dylibs-used --no-leading-headers "$dylib" |
            awk '/compatibility/ { print $1 }' | sort -u |
            diff <(printf '%s\n' /usr/lib/libSystem.B.dylib @rpath/libFNA3D.0.dylib | sort) -
    done
}

# Every archive but this machine's own, and what is packed from them.
step_platforms() {
    local step
    for step in windows aarch64 macos nuget downloads; do
        run "$step"
    done
}
