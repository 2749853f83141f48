# shellcheck shell=bash disable=SC2154
# The library and the command as their users get them.

step_demo() {
    rm -f fnavk-demo.png
    env -u DISPLAY -u WAYLAND_DISPLAY scripts/demo
    test -s fnavk-demo.png
}

step_gpu_time() {
    # The copy to the window gives a frame the second command buffer that the check looks for.
    FNAVK_DISABLE=skip-present-copy on_display scripts/gpu-time "$target/release/fnavk" demo --frames 12 2>&1 | tee "$scratch/gpu-time"
    awk '/^gpu-time: busy/ { found = $3 > $11 + 0 && $11 + 0 > 0 } END { exit !found }' "$scratch/gpu-time"
}

# Each host sees only the unpacked archive.
step_hosts() {
    package "$(host_target)" --nuget
    play_csharp_sample
    local prefix=$unpacked example flags
    check_glibc

    for example in sdl3 glfw; do
        CXXFLAGS='-Wall -Wextra -Werror' cmake -S "examples/$example" -B "$scratch/$example" -DCMAKE_PREFIX_PATH="$prefix"
        cmake --build "$scratch/$example"
        on_display "$scratch/$example/${example}_example" --check
    done

    read -ra flags < <(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs FNA3D)
    cc .ci/host/main.c "${flags[@]}" -Wl,-rpath,"$prefix/lib" -o "$scratch/host"
    "$scratch/host"

    # The optimised library has its own unwinding tables.
    LD_LIBRARY_PATH=$prefix/lib ctest --test-dir "$target/c_tests" --output-on-failure --tests-regex hooks
}

step_fna() {
    local runtime dll backend bench
    for runtime in mono dotnet; do
        dll=FNA_${runtime^^}_DLL
        if [[ -z ${!dll:-} ]]; then
            echo "Skipped FNA on $runtime: $dll is not set."
            continue
        fi
        [[ $runtime == dotnet ]] || install_packages mono-mcs mono-runtime libmono-system-xml4.0-cil
        for backend in SDL2 SDL3; do
            FNA_PLATFORM_BACKEND=$backend on_display examples/fna/run "$runtime" "${!dll}" "$library" --check
        done
        # Racing the library against itself also reads the scenes' pictures.
        bench=("$target/release/fnavk" bench --runtime "$runtime" --runs 1 "$library")
        on_display "${bench[@]}" "$library" --scenes "${!dll}" --frames 2 --out "$scratch/$runtime"
        on_display "${bench[@]}" --fna-exports "${!dll}" --check --program "$scratch/$runtime/Scenes.exe"
    done
}

# These take the last commit, not the working tree.
step_from_git() {
    local commit
    commit=$(git rev-parse HEAD)
    cargo install --locked --debug --git "file://$PWD" --rev "$commit" --root "$scratch/installed" \
        --target-dir "$target" fnavk-tools
    "$scratch/installed/bin/fnavk" info
    on_recent_vulkan tools/tests/mock/play "$scratch/installed/bin/fnavk"

    cmake -S .ci/host -B "$scratch/fetched" -DURL="file://$PWD" -DCOMMIT="$commit" \
        -DFNAVK_CARGO_PROFILE=dev -DFNAVK_CARGO_TARGET_DIR="$target"
    cmake --build "$scratch/fetched"
    "$scratch/fetched/host"
}

# Builds the sample against the NuGet package in dist/, which also compiles the sample's effect.
play_csharp_sample() {
    # NuGet would keep an earlier package of the same version.
    rm -rf "$NUGET_PACKAGES" "$scratch/sample"
    dotnet build bindings/csharp/Sample --disable-build-servers --source "$PWD/dist" --output "$scratch/sample"
    dotnet "$scratch/sample/Sample.dll" "$scratch/sample/sprite.fxb" "$scratch/sample.png"
}
