"""A new round with the same people again, topped up for those who have left."""

from collections import Counter

from core.errors import MineRiskError
from core.study.study import Study
from core.survey.form.versions import current_round, start_round
from core.survey.sampling.allocation import Allocation
from core.survey.sampling.draw import Design, draw_sample, eligible_workers, panel_ranks
from core.survey.sampling.plan import Plan, load_plan, store_plan


def start_panel_round(study: Study, name: str) -> Plan:
    """Start a round that repeats the current one's respondents, design and laptops.

    Quotas name nobody, so they are simply set again.
    """
    study.require_office()
    with study.transaction():
        earlier, plan = current_round(study), load_plan(study)
        if start_round(study, name) == earlier or load_plan(study):
            raise MineRiskError(f"Round {current_round(study)} has begun already. Name a new one.")
        if plan and not plan.drawn:
            store_plan(study, plan)
            return plan
        return draw_sample(study, panel_design(study, earlier))


def panel_design(study: Study, earlier: str) -> Design:
    """Each stratum keeps its target, or grows to hold all its respondents of round `earlier`."""
    plan, ranks = load_plan(study, earlier) or Plan([]), panel_ranks(study, earlier)
    workers = eligible_workers(study, earlier)
    available = Counter(map(plan.cell, workers))
    sizes = Counter(plan.cell(each) for each in workers if ranks.get(each.person, 0) < 0)
    sizes |= Counter({stratum.cell: stratum.target for stratum in plan.strata}) & available
    if not sizes:
        raise MineRiskError(
            f"Round {earlier} has no sample, and none of its respondents is on the roster. "
            "Import the roster first."
        )
    reserves = plan.reserves if plan.drawn else Design.reserves
    return Design(
        allocation=Allocation.MANUAL,
        by=plan.by,
        seed=plan.seed or 0,
        reserves=reserves,
        sizes=sizes,
        panel=earlier,
    )
