from functools import partial

import pytest
from pypdf import PdfReader

from core.errors import MineRiskError
from core.reporting.charts.style import SIMULATED, drawn, marked
from core.reporting.charts.workforce_charts import draw_totals
from core.reporting.contents import write_report
from core.risk.results.measures import LONGEST_MEASURE, Measure, all_measures, set_measures
from core.risk.results.workforce import round_results
from core.survey.form.versions import start_round
from tests.risk_support import add_crew, populate, trained


def pages_of(study, tmp_path):
    write_report(study, tmp_path / "report.pdf")
    pages = PdfReader(tmp_path / "report.pdf").pages
    assert {(round(p.mediabox.width), round(p.mediabox.height)) for p in pages} == {(595, 842)}
    return [" ".join(page.extract_text().split()) for page in pages]


def test_the_first_page_holds_the_answer_and_no_page_names_anyone(study, tmp_path):
    study.operator = "Officer Q"
    study.set_setting("simulated", True)
    populate(study, 40, seed=1)
    start_round(study, "2")
    trained(study)
    longest = Measure("Training", ("Talk it over. " * 40)[:LONGEST_MEASURE])
    set_measures(study, dict.fromkeys(all_measures(study), longest))
    pages = pages_of(study, tmp_path)
    for words in (
        "of respondents say",
        "Where to start",
        "Production pressure",
        "Since round 1",
        "By mine",
        "kind of risk",
        "The risk model",
    ):
        assert words in pages[0]
    whole = " ".join(pages)
    for section in (
        "response rates",
        "Appendix",
        "Cronbach",
        "model's check",
        "Injuries",
        "Method",
    ):
        assert section in whole
    assert not any(name in whole for name in ("SIM0", "Interviewer", "Officer Q"))
    assert all("SIMULATED DATA" in page for page in pages)


def test_a_failed_model_is_reported_as_such_and_advises_nothing(study, tmp_path):
    trained(study, shuffled=True)
    whole = " ".join(pages_of(study, tmp_path))
    assert "no better than guessing" in whole
    assert "No factor is clearly tied" in whole
    assert "SIMULATED" not in whole


@pytest.mark.parametrize("people", [0, 4])
def test_a_study_with_next_to_nobody_gives_a_page_without_figures(study, tmp_path, people):
    add_crew(study, people)
    [page] = pages_of(study, tmp_path)
    assert "Results appear once five people" in page


def test_the_report_must_be_a_pdf(study, tmp_path):
    with pytest.raises(MineRiskError, match=r"must end in \.pdf"):
        write_report(study, tmp_path / "answers.csv")


@pytest.mark.parametrize("simulated", [True, False])
def test_the_mark_of_simulated_data_is_part_of_the_chart(study, simulated):
    add_crew(study, 5)
    with drawn(marked(partial(draw_totals, round_results(study)), simulated)) as figure:
        assert (figure.get_supxlabel() == SIMULATED) == simulated
