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

# debian_tree NAME ARCHITECTURE PACKAGE... unpacks packages with all that they need into $conda/NAME. Installing them
# would replace the system's own Mesa, or upgrade every library that two architectures share.
# A package may be PACKAGE/bookworm-backports.
debian_tree() {
    local tree=$conda/$1 apt=$scratch/apt-$1 package mirror suite
    [[ -f $tree/packages && $(< "$tree/packages") == "$*" ]] && return
    rm -rf "$tree"
    mkdir -p "$tree" "$apt"/{lists,archives}/partial
    touch "$apt/status"
    # shellcheck disable=SC2016 # This is apt's own variable.
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' | sed -n 1p)
    [[ $mirror ]] || die "$1 comes from Debian 12, which is not among apt's sources"
    for suite in bookworm bookworm-backports; do
        echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
    done > "$apt/sources.list"
    local get=(apt-get -qq -o "APT::Architecture=$2" -o "APT::Architectures=$2" -o APT::Sandbox::User=root
        -o "Dir::Etc::SourceList=$apt/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::Cache=$apt"
        -o "Dir::State::Lists=$apt/lists" -o "Dir::State::Status=$apt/status" -o Acquire::Retries=3)
    "${get[@]}" update
    "${get[@]}" install --download-only --no-install-recommends "${@:3}"
    for package in "$apt"/archives/*.deb; do
        dpkg --extract "$package" "$tree"
    done
    rm -rf "$apt"
    echo "$*" > "$tree/packages"
}

# write_program PATH COMMAND... makes one program of a command and its first arguments, for tools that take only a path.
write_program() {
    printf '#!/usr/bin/env bash\nexec %s"$@"\n' "$(printf '%q ' "${@:2}")" > "$1.$$"
    chmod +x "$1.$$"
    mv "$1.$$" "$1"
}
