#!/bin/bash
# Builds the Windows setup file on Debian 12, and tries it under Wine. See docs/installer.md.
#
#   installer/build-with-wine.sh [tools] [freeze] [pack] [trial]      (default: all four)
#
#   WORK=FOLDER   where everything goes (default: build/wine)
#   QUICK=1       compress lightly, for a setup file that is only to be tried
#   EARLIER=FILE  an earlier release's setup file, which the trial installs first and upgrades
set -euo pipefail

ROOT=$(realpath "$(dirname "$0")/..")
WORK=$(realpath --canonicalize-missing "${WORK:-$ROOT/build/wine}")
LOGS=$WORK/logs
DIST=$WORK/dist
mkdir -p "$LOGS"

source "$ROOT/installer/wine/session.sh"
source "$ROOT/installer/wine/toolchain.sh"
source "$ROOT/installer/wine/trial.sh"
trap stop_session EXIT

step_tools() {
    install_debian_packages
    install_pythons
    make_stand_ins
}

step_freeze() {
    start_windows building
    echo "PyInstaller writes to $LOGS/pyinstaller.log"
    # conda's Python keeps some of its libraries where only the PATH leads.
    WINEPATH="$(windows_path "$WINDOWS_PYTHON");$(windows_path "$WINDOWS_PYTHON/Library/bin")" \
        TIME_LIMIT=3600 windows "$WINDOWS_PYTHON/python.exe" -m PyInstaller --noconfirm \
        --distpath "$(windows_path "$DIST")" --workpath "$(windows_path "$WORK/pyinstaller")" \
        "$(windows_path "$ROOT/build.spec")" &>"$LOGS/pyinstaller.log"
    du --summarize --apparent-size --block-size=MB "$DIST/MineRisk"
}

step_pack() {
    rm -f "$DIST"/*-setup.exe
    # The usual 32-bit setup program would need a 32-bit Wine beside this one.
    makensis -V2 -WX '-XTarget amd64-unicode' ${QUICK:+-DQUICK} \
        -DAPP="$DIST/MineRisk" -DOUT="$DIST" "$ROOT/installer/minerisk.nsi"
    du --apparent-size --block-size=MB "$DIST"/*-setup.exe
}

(($#)) || set -- tools freeze pack trial
for step; do
    declare -F "step_$step" >/dev/null || fail "there is no step called $step."
done
for step; do
    echo "== $step"
    started=$SECONDS
    "step_$step"
    echo "== $step took $((SECONDS - started)) s"
done
