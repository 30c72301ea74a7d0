"""What a study holds, in a few counts."""

from core.fieldwork import store
from core.injury.store.incident_rows import count_incidents
from core.study.erasure import doubtful_interviews
from core.study.study import Study
from core.survey.form.versions import current_round
from core.survey.records.cases import all_cases
from core.survey.store import revisions


def study_status(study: Study) -> dict[str, int | str]:
    """`interviews` counts each worker once a round, with the excluded but without practice."""
    cases = [case for case in all_cases(study) if not case.interview.practice]
    interviews = [case.interview for case in cases]
    return {
        "name": study.name,
        "role": str(study.role),
        "simulated": study.simulated,
        "round": current_round(study),
        "interviews": len({(i.person or i.id, i.round.casefold()) for i in interviews}),
        "conflicts": sum(case.conflict for case in cases),
        "excluded": len(revisions.excluded(study)),
        "set_aside": len(doubtful_interviews(study)),
        "drafts": store.count(study, "drafts"),
        "incidents": count_incidents(study),
    }
