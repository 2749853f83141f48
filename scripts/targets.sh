# shellcheck shell=bash disable=SC2034
# The targets that have a release archive. Sourced after common.sh.

release_targets=(x86_64-unknown-linux-gnu aarch64-unknown-linux-gnu x86_64-pc-windows-gnu i686-pc-windows-gnu
    universal-apple-darwin)

package_version() {
    cargo pkgid --package fnavk | sed 's/.*[#@]//'
}

host_target() {
    cargo --version --verbose | sed -n 's/^host: //p'
}

# describe_target TARGET sets:
#   platform    as in the archive's name
#   runtime     as .NET names it
#   compiler    the C compiler, which also links: the variable CC_TARGET, with underscores, or else the usual one
#   debian      the Debian packages of the usual one
#   toolchain   CMake's options
describe_target() {
    local processor=${1%%-*} system chosen=CC_${1//-/_}
    case $1 in
        x86_64-unknown-linux-gnu) platform=linux-x86_64 runtime=linux-x64 ;;
        aarch64-unknown-linux-gnu) platform=linux-aarch64 runtime=linux-arm64 ;;
        x86_64-pc-windows-gnu) platform=windows-x86_64 runtime=win-x64 ;;
        i686-pc-windows-gnu) platform=windows-x86 runtime=win-x86 ;;
        universal-apple-darwin) platform=macos-universal runtime=osx ;;
        *) die "there is no archive for $1. The targets are: ${release_targets[*]}" ;;
    esac
    toolchain=()
    case $platform in
        linux-*) system=Linux compiler=$processor-linux-gnu-gcc debian=("gcc-${processor//_/-}-linux-gnu") ;;
        windows-*) system=Windows compiler=$processor-w64-mingw32-gcc debian=("gcc-mingw-w64-${processor//_/-}-win32") ;;
        macos-*) system=Darwin compiler=cc debian=() toolchain=('-DCMAKE_OSX_ARCHITECTURES=x86_64;arm64') ;;
    esac
    if [[ -n ${!chosen:-} ]]; then
        compiler=${!chosen} debian=()
    elif [[ $1 == "$(host_target)" || $system$(uname) == DarwinDarwin ]]; then
        compiler=cc debian=()
        return
    elif [[ $system == Darwin ]]; then
        die "build $1 on a Mac, or set $chosen to a compiler for macOS"
    fi
    toolchain+=(-DCMAKE_SYSTEM_NAME="$system" -DCMAKE_SYSTEM_PROCESSOR="$processor" -DCMAKE_C_COMPILER="$compiler")
}
