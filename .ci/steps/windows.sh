# shellcheck shell=bash disable=SC2154
# Both Windows builds, tested under Wine.

# Debian's 32-bit Wine runs from a folder of its own, with that folder's dynamic loader, libraries and lavapipe.
install_wine32() {
    local tree=$conda/wine32 windows=$conda/windows-x86 program
    local libraries=$tree/usr/lib/i386-linux-gnu
    debian_tree wine32 i386 wine32 vulkan-validationlayers libxrandr2 \
        {mesa-vulkan-drivers,libdrm2,libdrm-amdgpu1}/bookworm-backports
    for program in wine wineserver32; do
        patchelf --set-interpreter "$tree/lib/i386-linux-gnu/ld-linux.so.2" --output "$tree/$program" "$tree/usr/lib/wine/$program"
        mv "$tree/$program" "$tree/usr/lib/wine/$program"
    done
    # The package's script would do this, and mark the copy as one of Wine's own.
    local zlib=$libraries/wine/i386-windows/zlib1.dll
    cp "$tree/usr/i686-w64-mingw32/lib/zlib1.dll" "$zlib"
    printf 'Wine builtin DLL' | dd of="$zlib" ibs=32 obs=64 seek=1 conv=sync,notrunc status=none
    sed "s|/usr/lib/i386-linux-gnu|$libraries|" "$tree/usr/share/vulkan/icd.d/"lvp_icd*.json > "$tree/lavapipe.json"
    local environment=(env WINEARCH=win32 "LD_LIBRARY_PATH=$libraries:$tree/lib/i386-linux-gnu"
        "WINESERVER=$tree/usr/lib/wine/wineserver32" "VK_ICD_FILENAMES=$tree/lavapipe.json"
        "VK_LAYER_PATH=$tree/usr/share/vulkan/explicit_layer.d")
    write_program "$windows/wine" "${environment[@]}" "$tree/usr/lib/wine/wine"
    write_program "$windows/wineserver" "${environment[@]}" "$tree/usr/lib/wine/wineserver32"
}

# build_sdl TARGET CRATE VERSION [CMAKE_OPTION...] builds the video of the SDL whose source is in a crate.
build_sdl() {
    describe_target "$1"
    local prefix=$conda/$platform/sdl work=$scratch/$2
    [[ -d $prefix ]] && return
    cargo new --quiet --vcs none "$work"
    echo "$2 = \"=$3\"" >> "$work/Cargo.toml"
    (cd "$work" && cargo vendor --quiet --respect-source-config > /dev/null)
    CXX=${compiler%gcc}g++ cmake -S "$work/vendor/$2/SDL" -B "$work/build" "${toolchain[@]}" -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS=-w \
        -DCMAKE_SHARED_LINKER_FLAGS=-static -DSDL_{AUDIO,HAPTIC,HIDAPI,OPENGL,OPENGLES,POWER,RENDER,SENSOR,STATIC}=OFF \
        "${@:4}" > /dev/null
    cmake --build "$work/build" --parallel "$(nproc)" > /dev/null
    cmake --install "$work/build" --prefix "$work/installed" > /dev/null
    mv "$work/installed" "$prefix"
}

step_install_wine() {
    install_packages wine wine64 patchelf libvulkan-dev
    mkdir -p "$conda"/windows-{x86_64,x86}/include
    local windows
    for windows in "$conda"/windows-{x86_64,x86}; do
        ln -sf /usr/include/{vulkan,vk_video} "$windows/include"
    done
    write_program "$conda/windows-x86_64/wine" /usr/lib/wine/wine64
    write_program "$conda/windows-x86_64/wineserver" /usr/lib/wine/wineserver64
    install_wine32
    # Recent FNA uses SDL3, with its joysticks. The 32-bit games are from the years of SDL2.
    build_sdl x86_64-pc-windows-gnu sdl3-src 3.4.18 -DSDL_{CAMERA,DIALOG,GPU,TRAY,TEST_LIBRARY}=OFF
    build_sdl i686-pc-windows-gnu sdl2-sys 0.38.0 -DSDL_{JOYSTICK,TEST}=OFF
}

under_wine() {
    .ci/wine "${platform#windows-}" "$@"
}

# judge_under_wine FOLDER plays the folder's traces through the unpacked DLL, and compares their frames.
judge_under_wine() {
    local sdl2=() graphics=(on_recent_vulkan)
    [[ $platform == windows-x86 ]] && sdl2=(SDL2=1) graphics=()
    "$compiler" -O2 -w -o "$scratch/replay.exe" "$referee/replay.c" -static -lwinpthread
    write_program "$scratch/replay-under-wine" "$conda/$platform/wine" "$scratch/replay.exe"
    "${graphics[@]}" under_wine env "${sdl2[@]}" REPLAY="$scratch/replay-under-wine" \
        /usr/bin/python3 -B "$referee/referee.py" "$unpacked/bin/FNA3D.dll" frames "$1"
}

# test_windows TARGET SDL_VERSION
test_windows() {
    package "$1"
    local wine=$conda/$platform/wine runner=CARGO_TARGET_${1//-/_}_RUNNER game
    CXX=${compiler%gcc}g++ build_c_tests "${toolchain[@]}" -DCMAKE_CROSSCOMPILING_EMULATOR="$wine" \
        -DFNAVK_TEST_SDL="$2" -DVULKAN_HEADERS="$conda/$platform/include"
    FNAVK_TEST_VALIDATION=1 under_wine ctest --test-dir "$c_tests" --output-on-failure

    FNAVK_TEST_VALIDATION=1 with_cross_tools under_wine env "${runner^^}=$wine" \
        cargo test --locked --quiet --target "$1" --test wine

    # The command records its demo as a trace, and plays it through the DLL. Without SDL2 the demo is shorter.
    under_wine bash -ec "cd '$scratch'; rm -rf played
        FNAVK_TRACE=demo.trace '$wine' '$unpacked/bin/fnavk.exe' demo --frames 3
        '$wine' '$unpacked/bin/fnavk.exe' replay demo.trace --library '$unpacked/bin/FNA3D.dll' --out played
        test -s played/frame-1.png"
    if has_corpus "a game under Wine"; then
        mkdir -p "$scratch/games"
        for game in xna-platformer nez-stencil-shadows; do
            cp "$corpus/traces/$game"* "$scratch/games"
        done
        judge_under_wine "$scratch/games"
    fi
}

# There is no 32-bit .NET to be had from conda.
fna_under_wine() {
    if [[ -z ${FNA_MONO_DLL:-} ]]; then
        echo "Skipped FNA under Wine: FNA_MONO_DLL is not set."
        return
    fi
    install_packages mono-mcs libmono-system-xml4.0-cil
    conda_environment dotnet-windows --platform win-64 dotnet-runtime=8
    local game=$scratch/fna-windows
    mkdir "$game"
    cp "$FNA_MONO_DLL" "$unpacked/bin/FNA3D.dll" "$game"
    mcs -warnaserror -reference:"$FNA_MONO_DLL" -out:"$game/Example.dll" examples/fna/*.cs
    echo '{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"}}}' \
        > "$game/Example.runtimeconfig.json"
    under_wine env -u DOTNET_ROOT WINEDLLOVERRIDES='winedbg.exe=;vulkan-1=n' DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 \
        timeout 120 "$conda/$platform/wine" "$conda/dotnet-windows/dotnet/dotnet.exe" "$game/Example.dll" --check
}

step_windows() {
    step_install_cross
    step_install_wine
    test_windows i686-pc-windows-gnu 2
    test_windows x86_64-pc-windows-gnu 3
    fna_under_wine
}

# Not in the default run, since it takes as long as all the rest.
step_windows_games() {
    local triple
    has_corpus "the games under Wine" || return 0
    for triple in {i686,x86_64}-pc-windows-gnu; do
        package "$triple"
        judge_under_wine "$corpus/traces"
    done
}
