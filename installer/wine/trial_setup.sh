# shellcheck shell=bash
# Trials of the setup file: installing, upgrading and uninstalling.

LISTING='HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\MineRisk'
FILE_TYPES=(.minerisk .mrpack .mrreturn MineRisk.{Study,Pack,Return})
STILL_RUNNING=3

# What every Windows 10 has. Anything else that the app loads, it must bring.
WINDOWS_LIBRARIES=(
    'api-ms-win-.*' advapi32 authz bcrypt bcryptprimitives comctl32 comdlg32 crypt32 d3d9 d3d11
    d3d12 dwmapi dwrite dxgi gdi32 icuuc imagehlp imm32 iphlpapi kernel32 mpr mscms msvcrt netapi32
    ntdll ole32 oleaut32 propsys psapi rpcrt4 setupapi shcore shell32 shlwapi uiautomationcore
    user32 userenv usp10 uxtheme version winmm ws2_32 wtsapi32
)

is_registered() { # KEY
    windows reg query "$1" &>/dev/null
}

has_shortcut() {
    [[ -n $(find "$PROFILE/AppData/Roaming" -name MineRisk.lnk) ]]
}

same_as_built() {
    diff --recursive --brief --exclude Uninstall.exe "$DIST/MineRisk" "$APP"
}

# Wine has libraries that a new Windows lacks, so running the app does not show this.
trial_libraries() {
    local missing
    missing=$(
        find "$DIST/MineRisk" -regextype egrep -iregex '.*\.(exe|dll|pyd)' -print0 |
            xargs -0 "$BINUTILS-objdump" -p | awk '$1 == "DLL" { print tolower($3) }' | sort -u |
            grep -vxf <(printf '%s\\.dll\n' "${WINDOWS_LIBRARIES[@]}") |
            grep -vxiFf <(find "$DIST/MineRisk" -iname '*.dll' -printf '%f\n') || true
    )
    [[ -z $missing ]] || fail "neither the app nor Windows has: $missing"
    passed "Every library that the app links is its own or part of Windows"
}

# Leaves an installation to upgrade, with a trained study and a laptop's return that is not merged.
install_earlier_release() {
    local pack=$STICK/earlier.mrpack laptop=$STICK/earlier.minerisk secret
    windows "$EARLIER" /S
    windows_cli demo "$EARLIER_STUDY" >/dev/null
    windows_cli risk train "$EARLIER_STUDY" >/dev/null
    windows_cli risk score "$EARLIER_STUDY" --out "$STICK/earlier.csv" >/dev/null
    secret=$(windows_cli field pack "$EARLIER_STUDY" "$pack" --laptop A --json | value_of passphrase)
    MINERISK_PASSPHRASE=$secret windows_cli field join "$pack" "$laptop" >/dev/null
    MINERISK_PASSPHRASE=$secret windows_cli field send "$laptop" "$STICK/earlier.mrreturn" >/dev/null
    passed "Installed $(windows_cli --version | tr -d '\r'), and made and trained a study with it"
}

setup_is_preparing() {
    pgrep --full 'minerisk-cli\.exe.* check' >/dev/null
}

setup_has_prepared() {
    ! setup_is_preparing
}

trial_install() {
    timed "Silent install" windows "$SETUP" /S
    same_as_built
    has_shortcut || fail "there is no Start menu entry."
    is_registered "$LISTING" || fail "the app is not listed for uninstalling."
    for type in "${FILE_TYPES[@]}"; do
        # Windows reads the user's file types along with the computer's. Wine 8 does not.
        windows reg copy "HKCU\\Software\\Classes\\$type" "HKCR\\$type" /s /f >/dev/null
    done
    passed "Installed in $(windows_path "$APP")"
}

trial_upgrade() {
    local runtime=$APP/MineRisk-runtime status=0
    mkdir -p "$runtime/dropped/library"
    touch "$runtime/dropped/library/stale.dll" "$runtime/stale.pyd"

    launch
    windows "$SETUP" /S || status=$?
    [[ $status == "$STILL_RUNNING" && -e $runtime/stale.pyd ]] ||
        fail "a silent setup did not stop for the running app (status $status)."
    local app_pid=$window_pid

    windows "$SETUP" &>>"$LOGS/window.log" &
    local setup=$!
    await_window 'MineRisk Setup'
    settle
    screenshot setup-welcome
    press Return
    screenshot setup-asks-to-close
    [[ -e $runtime/stale.pyd ]] || fail "setup went ahead under the running app."
    xdotool search --onlyvisible --name '^MineRisk$' windowactivate --sync
    window_pid=$app_pid close_window
    settle
    xdotool key alt+r
    eventually 900 setup_is_preparing
    screenshot setup-prepares
    eventually 900 setup_has_prepared
    sleep 3
    settle
    screenshot setup-done
    xdotool key space Return # Untick "Run MineRisk", and finish.
    wait "$setup"
    same_as_built
    passed "An upgrade waited for the running app, and left no stale file"
}

trial_uninstall() {
    local strays=("$APP/stray.minerisk" "$APP/MineRisk-runtime/core/stray.minerisk") stray
    for stray in "${strays[@]}"; do cp "$STUDY" "$stray"; done

    windows "$APP/Uninstall.exe" /S # This returns at once, as a copy of it does the work.
    eventually 300 test ! -e "$APP/Uninstall.exe"
    for stray in "${strays[@]}"; do cmp "$STUDY" "$stray" && rm "$stray"; done
    [[ -z $(find "$APP" -type f) ]] || fail "uninstalling left files in $APP."
    [[ ! -e $PROFILE/AppData/Local/MineRisk/Cache ]] || fail "uninstalling left the cache."
    ! has_shortcut || fail "uninstalling left the Start menu entry."
    for key in "$LISTING" "${FILE_TYPES[@]/#/HKCU\\Software\\Classes\\}"; do
        ! is_registered "$key" || fail "uninstalling left $key."
    done
    passed "Uninstalled, sparing even studies saved in the app's own folder"
}
