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

# The games' references need lavapipe 26.2, which we have only in 64 bits. Wine's WoW64 mode puts 32-bit programs on it.
install_wow64() {
    local dlls=$conda/wine32/usr/lib/i386-linux-gnu/wine windows=$conda/windows-wow64
    # Wine looks for a DLL's Linux half beside the folder that has the DLL.
    ln -sf /usr/lib/x86_64-linux-gnu/wine/x86_64-unix "$dlls"
    ln -sf "$conda/windows-x86/sdl" "$conda/windows-x86_64/wineserver" "$windows"
    write_program "$windows/wine" env WINEDLLPATH="$dlls" /usr/lib/wine/wine64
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
    local windows
    for windows in "$conda"/windows-{x86_64,x86,wow64}; do
        mkdir -p "$windows/include"
        ln -sf /usr/include/{vulkan,vk_video} "$windows/include"
    done
    write_program "$conda/windows-x86_64/wine" /usr/lib/wine/wine64
    write_program "$conda/windows-x86_64/wineserver" /usr/lib/wine/wineserver64
    install_wine32
    install_wow64
    # Recent FNA uses SDL3, with its joysticks. The 32-bit games are from the years of SDL2.
    build_sdl x86_64-pc-windows-gnu sdl3-src 3.4.18 -DSDL_{CAMERA,DIALOG,GPU,TRAY,TEST_LIBRARY}=OFF
    build_sdl i686-pc-windows-gnu sdl2-sys 0.38.0 -DSDL_{JOYSTICK,TEST}=OFF
}

under_wine() {
    .ci/wine "${platform#windows-}" "$@"
}

# judge_under_wine FOLDER plays the folder's traces through the unpacked DLL, and compares their frames.
judge_under_wine() {
    local mode=x86_64 sdl2=() replay=$scratch/replay-$platform
    [[ $platform == windows-x86_64 ]] || mode=wow64 sdl2=(SDL2=1)
    "$compiler" -O2 -w -o "$replay.exe" "$referee/replay.c" -static -lwinpthread
    write_program "$replay" "$conda/windows-$mode/wine" "$replay.exe"
    on_recent_vulkan .ci/wine "$mode" env "${sdl2[@]}" REPLAY="$replay" \
        /usr/bin/python3 -B "$referee/referee.py" "$unpacked/bin/FNA3D.dll" frames "$1"
}

# What the tests under Wine take long to build.
step_windows_tools() {
    step_install_wine
    build_std x86_64-pc-windows-gnu
    build_std i686-pc-windows-gnu
    with_cross_tools cargo test --locked --quiet --no-run --target={i686,x86_64}-pc-windows-gnu --test wine
}

# test_windows TARGET SDL_VERSION
test_windows() {
    package "$1"
    local wine=$conda/$platform/wine runner=CARGO_TARGET_${1//-/_}_RUNNER work=$scratch/$platform
    CXX=${compiler%gcc}g++ build_c_tests "${toolchain[@]}" -DCMAKE_CROSSCOMPILING_EMULATOR="$wine" \
        -DFNAVK_TEST_SDL="$2" -DVULKAN_HEADERS="$conda/$platform/include"
    FNAVK_TEST_VALIDATION=1 under_wine ctest --test-dir "$c_tests" --output-on-failure

    FNAVK_TEST_VALIDATION=1 with_cross_tools under_wine env "${runner^^}=$wine" \
        cargo test --locked --quiet --target "$1" --test wine

    # The command records its demo as a trace, and plays it through the DLL. Without SDL2 the demo is shorter.
    mkdir -p "$work"
    under_wine bash -ec "cd '$work'
        FNAVK_TRACE=demo.trace '$wine' '$unpacked/bin/fnavk.exe' demo --frames 3
        '$wine' '$unpacked/bin/fnavk.exe' replay demo.trace --library '$unpacked/bin/FNA3D.dll' --out played
        test -s played/frame-1.png"
}

two_games_under_wine() {
    has_corpus "a game under Wine" || return 0
    mkdir -p "$scratch/games"
    cp "$corpus"/traces/{xna-platformer,nez-stencil-shadows}* "$scratch/games"
    judge_under_wine "$scratch/games"
}

# There is no 32-bit .NET to be had from conda.
fna_under_wine() {
    local fna=${FNA_DOTNET_DLL:-${FNA_MONO_DLL:-}} game=$scratch/fna-windows
    if [[ -z $fna ]]; then
        echo "Skipped FNA under Wine: neither FNA_DOTNET_DLL nor FNA_MONO_DLL is set."
        return
    fi
    conda_environment dotnet-windows --platform win-64 dotnet-runtime=8
    examples/fna/build dotnet "$fna" "$unpacked/bin/FNA3D.dll" "$game"
    mv "$game"/{libFNA3D.so.0,FNA3D.dll}
    under_wine env -u DOTNET_ROOT WINEDLLOVERRIDES='winedbg.exe=;vulkan-1=n' DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 \
        timeout 120 "$conda/$platform/wine" "$conda/dotnet-windows/dotnet/dotnet.exe" "$game/Example.dll" --check
}

step_windows_x86() {
    test_windows i686-pc-windows-gnu 2
}

step_windows_x86_64() {
    test_windows x86_64-pc-windows-gnu 3
}

step_windows() {
    local triple
    step_install
    step_windows_tools
    # Each has a Windows and a screen of its own, and spends much of its time waiting for them.
    run_together windows_x86 windows_x86_64
    for triple in {i686,x86_64}-pc-windows-gnu; do
        package "$triple"
        two_games_under_wine
    done
    fna_under_wine
}

step_windows_games() {
    local triple
    has_corpus "the games under Wine" || return 0
    step_install
    step_install_wine
    for triple in {i686,x86_64}-pc-windows-gnu; do
        package "$triple"
        judge_under_wine "$corpus/traces"
    done
}
