import pytest


@pytest.fixture
def injury(study, run):
    study.close()

    def injury(command, *arguments, status=0):
        return run("injury", command, study.path, *arguments, "--json", status=status).json

    return injury


def test_an_incident_is_logged_changed_deleted_and_remembered(injury):
    fields = ["--field", "Place=Haul road", "--field", "injured_name=Asha", "--field", "mine=Pit 4"]
    injury("add", "--text", "She slipped.", "--date", "2026-04-02", "--outcome", "minor", *fields)
    assert "Say why" in injury("change", 1, "outcome=reportable", status=1)["error"]
    injury("change", 1, "outcome=reportable", "returned=2026-04-08", "--reason", "Off a week")
    (row,) = injury("list", "--mine", "pit 4", "--class", "Reportable")["incidents"]
    assert (row["days_lost"], row["subunit"], row["injured_name"]) == (5, "Haul road", "Asha")
    injury("delete", 1, "--reason", "Not at work")
    assert injury("list")["incidents"] == []
    reasons = [step["reason"] for step in injury("history", 1)["history"]]
    assert reasons == ["", "Off a week", "Not at work"]


def test_hours_give_rates(injury, tmp_path):
    (file := tmp_path / "hours.csv").write_text("mine,month,hours\nPit 4,2026-04,500000\n")
    assert injury("hours", file)["added"] == 1
    added = injury("add", "--text", "The roof fell.", "--date", "2026-04-02", "--outcome", "fatal")
    figures = injury("rates", "--from", "2026-04", "--to", "2026-04", "--by", "month")
    assert (added["alert"], figures["deaths"], figures["lost_time_rate"]) == ("grave", 1, 2)
    assert figures["bars"][0]["numbers"] == [1]
