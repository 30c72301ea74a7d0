import shutil

import pytest


@pytest.mark.parametrize(
    ("command", "suffix", "options"),
    [
        *((("survey", "export"), suffix, ()) for suffix in (".xlsx", ".csv", ".sav", ".dta")),
        (("survey", "export-form"), ".xlsx", ()),
        (("field", "pack"), ".mrpack", ("--laptop", "A")),
        (("report",), ".pdf", ()),
    ],
)
def test_an_output_replaces_its_like_but_never_a_renamed_study(
    run, surveyed, tmp_path, command, suffix, options
):
    surveyed.close()
    renamed = shutil.copy(surveyed.path, tmp_path / f"renamed{suffix}")
    before = renamed.read_bytes()
    for source in (surveyed.path, renamed) if suffix == ".csv" else (surveyed.path,):
        assert "may be a study" in run(*command, source, renamed, *options, status=1).stderr
    assert renamed.read_bytes() == before
    for _ in range(2):
        run(*command, surveyed.path, tmp_path / f"out{suffix}", *options)


def test_a_name_that_the_system_refuses_gets_its_reason(run, tmp_path):
    said = run("new", tmp_path / f"{'x' * 300}.minerisk", status=1).stderr
    assert "x" * 300 in said and "unexpected" not in said
