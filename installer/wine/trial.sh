# shellcheck shell=bash
# The life of an installation, on a fresh Windows whose user has a name in Hindi, with a space.

source "$ROOT/installer/wine/keyboard.sh"
source "$ROOT/installer/wine/trial_setup.sh"
source "$ROOT/installer/wine/trial_app.sh"

WINDOWS_USER='खान सुरक्षा'
PROFILE=$WORK/trial/drive_c/users/$WINDOWS_USER
APP=$PROFILE/AppData/Local/Programs/MineRisk
STUDIES=$PROFILE/AppData/Local/MineRisk/Studies
STUDY="$STUDIES/झरिया खदान.minerisk"
EARLIER_STUDY=$STUDIES/Earlier.minerisk

passed() {
    echo "ok    $1"
}

timed() { # WHAT COMMAND...
    local from=${EPOCHREALTIME/./}
    "${@:2}"
    printf 'time  %s: %.2f s\n' "$1" "$((${EPOCHREALTIME/./} - from))e-6"
}

fingerprint_of_studies() {
    find "$STUDIES" -type f -exec sha256sum {} + | sort
}

begin_trial() {
    SETUP=$(echo "$DIST"/*-setup.exe)
    rm -rf "$SCREENSHOTS" "$LOGS"/{window,commands}.log
    mkdir "$SCREENSHOTS"
    export USER=$WINDOWS_USER # Wine names the profile after it.
    start_windows trial
    mkdir -p "$STUDIES" "$STICK"
    # Wine takes its desktop down with the last window, and each launch would wait for a new one.
    windows start /wait /min notepad &>/dev/null &
}

step_trial() {
    begin_trial
    trial_libraries
    [[ ! -v EARLIER ]] || install_earlier_release
    trial_install
    trial_launch
    trial_check
    [[ ! -v EARLIER ]] || trial_earlier_study
    trial_across_systems
    trial_window
    trial_fieldwork
    trial_office_work

    local before
    before=$(fingerprint_of_studies)
    trial_upgrade
    trial_uninstall
    [[ $(fingerprint_of_studies) == "$before" ]] || fail "a study was changed."
    linux_cli status "$STUDY" >/dev/null
    passed "The studies and their backups are as they were, byte for byte"
    echo "Now look at the screenshots in $SCREENSHOTS"
}
