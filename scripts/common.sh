# shellcheck shell=bash
# Sourced by the other scripts. Leaves the shell in the repository's root.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

target=${CARGO_TARGET_DIR:-target}
[[ $target == /* ]] || target=$PWD/$target

# What building the library and the command takes.
# shellcheck disable=SC2034
build_packages=(build-essential libsdl2-dev)
# The Vulkan loader, and Mesa's drivers, of which lavapipe needs no GPU.
# shellcheck disable=SC2034
vulkan_packages=(libvulkan1 mesa-vulkan-drivers)

die() {
    echo "$0: $*" >&2
    exit 1
}

need_cargo() {
    command -v cargo > /dev/null || die "cargo is not on PATH. Install Rust, and run this without sudo: it asks when it must."
}

# Installs those of the given Debian packages that are missing.
install_packages() {
    if ! command -v apt-get > /dev/null; then
        echo "This is not Debian or Ubuntu, so nothing is installed. You need the equivalents of: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package; do
        dpkg-query --show --showformat '${db:Status-Status}\n' "$package" 2> /dev/null | grep -x installed > /dev/null ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
}

# cmake_build FOLDER PROFILE [CMAKE_OPTION...] builds with CMake, in cargo's usual target folder.
cmake_build() {
    cmake -S . -B "$1" -DFNAVK_CARGO_PROFILE="$2" -DFNAVK_CARGO_TARGET_DIR="$target" "${@:3}"
    cmake --build "$1" --parallel "$(getconf _NPROCESSORS_ONLN)"
}
