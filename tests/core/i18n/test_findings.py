"""A finding is built of many parts, and one that is a plain string leaves English in the Hindi."""

import re

from pypdf import PdfReader

from core.demo import create_demo
from core.i18n import translate
from core.injury.figures.summary import summarise
from core.reporting import write_report
from core.risk import KindsOfRisk, advice_for, movement_since, round_results


def test_the_surveys_findings_are_wholly_hindi(tmp_path):
    with create_demo(tmp_path / "Demo.minerisk", "a long passphrase") as study:
        results, advice = round_results(study), advice_for(study)
        change = movement_since(study, results.round)
        findings = [
            *(results.headline, results.margin, results.standing_out),
            *(change.headline, change.brief, change.detail),
            *(advice.headline, advice.elsewhere, KindsOfRisk(results).headline),
            *advice.steps[["Label", "Address", "Why"]].to_numpy().ravel(),
            *results.table["Group"],
            summarise(study).headline,
        ]
        write_report(study, tmp_path / "report.pdf", language="hi")
    pages = "".join(page.extract_text() for page in PdfReader(tmp_path / "report.pdf").pages)
    words = set(re.findall("[A-Za-z]{4,}", pages.partition("SIMULATED DATA")[0]))
    assert words == {"MineRisk", "Demo", "Simulated", "East", "North", "South"}
    assert all(findings)
    hindi = [re.sub(r"Simulated \w+", "", translate(each, "hi")) for each in findings]
    assert [each for each in hindi if re.search("[A-Za-z]", each)] == []
