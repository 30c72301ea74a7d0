import pytest

from core.study.lifecycle import open_study
from tests.fieldwork import enter, write_roster


@pytest.fixture
def office(study):
    study.close()
    return study.path


def test_from_a_roster_to_a_merge(run, office, tmp_path):
    roster = write_roster(tmp_path / "roster.csv")
    drawn = run("field", "sample", office, roster, "--size", 20, "--seed", 3, "--json").json
    assert [stratum["size"] for stratum in drawn["strata"]] == [12, 6, 2]
    assert run("field", "assign", office, "A", "B", "--json").json["laptops"] == {"A": 10, "B": 10}
    pack, laptop, stick = (tmp_path / f"A.{end}" for end in ("mrpack", "minerisk", "mrreturn"))
    own = run("field", "pack", office, pack, "--laptop", "A", "--json").json["passphrase"]
    assert run("field", "passphrase", office, "--laptop", "a").stdout.strip() == own

    assert "does not open" in run("field", "join", pack, laptop, status=1).stderr
    assert run("field", "join", pack, laptop, "--json", passphrase=own).json["due"] == 10
    first, second, *_ = run("field", "list", laptop, "--json", passphrase=own).json["workers"]
    assert (
        "Next reserve"
        in run("field", "record", laptop, "absent", first["number"], passphrase=own).stdout
    )
    with open_study(laptop, own) as opened:
        enter(opened, second["number"])
    assert "not sent yet: 1" in run("field", "progress", laptop, passphrase=own).stdout
    run("field", "send", laptop, stick, passphrase=own)

    assert run("field", "merge", office, stick, "--preview", "--json").json["added"] == 1
    merged = run("field", "merge", office, stick, roster, "--json", status=1)
    assert (merged.json["added"], merged.json["conflicts"]) == (1, 0)
    assert "roster.csv" in merged.stderr
    assert run("field", "progress", office, "--json").json["response_rate"] == 0.5
    assert "1 new interview" in run("field", "merges", office).stdout
    assert run("field", "undo", office, "--json").json["removed"] == 1


def test_quotas_and_sizes_by_hand(run, office, tmp_path):
    assert run("field", "quotas", office, "supervisor=4", "Executive=2", "--json").json["size"] == 6
    assert "not a designation" in run("field", "quotas", office, "pilot=4", status=1).stderr
    run("field", "quotas", office, "supervisor", status=2)
    run("field", "roster", office, write_roster(tmp_path / "roster.csv"))
    assert run("field", "suggest", office, "--json").json == {"size": 132, "workers": 200}
    assert (
        "Executive, North: 3"
        in run("field", "sample", office, "--take", "executive@north=3").stdout
    )


def test_a_second_pack_says_how_to_share_the_sample(run, office, tmp_path):
    run("field", "sample", office, write_roster(tmp_path / "roster.csv"), "--size", 20)
    first, second = (
        run("field", "pack", office, tmp_path / f"{name}.mrpack", "--laptop", name, "--json")
        for name in "AB"
    )
    assert (first.json["assigned"], second.json["assigned"]) == (20, 0)
    assert f'field assign "{office}" "B" "A"' in second.stderr
