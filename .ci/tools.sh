# shellcheck shell=bash disable=SC2154
# What the steps share. Variables that are not set here come from .ci/run.

conda_environment() {
    [[ -f $conda/$1/packages && $(< "$conda/$1/packages") == "$*" ]] && return
    rm -rf "${conda:?}/$1"
    micromamba create --quiet --yes --prefix "$conda/$1" --override-channels --channel conda-forge "${@:2}"
    echo "$*" > "$conda/$1/packages"
}

on_display() {
    xvfb-run --auto-servernum --server-args '-noreset -screen 0 1920x1080x24' "$@"
}

# The README's commands run on the system's lavapipe and validation layer; this runs on recent ones.
on_recent_vulkan() {
    local share=$conda/graphics/share/vulkan
    VK_DRIVER_FILES=$(echo "$share"/icd.d/lvp*.json) VK_LAYER_PATH=$share/explicit_layer.d \
        LD_LIBRARY_PATH=$conda/graphics/lib "$@"
}
