# shellcheck shell=bash
# Trials of the installed app, through its command line and its window.

export MINERISK_PASSPHRASE='only for the trial'
NARRATIVE='Employee slipped on a wet ladder, fell to the ground and fractured his ankle.'
STICK=$WORK/trial/drive_c/'USB स्टिक'

# Takes Linux paths, so that both systems can be given the same command.
windows_cli() {
    local arguments=() argument
    for argument; do
        [[ $argument != /* ]] || argument=$(windows_path "$argument")
        arguments+=("$argument")
    done
    windows "$APP/minerisk-cli.exe" "${arguments[@]}" 2>>"$LOGS/commands.log" ||
        fail "minerisk-cli $*. See $LOGS/commands.log."
}

linux_cli() {
    (cd "$ROOT" && "$LINUX_PYTHON/bin/python" -m installer.run_cli "$@") 2>>"$LOGS/commands.log" ||
        fail "minerisk-cli $* on Linux. See $LOGS/commands.log."
}

value_of() { # KEY, from the JSON on standard input
    python3 -c 'import json, sys; print(json.load(sys.stdin)[sys.argv[1]])' "$1"
}

count_of() { # interviews | incidents
    windows_cli status "$STUDY" --json | value_of "$1"
}

launch() {
    windows "$APP/MineRisk.exe" &>>"$LOGS/window.log" &
    await_window '^MineRisk$'
}

double_click() { # FILE
    windows start /wait "$(windows_path "$1")" &>>"$LOGS/window.log" &
    await_window '^MineRisk$'
    settle
}

compiled_kernel() {
    find "$PROFILE/AppData/Local/MineRisk/Cache/kernel" -name '*.nb?' -printf '%T@ %p\n' | sort
}

trial_launch() {
    for nth in first second third; do
        timed "Window up, $nth launch" launch
        settle
        [[ $nth != first ]] || screenshot start
        close_window
    done
    timed "minerisk-cli --version" windows_cli --version
}

trial_check() {
    KERNEL=$(compiled_kernel)
    [[ $(windows_cli check --only kernel) == *'loaded from the cache'* ]] ||
        fail "setup did not compile the kernel."
    timed "check" windows_cli check
    passed "check, with the kernel that setup compiled"
}

trial_earlier_study() {
    local study=$EARLIER_STUDY
    windows_cli risk score "$study" --out "$STICK/upgraded.csv" >/dev/null
    cmp "$STICK"/{earlier,upgraded}.csv
    windows_cli field merge "$study" "$STICK/earlier.mrreturn" >/dev/null
    timed "First retrain" windows_cli risk train "$study" | tail -1
    windows_cli action add "$study" --text Talks --owner Manager --due 2026-01-31 >/dev/null
    [[ $(windows_cli review "$study" --from 2025-01 --to 2025-12 --json |
        value_of actions_overdue) == 1 ]] || fail "the upgraded study lost an action."
    passed "The earlier release's study scores as it did, merges its old return, and retrains"
}

# A study made and trained on one system must give the same scores on the other.
score_on_both() { # MAKER STUDY
    "$1" demo "$2" >/dev/null
    "$1" risk train "$2" >/dev/null
    "$1" survey export "$2" "$2.answers.csv" --identities >/dev/null
    sed -i -n '1p; /SIM0/p' "$2.answers.csv" # Only those who agreed to be scored have a number.
    for system in linux windows; do
        "${system}_cli" risk score "$2" --out "$2.own.$system.csv" >/dev/null
        "${system}_cli" risk score "$2" "$2.answers.csv" --out "$2.file.$system.csv" >/dev/null
    done
    cmp "$2".own.{linux,windows}.csv
    cmp "$2".file.{linux,windows}.csv
}

trial_across_systems() {
    score_on_both linux_cli "$STICK/from Linux.minerisk"
    score_on_both windows_cli "$STUDY"
    diff <(linux_cli injury predict --text "$NARRATIVE") \
        <(windows_cli injury predict --text "$NARRATIVE" | tr -d '\r')
    passed "Studies made on either system score the same on both"
}

trial_window() {
    local interviews models
    interviews=$(count_of interviews)
    models=$(windows_cli risk models "$STUDY" | wc -l)

    double_click "$STUDY"
    screenshot unlock
    type_text "$MINERISK_PASSPHRASE"
    # Not Enter: when a key closes a dialog, Wine loses its release, and the interview would ignore
    # the next Enter as a held key.
    press Tab Tab Tab space
    screenshot home
    key_an_interview
    retrain
    predict_an_injury
    press ctrl+2
    screenshot fieldwork
    press ctrl+4
    screenshot responses
    press ctrl+7
    screenshot actions
    press F1
    screenshot guide
    press Escape
    close_window

    (($(count_of interviews) == interviews + 1)) || fail "the keyed interview is not in the study."
    (($(windows_cli risk models "$STUDY" | wc -l) == models + 1)) || fail "no model was trained."
    [[ $(compiled_kernel) == "$KERNEL" ]] || fail "the window compiled the kernel again."
    [[ ! -e $PROFILE/AppData/Local/MineRisk/Logs/errors.log ]] || fail "the app logged an error."
    passed "Keyed an interview, retrained and predicted in the window, with the kernel cached"
}

key_an_interview() {
    press ctrl+3
    press ctrl+n
    type_text 'Trial' # Who is interviewing
    press Tab space
    press F2 # In Hindi
    screenshot consent
    press 2 # Agrees to individual advice
    type_text 'T1001'
    press Return
    press space # Yes, although the number is not on the list
    press 1 4 1 Return 1 1 2 Return # Designation, age, gender and experience
    press Return 2 3 Return 3 # A note, the kind and frequency of risk, a note, the practice item
    screenshot question
    type_text 123451234512345123451234512345123451 # The 36 factors
    screenshot review
    press Return
    screenshot interview-saved
    press Return F2
}

retrain() {
    press ctrl+5
    press ctrl+r
    screenshot risk
}

predict_an_injury() {
    press ctrl+6
    type_text "$NARRATIVE"
    screenshot injury
}

trial_fieldwork() {
    local pack=$STICK/A.mrpack return=$STICK/A.mrreturn laptop=$STICK/A.minerisk secret
    secret=$(windows_cli field pack "$STUDY" "$pack" --laptop A --json | value_of passphrase)
    MINERISK_PASSPHRASE=$secret windows_cli field join "$pack" "$laptop" >/dev/null
    MINERISK_PASSPHRASE=$secret windows_cli field send "$laptop" "$return" >/dev/null
    windows_cli field merge "$STUDY" "$return" >/dev/null
    for file in "$pack" "$return"; do
        double_click "$file"
        screenshot "double-click-${file##*.}"
        press Escape
        close_window
    done
    passed "Made a pack, joined, sent and merged; opened the pack and the return by double-click"
}

# The commands that bring in a library or a data file which `check` does not.
trial_office_work() {
    made_up_register >"$STICK/register.csv"
    windows_cli injury import "$STUDY" "$STICK/register.csv" >/dev/null
    windows_cli injury train "$STUDY" >/dev/null
    windows_cli injury compare "$STUDY" >/dev/null
    windows_cli survey export "$STUDY" "$STICK/answers.sav" >/dev/null
    windows_cli survey form "$STUDY" "$STICK/form.pdf" --language hi >/dev/null
    windows_cli report "$STUDY" "$STICK/report.pdf" >/dev/null
    windows_cli review "$STUDY" --from 2026-01 --to 2026-12 --language hi \
        --out "$STICK/review.pdf" >/dev/null
    windows_cli backup make "$STUDY" --to "$STICK" >/dev/null
    passed "Trained and compared injury models, exported, backed up, and wrote the three PDFs"
}

made_up_register() {
    local days=0
    echo 'Narrative,Outcome,Days lost'
    for job in 'changing a roller' 'drilling the face' 'loading a truck' 'setting a roof bolt'; do
        for part in {left,right}\ {hand,arm,knee,foot,shoulder,ankle,wrist}; do
            echo "The employee was $job when he slipped and broke his $part,03,$((++days))"
            echo "The employee was $job when a sharp edge cut his $part,06,0"
        done
    done
}
