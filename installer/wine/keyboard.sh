# shellcheck shell=bash
# Working a real window as a person would: by keys, waiting for it between them.

SCREENSHOTS=$WORK/screenshots
window_pid=
shots=0

find_window() { # TITLE_PATTERN
    window_pid=$(xdotool search --onlyvisible --name "$1" getwindowpid 2>/dev/null)
}

await_window() { # TITLE_PATTERN
    eventually 180 find_window "$1"
}

processor_ticks() {
    awk '{ print $14 + $15 }' "/proc/$window_pid/stat"
}

# The program has finished what it was doing once it has all but stopped using the processor.
# Unlike a fixed pause, this also holds on a slow or busy machine.
is_resting() {
    local before
    [[ -d /proc/$window_pid ]] || return 0
    before=$(processor_ticks)
    sleep 1
    [[ -d /proc/$window_pid ]] || return 0
    (($(processor_ticks) - before < 8)) && ! grep -qs '^State:.R' "/proc/$window_pid"/task/*/status
}

settle() {
    eventually 900 is_resting
    # When two dialogs close at once, the window manager hands the keyboard to the vanished one.
    xdotool getactivewindow getwindowname &>/dev/null ||
        xdotool search --onlyvisible --name 'MineRisk$' windowactivate --sync
}

press() { # KEY...
    xdotool key --delay 120 "$@"
    settle
}

type_text() {
    xdotool type --delay 120 "$1"
    settle
}

screenshot() { # NAME
    ((++shots))
    import -window root "$SCREENSHOTS/$(printf %02d "$shots")-$1.png"
}

close_window() {
    xdotool key alt+F4
    eventually 120 test ! -d "/proc/$window_pid"
}
