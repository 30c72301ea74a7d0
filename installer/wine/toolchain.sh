# shellcheck shell=bash
# What a Debian 12 machine needs in order to build for Windows and to run the result.

PYTHON_VERSION=3.13.15
ICU_VERSION=78.3
UV_VERSION=0.14.0
DEBIAN_PACKAGES=(
    wine wine64 nsis binutils-mingw-w64-x86-64
    xvfb xdotool openbox imagemagick fonts-liberation libegl1 libxkbcommon0
)

WINDOWS_PYTHON=$WORK/windows-python
LINUX_PYTHON=$WORK/linux-python
STAND_INS=$WORK/stand-ins
SITE_PACKAGES=$WINDOWS_PYTHON/Lib/site-packages
BINUTILS=x86_64-w64-mingw32

install_debian_packages() {
    local as_root=()
    dpkg -s "${DEBIAN_PACKAGES[@]}" &>/dev/null && return
    [[ $EUID == 0 ]] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${DEBIAN_PACKAGES[@]}" >"$LOGS/apt.log"
}

# conda-forge's builds unpack without running anything, unlike python.org's installer.
unpack_from_conda_forge() { # FOLDER PACKAGE
    [[ -d $1 ]] && return
    command -v micromamba >/dev/null || fail "micromamba is needed: see docs/installer.md."
    micromamba create --yes --quiet --root-prefix "$WORK/micromamba" --prefix "$1" \
        --platform win-64 --override-channels --channel conda-forge "$2"
}

install_pythons() {
    local pinned=(--quiet --requirements "$ROOT/pyproject.toml" --constraints "$ROOT/requirements.txt")
    [[ -d $LINUX_PYTHON ]] || python3 -m venv "$LINUX_PYTHON"
    "$LINUX_PYTHON/bin/pip" install --quiet --disable-pip-version-check "uv==$UV_VERSION"
    local install=("$LINUX_PYTHON/bin/uv" pip install --python "$LINUX_PYTHON" "${pinned[@]}")
    "${install[@]}"

    unpack_from_conda_forge "$WINDOWS_PYTHON" "python=$PYTHON_VERSION"
    # `platform` asks this module first, which aborts Wine 8, and does without it if it is absent.
    rm -f "$WINDOWS_PYTHON/DLLs/_wmi.pyd"
    "${install[@]}" --requirements "$ROOT/installer/requirements.txt" --only-binary :all: \
        --python-platform x86_64-pc-windows-msvc --python-version "$PYTHON_VERSION" \
        --target "$SITE_PACKAGES"
}

functions_imported() { # FILE DLL
    "$BINUTILS-objdump" -p "$1" |
        awk -v dll="$2" '$1 == "DLL" { wanted = $3 == dll } wanted && NF == 3 && $2 ~ /^[0-9]+$/ { print $3 }'
}

link_stand_in() { # NAME, with its exports on standard input
    { echo EXPORTS && cat; } >"$STAND_INS/$1.def"
    "$BINUTILS-ld" --shared --entry 0 -o "$STAND_INS/$1.dll" "$STAND_INS"/{refuse.o,"$1.def"}
}

# Parts of Windows 10 that Wine 8 lacks. They go into Wine's system folder, never into the app.
make_stand_ins() {
    local qt=$SITE_PACKAGES/PySide6 icu=${ICU_VERSION%.*}
    unpack_from_conda_forge "$WORK/icu" "icu=$ICU_VERSION"
    mkdir -p "$STAND_INS"
    cp "$WORK/icu/Library/bin/"icu{uc,dt}"$icu.dll" "$WINDOWS_PYTHON/ucrtbase.dll" "$STAND_INS"
    "$BINUTILS-as" -o "$STAND_INS/refuse.o" <<<'.globl refuse; refuse: xor %eax, %eax; ret'

    functions_imported "$qt/Qt6Core.dll" icuuc.dll | sed "s/.*/& = icuuc$icu.&_$icu/" |
        link_stand_in icuuc
    functions_imported "$qt/plugins/platforms/qwindows.dll" mscms.dll | sed 's/$/ = refuse/' |
        link_stand_in mscms
    link_stand_in bcryptprimitives <<<'ProcessPrng = advapi32.SystemFunction036'
}
