# shellcheck shell=bash
# A virtual screen with a fresh Windows on it, and ways to run programs there.

export LC_ALL=C.UTF-8 # Or Wine garbles file names in Hindi.
export WINEDEBUG=-all,err+module
# Off: offers to download Mono and Gecko, entries in the Linux menu, and the crash dialog, which
# would wait for ever. Native only: the stand-ins, and the C++ runtime, which Wine has and a new
# Windows has not, so the app must bring it.
WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe=d;ucrtbase,mscms=n,b'
export WINEDLLOVERRIDES+=';msvcp140,msvcp140_1,msvcp140_2,vcruntime140,vcruntime140_1,vcomp140=n'
unset WINEPREFIX # The user's own is not ours to stop.

screen_processes=()

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

eventually() { # SECONDS COMMAND...
    local deadline=$((SECONDS + $1))
    until "${@:2}"; do
        ((SECONDS < deadline)) || fail "still not so after $1 s: ${*:2}"
        sleep 0.05
    done
}

start_screen() {
    ((${#screen_processes[@]})) && return
    rm -f "$WORK/display"
    Xvfb -displayfd 3 -screen 0 1366x768x24 -nolisten tcp 3>"$WORK/display" &>"$LOGS/screen.log" &
    screen_processes+=($!)
    eventually 30 test -s "$WORK/display"
    DISPLAY=:$(<"$WORK/display")
    export DISPLAY
    openbox &>>"$LOGS/screen.log" & # Without a window manager, no window gets the keyboard.
    screen_processes+=($!)
}

start_windows() { # NAME
    stop_windows
    start_screen
    export WINEPREFIX=$WORK/$1
    rm -rf "$WINEPREFIX"
    mkdir "$WINEPREFIX"
    # Started apart from `windows`, whose pipe Wine's services would hold open.
    wineserver --persistent </dev/null &>/dev/null
    wine wineboot --init </dev/null &>"$LOGS/wineboot.log"
    cp --remove-destination "$STAND_INS"/*.dll "$WINEPREFIX/drive_c/windows/system32"
    windows winecfg -v win10
}

stop_windows() {
    [[ -v WINEPREFIX ]] || return 0
    wineserver --kill || true
    wineserver --wait
}

stop_session() {
    stop_windows
    ((${#screen_processes[@]} == 0)) || kill "${screen_processes[@]}" 2>/dev/null || true
}

# Under Wine 8, Python starts only if its three standard streams are pipes.
windows() { # PROGRAM ARGUMENT...
    : | { timeout --kill-after 5 "${TIME_LIMIT:-900}" wine "$@" 2>&1 1>&3 | cat >&2; } 3>&1 | cat
}

windows_path() {
    local path=${1/#"$WINEPREFIX/drive_c"/C:}
    [[ $path == C:* ]] || path=Z:$path
    echo "${path//\//\\}"
}
