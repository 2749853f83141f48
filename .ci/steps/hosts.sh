# shellcheck shell=bash disable=SC2154
# The library and the command as their users get them.

step_demo() {
    rm -f fnavk-demo.png
    env -u DISPLAY -u WAYLAND_DISPLAY scripts/demo
    test -s fnavk-demo.png
}

step_gpu_time() {
    on_display scripts/gpu-time "$target/release/fnavk" demo --frames 12 2>&1 | tee "$scratch/gpu-time"
    awk '/^gpu-time: busy/ { found = $3 > $11 + 0 && $11 + 0 > 0 } END { exit !found }' "$scratch/gpu-time"
}

# Each host sees only the unpacked archive, or the NuGet package.
step_hosts() {
    rm -rf dist
    scripts/package --nuget
    local prefix=$scratch/fnavk example flags
    mkdir "$prefix"
    tar --extract --file dist/fnavk-*.tar.gz --strip-components=1 --directory "$prefix"

    for example in sdl3 glfw; do
        CXXFLAGS='-Wall -Wextra -Werror' cmake -S "examples/$example" -B "$scratch/$example" -DCMAKE_PREFIX_PATH="$prefix"
        cmake --build "$scratch/$example"
        on_display "$scratch/$example/${example}_example" --check
    done

    read -ra flags < <(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs FNA3D)
    cc .ci/host/main.c "${flags[@]}" -Wl,-rpath,"$prefix/lib" -o "$scratch/host"
    "$scratch/host"

    dotnet build bindings/csharp/Sample --disable-build-servers --source "$PWD/dist" --output "$scratch/sample"
    dotnet "$scratch/sample/Sample.dll" "$scratch/glfw/sprite.fxb" "$scratch/sample.png"

    # The optimised library has its own unwinding tables.
    LD_LIBRARY_PATH=$prefix/lib ctest --test-dir "$target/c_tests" --output-on-failure --tests-regex hooks
}

step_fna() {
    local runtime dll backend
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
    done
}

# These take the last commit, not the working tree.
step_from_git() {
    local commit
    commit=$(git rev-parse HEAD)
    cargo install --locked --debug --git "file://$PWD" --rev "$commit" --root "$scratch/installed" \
        --target-dir "$target" fnavk-tools
    "$scratch/installed/bin/fnavk" info

    cmake -S .ci/host -B "$scratch/fetched" -DURL="file://$PWD" -DCOMMIT="$commit" \
        -DFNAVK_CARGO_PROFILE=dev -DFNAVK_CARGO_TARGET_DIR="$target"
    cmake --build "$scratch/fetched"
    "$scratch/fetched/host"
}
