# shellcheck shell=bash
# Sourced by the scripts that build cullbench, from the top of the checkout.

# shellcheck disable=SC2034
{
    required_packages=(gcc libc6-dev meson ninja-build pkg-config libcjson-dev libxxhash-dev)
    compile_packages=("${required_packages[@]}" zlib1g-dev liblz4-dev libsqlite3-dev libzstd-dev
        libpng-dev libzip-dev libleveldb-dev libepoxy-dev libsdl2-dev)
    build_packages=("${compile_packages[@]}" libegl1 libegl-mesa0 libgl1-mesa-dri python3-matplotlib
        libjs-chart.js)
    test_packages=("${build_packages[@]}" g++ libcmocka-dev locales cmark-gfm python3-pytest
        python3-pytest-xdist python3-numpy python3-lz4 python3-zstandard python3-plyvel lua5.1
        python3-yaml valgrind git libgl1 libglx-mesa0 xvfb xdotool)
    twin_packages=(default-jdk-headless mono-mcs mono-runtime rustc) # the example plug-in's twins
    arm_packages=(gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user)
    port_packages=(gcc-mingw-w64-x86-64-win32 wine wine64 zip dpkg-dev make tcl cmake clang lld llvm
        wasi-libc libclang-rt-dev-wasm32 mono-mcs mono-runtime)
    lint_packages=(git clang-format clang-tidy mypy shellcheck libembree-dev libc6-dev-arm64-cross
        gcc-aarch64-linux-gnu mingw-w64-x86-64-dev wasi-libc)
}

# Debian's python3-* packages belong to this Python, which may not be the first on PATH.
python=$(PATH=/usr/bin:$PATH command -v python3 || echo /usr/bin/python3)
export python

# Puts a question to whoever is at the terminal. Enter means yes, and the end of input means no.
agrees() {
    local answer
    read -rp "$1 [Y/n] " answer && [[ $answer =~ ^([Yy]([Ee][Ss])?)?$ ]]
}

is_installed() {
    [[ $(dpkg-query -W -f '${Status} ' "$1" 2>/dev/null) == *"ok installed"* ]]
}

# Installs those of the Debian packages named that are missing, after asking if there is a terminal.
# Without apt, it lists them. If some cannot be installed, it installs the rest, and fails unless
# OPTIONAL is set and cullbench builds without them.
need_packages() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "This needs your system's equivalents of these Debian packages: $*" >&2
        return
    fi
    local package missing=() failed=() status=0 apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if [[ -t 0 && -t 2 ]] && ! agrees "Missing packages: ${missing[*]}"$'\n'"Install them?"; then
        echo "Going on without them." >&2
        return 0
    fi
    echo "Installing with apt-get: ${missing[*]}" >&2
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    local install=("${apt[@]}" install -y --no-install-recommends)
    if ! "${apt[@]}" --version >/dev/null; then
        echo "That takes root, which sudo did not give." >&2
        failed=("${missing[@]}")
    else
        "${apt[@]}" update || true # One broken source does not spoil the others.
        "${install[@]}" "${missing[@]}" >/dev/null && return 0
        for package in "${missing[@]}"; do
            "${install[@]}" "$package" >/dev/null 2>&1 || failed+=("$package")
        done
    fi
    for package in "${failed[@]}"; do
        [[ -n ${OPTIONAL:-} && " ${required_packages[*]} " != *" $package "* ]] || status=1
    done
    if ((status)); then
        echo "Cannot install: ${failed[*]}. Install them, then run this again." >&2
    elif ((${#failed[@]})); then
        echo "Going on without these optional packages: ${failed[*]}" >&2
    fi
    return $status
}

# build FOLDER [MESON_OPTION...] builds $TARGETS, or everything. Configuring afresh finds packages
# that were installed since the last time.
build() {
    local folder=$1 log targets
    read -ra targets <<<"${TARGETS:-all}"
    shift
    echo "Building in $folder" >&2
    [[ ! -f $folder/build.ninja ]] || set -- --reconfigure "$@"
    if ! log=$(meson setup "$@" "$folder" 2>&1 && ninja -C "$folder" "${targets[@]}" 2>&1); then
        echo "$log" >&2
        return 1
    fi
}
