# shellcheck shell=bash disable=SC2154
# Counts the pipelines that draws wait for, on real effects and games. `--compile-ahead` stands for a loading screen.

# Lavapipe answers queries even when it is told to draw nothing.
without_drawing() {
    LP_NO_RAST=true GALLIVM_PERF=nopt on_recent_vulkan "$@"
}

# count_pipelines DRIVER CACHE TRACE prints the frames, then the pipelines that were ready, linked and waited for.
count_pipelines() {
    "$1" env FNA3D_VULKAN_PIPELINE_CACHE_FILE_NAME="$2" "$fnavk" replay --headless --compile-ahead "$3" 2> >(grep '^fnavk:' >&2) |
        awk '/^Played/ { frames = $2 } /^Pipelines/ { print frames, $2, $4, $6 }'
}

# play_and_kill DRIVER FOLDER TRACE FRAME stops at that frame, which is saved to a pipe that nobody reads. The game is
# killed once it has saved by itself the keys that a whole run leaves.
play_and_kill() {
    mkdir "$2/killed"
    mkfifo "$2/frame-$4.png"
    # shellcheck disable=SC2016 # The inner shell expands these.
    "$1" env FNA3D_VULKAN_PIPELINE_CACHE_FILE_NAME="$2/killed/game" bash -c '
        "$1" replay --headless --out "$2" --frames "$4" "$3" &
        until cmp --silent "$2/whole.fnavk-keys" "$2/killed/game.fnavk-keys" || ((SECONDS > 300)); do sleep 0.2; done
        kill -KILL $! && wait' - "$fnavk" "$2" "$3" "$4" &> /dev/null
}

# check_game DRIVER TRACE leaves the first run's counts in $scratch/first-DRIVER.
check_game() {
    local name folder frames ready linked waited
    name=$(basename "$2" .bin.zst)
    folder=$scratch/compiling/$name
    mkdir -p "$folder"
    read -r frames ready linked waited < <(count_pipelines "$1" "$folder/whole" "$2")
    echo "$((ready + linked)) $waited" >> "$scratch/first-$1"

    play_and_kill "$1" "$folder" "$2" $((frames - 1))
    [[ $(cd "$folder/killed" && echo *) == "game.fnavk-cache game.fnavk-keys" ]] || die "$name left other files"
    read -r frames ready linked waited < <(count_pipelines "$1" "$folder/killed/game" "$2")
    ((ready > 0 && linked + waited == 0)) || die "$name's second run linked $linked pipelines and waited for $waited"
    echo "$name: after a kill, all $ready pipelines are ready."
}

step_compiling() {
    has_corpus "the counts of compiles" || return 0
    local fnavk driver trace frames ready linked waited job jobs=() failed=0
    fnavk=$(host_command)
    for driver in on_recent_vulkan on_steam_deck; do
        for trace in "$corpus"/effects/FNA-XNA__FNA/*.bin.zst; do
            read -r frames ready linked waited < <(count_pipelines "$driver" "" "$trace")
            ((linked > 0 && waited == 0)) || die "$driver, $(basename "$trace"): draws waited for $waited pipelines"
        done
        echo "$driver: no mode of a stock effect compiles at a draw."
    done

    # A game spends most of its time waiting for the save, so several run at once.
    for trace in "$corpus"/traces/*.bin.zst; do
        # The shim answers no query, and these two wait for one.
        driver=on_steam_deck
        [[ $trace == */dr-cascaded-shadows.* || $trace == */xna-lens-flare.* ]] && driver=without_drawing
        while (($(jobs -pr | wc -l) >= 7)); do sleep 0.2; done
        check_game "$driver" "$trace" &
        jobs+=("$!")
    done
    for job in "${jobs[@]}"; do
        wait "$job" || failed=1
    done
    ((!failed)) || die "a game failed"
    awk '{ found += $1; all += $1 + $2 }
        END { print "On a first run on RADV,", found, "of", all, "pipelines find their stages compiled."; exit found < 0.9 * all }' \
        "$scratch/first-on_steam_deck"
}
