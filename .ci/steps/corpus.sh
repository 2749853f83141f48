# shellcheck shell=bash disable=SC2154
# Real effects and recorded games.

corpus=${FNA3D_CORPUS:-$HOME/.cache/fna3d-corpus}
referee=${FNA3D_REFEREE:-../shared/referee}

# has_corpus WHAT says so if WHAT must be skipped.
has_corpus() {
    if [[ ! -f $referee/referee.py || ! -d $corpus/traces ]]; then
        echo "Skipped $1: there is no corpus in $corpus (FNA3D_CORPUS), or no referee in $referee (FNA3D_REFEREE)."
        return 1
    fi
    install_packages python3-numpy python3-pil zstd
}

step_corpus() {
    if [[ ! -f $referee/referee.py ]]; then
        echo "Skipped the corpus: there is no referee in $referee (FNA3D_REFEREE)."
        return
    fi
    install_packages python3-numpy python3-pil zstd
    local judge=(env REPLAY="$scratch/replay" /usr/bin/python3 -B "$referee/referee.py" "$library")
    "${judge[@]}" abi
    if [[ ! -d $corpus/effects ]]; then
        echo "Skipped the corpus: there is none in $corpus (FNA3D_CORPUS)."
        return
    fi
    cc -O2 -o "$scratch/replay" "$referee/replay.c" -ldl
    SDL_VIDEO_DRIVER=offscreen on_recent_vulkan "${judge[@]}" reflect "$corpus/effects"
    SDL_VIDEO_DRIVER=offscreen on_recent_vulkan "${judge[@]}" frames "$corpus/effects" "$corpus/traces"
    if [[ -z ${FNA3D_CLONES:-} ]]; then
        echo "Skipped recompiling the corpus's effects: FNA3D_CLONES does not list the clones that have their sources."
        return
    fi
    local clones
    read -ra clones -d '' <<< "$FNA3D_CLONES" || true
    SDL_VIDEO_DRIVER=offscreen on_recent_vulkan env REPLAY="$scratch/replay" /usr/bin/python3 -B "$referee/recompile.py" \
        "$(host_command)" "$library" "$referee/../corpus" "${clones[@]}"
}
