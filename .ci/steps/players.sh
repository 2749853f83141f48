# shellcheck shell=bash disable=SC2154
# What players download, and what they do with it.

# It repacks the archives that the step nuget has left in dist/, and needs the Wine of the step windows.
step_downloads() {
    scripts/player-downloads
    local name archive play=tools/tests/mock/play
    name=fnavk-for-players-$(package_version)
    for archive in linux-x86_64.tar.gz windows-x86_64.zip; do
        cmake -E chdir "$scratch" cmake -E tar xf "$PWD/dist/$name-$archive"
    done
    local linux=$scratch/$name-linux-x86_64/fnavk windows=$scratch/$name-windows-x86_64/fnavk.exe
    on_recent_vulkan "$play" "$linux"
    on_recent_vulkan .ci/wine x86_64 "$play" "$windows" x86_64-w64-mingw32-gcc
    # As under Proton, the command for Linux installs into a game for Windows.
    .ci/wine x86 "$play" "$linux" i686-w64-mingw32-gcc
}

# prints WORDS COMMAND...
prints() {
    "${@:2}" 2>&1 | tee "$scratch/printed"
    grep --quiet --fixed-strings "$1" "$scratch/printed" || die "${*:2} did not print: $1"
}

# A trace that is played through an installed fnavk gives exactly the frames of the game's own library.
fall_back_to_upstream() {
    local fnavk=$target/release/fnavk game=$scratch/upstream
    mkdir "$game"
    cp "$FNA3D_UPSTREAM" "$game/libFNA3D.so.0"
    FNAVK_TRACE=$scratch/demo.trace "$fnavk" demo --out "$scratch/demo.png"
    local replay=(env SDL_VIDEO_DRIVER=offscreen "$fnavk" replay "$scratch/demo.trace" --library "$game/libFNA3D.so.0:OpenGL")
    "${replay[@]}" --out "$scratch/direct"
    "$fnavk" install "$game"
    prints 'FNA3D Driver: OpenGL' "${replay[@]}" --debug --out "$scratch/forwarded"
    diff --recursive "$scratch/direct" "$scratch/forwarded"
}

# play_fna RUNTIME FNA.dll
play_fna() {
    local fnavk=$target/release/fnavk game=$scratch/game-$1 launcher
    examples/fna/build "$1" "$2" "$FNA3D_UPSTREAM" "$game"
    for launcher in "$fnavk" ""; do
        local start=(${launcher:+"$launcher" run} "$game/start" --check)
        prints 'Vulkan Device: llvmpipe' on_display env FNAVK_DEVICE=llvmpipe "${start[@]}"
        grep --quiet '^fnavk [0-9]' "$scratch/printed"
        prints 'since no hardware Vulkan device' on_display env VK_DRIVER_FILES=absent.json "${start[@]}"
        prints 'since FNA3D_FORCE_DRIVER is OpenGL' on_display "${start[@]}" /gldevice:OpenGL
        "$fnavk" install "$game"
    done
    "$fnavk" uninstall "$game"
    cmp "$FNA3D_UPSTREAM" "$game/libFNA3D.so.0"
}

step_real_games() {
    if [[ -z ${FNA3D_UPSTREAM:-} ]]; then
        echo "Skipped the fallback to a real FNA3D: FNA3D_UPSTREAM is not set."
        return
    fi
    install_packages libegl1 libgl1 libgl1-mesa-dri
    fall_back_to_upstream
    local runtime dll
    for runtime in mono dotnet; do
        dll=FNA_${runtime^^}_DLL
        if [[ -z ${!dll:-} ]]; then
            echo "Skipped installing into FNA on $runtime: $dll is not set."
            continue
        fi
        [[ $runtime == dotnet ]] || install_packages mono-mcs mono-runtime libmono-system-xml4.0-cil
        play_fna "$runtime" "${!dll}"
    done
}

# Not in the default run, whose steps make the same archives one by one. The release workflow runs this.
step_release() {
    rm -rf dist
    step_nuget
    scripts/player-downloads
}
