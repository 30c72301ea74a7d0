"""How often each claim about a workforce is false, and how often a true one is found.

python -m benchmarks.claims [--studies N] [--models N]

Each study is simulated, so the truth is known. Release 1.0.0's rule is run on the same studies.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from core.privacy import Rounding
from core.review import effects
from core.risk.results import claims
from core.risk.results.claims import Panel, Wave

PEOPLE, FACTORS = 360, 36
STRATA = np.array([0.7, 0.2, 0.1])
HIGH_BY_STRATUM = np.array([0.4, 0.2, 0.05])

Random = np.random.Generator
Outcome = tuple[float, float]
"""Whether the claim was made: by today's rule, and by 1.0.0's (NaN if it was not run)."""


def simple_wave(count: int = PEOPLE, first: int = 0) -> Wave:
    return Wave(np.ones(count), np.zeros(count, int), first + np.arange(count))


def stratified_wave(shares: np.ndarray, first: int = 0) -> Wave:
    strata = np.repeat(np.arange(len(shares)), np.rint(PEOPLE * shares).astype(int))
    return Wave((STRATA / shares)[strata], strata, first + np.arange(len(strata)))


def random_groups(random: Random, mines: int = 3, count: int = PEOPLE) -> np.ndarray:
    """Masks for the mines, three designations, four ages and four lengths of service."""
    sizes = (mines, 3, 4, 4)
    return np.vstack([random.integers(k, size=count) == np.arange(k)[:, None] for k in sizes])


def ratings(random: Random, alike: float = 0) -> np.ndarray:
    """Answers from 1 to 5. Within each set of six factors they correlate by about `alike`."""
    shared = np.repeat(random.normal(size=(PEOPLE, FACTORS // 6)), 6, axis=1)
    leaning = alike**0.5 * shared + (1 - alike) ** 0.5 * random.normal(size=shared.shape)
    return np.clip(np.rint(3 + 1.2 * leaning), 1, 5)


def classes_from(tolerance: np.ndarray) -> np.ndarray:
    return 1 + np.digitize(tolerance, np.quantile(tolerance, [0.22, 0.48, 0.72, 0.9]))


def advice(random: Random, old: bool, *, alike: float = 0, real: bool = False) -> Outcome:
    """Two factors each explain an eighth of the tolerance. Are both named, or any other?"""
    answers, groups = ratings(random, alike), random_groups(random)
    classes = classes_from(0.35 * (answers[:, 0] + answers[:, 6]) + random.normal(size=PEOPLE))
    wave = simple_wave()
    found = claims.associations(answers, classes, wave.people, wave.strata)
    named = found.clear | claims.steeper_in_groups(answers, found, groups, wave.people).any(axis=0)

    def made(factors: np.ndarray) -> bool:
        return {0, 6} <= set(factors) if real else bool(set(factors) - {0, 6})

    return made(np.flatnonzero(named)), made(old_advice(answers, classes)) if old else np.nan


def old_advice(answers: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """The model's three weightiest factors that seemed to go with more risk taking."""
    from core.risk.learning.training import train_model

    effects = train_model(answers, classes, check=False).factors
    weights = np.array([each.importance * (each.direction > 0) for each in effects])
    first = np.argsort(-weights * (answers >= 4).mean(axis=0))[:3]
    return first[weights[first] > 0]


def group_advice(random: Random, _: bool, *, slope: float) -> Outcome:
    """Does a group get advice of its own? A third factor has this slope at one mine only."""
    answers, groups, wave = ratings(random), random_groups(random), simple_wave()
    tolerance = 0.35 * (answers[:, 0] + answers[:, 6]) + slope * groups[0] * (answers[:, 12] - 3)
    classes = classes_from(tolerance + random.normal(size=PEOPLE))
    found = claims.associations(answers, classes, wave.people, wave.strata)
    steeper = claims.steeper_in_groups(answers, found, groups, wave.people)
    stronger = claims.above_the_rest(
        answers[:, found.clear] >= 4, groups, wave, claims.GROUP_ADVICE_ALPHA
    )
    return steeper[0, 12] if slope else steeper.any() or stronger.any(), np.nan


def stands_out(random: Random, _: bool, *, mines: int, share: float, first: float = 0) -> Outcome:
    """`share` are in the two highest classes; at the first mine, `first` are, if it is given."""
    groups = random_groups(random, mines)
    high = random.random(PEOPLE) < np.where(groups[0], first or share, share)
    new = claims.above_the_rest(high[:, None], groups, simple_wave())[:, 0]
    inside = np.maximum(groups.sum(axis=1), 1)
    gaps = groups @ high.astype(float) / inside - ~groups @ high.astype(float) / (PEOPLE - inside)
    scores = gaps / (high.std() * np.sqrt(1 / inside + 1 / (PEOPLE - inside)))
    old = (scores >= 2.6) & (scores == scores.max())
    return (new[0], old[0]) if first else (new.any(), old.any())


def kinds(random: Random, _: bool, *, first: float = 0) -> Outcome:
    """Five kinds of risk are equally common, but at the first mine one has the share `first`."""
    groups, kind = random_groups(random), random.integers(5, size=PEOPLE)
    kind[groups[0] & (random.random(PEOPLE) < (first - 0.2) / 0.8)] = 0
    found = claims.above_the_rest(kind[:, None] == np.arange(5), groups, simple_wave())
    return found[0, 0] if first else found.any(), np.nan


def old_change(before: np.ndarray, after: np.ndarray) -> bool:
    """Two unweighted proportions, as if from separate samples."""
    share = np.append(before, after).mean()
    error = np.sqrt(share * (1 - share) * (1 / len(before) + 1 / len(after)))
    return bool(abs(after.mean() - before.mean()) > 1.96 * error)


def new_allocation(random: Random, _: bool) -> Outcome:
    """Nobody changes. The sample is proportional, then equal in each stratum."""
    waves = stratified_wave(STRATA), stratified_wave(np.full(3, 1 / 3), PEOPLE)
    before, after = (1.0 * (random.random(PEOPLE) < HIGH_BY_STRATUM[w.strata]) for w in waves)
    return Panel(*waves).change(before, after).p_value < 0.05, old_change(before, after)


def paired_change(random: Random, _: bool, *, down: float, up: float) -> Outcome:
    """The same people twice: 30% are high, and these shares of all move down and up."""
    before, moves = random.random(PEOPLE) < 0.3, random.random(PEOPLE)
    after = 1.0 * (before ^ (moves < np.where(before, down / 0.3, up / 0.7)))
    found = Panel(simple_wave(), simple_wave()).change(1.0 * before, after)
    return found.p_value < 0.05, old_change(before, after)


def group_change(random: Random, _: bool, *, mines: int, first: float = 0) -> Outcome:
    """Fresh samples with 30% high; later, `first` are at the first mine, if it is given."""
    then, now = (np.vstack([np.ones(PEOPLE, bool), random_groups(random, mines)]) for _ in "ab")
    before = 1.0 * (random.random(PEOPLE) < 0.3)
    after = 1.0 * (random.random(PEOPLE) < np.where(now[1], first or 0.3, 0.3))
    groups = list(zip(then, now, strict=True))
    new = Panel(simple_wave(), simple_wave(first=PEOPLE)).changes(before, after, groups)[1]
    old = [old_change(before[one], after[other]) for one, other in groups]
    return (new[1], old[1]) if first else (new[1:].any(), any(old[1:]))


def action_worked(random: Random, _: bool, *, mines: int, fall: float = 0) -> Outcome:
    """Is an action at the worst mine said to have worked, or harmed? Everyone improves alike.

    With a `fall`, one mine truly is the worst, and that share of its high come down as well.
    """
    groups = random_groups(random, mines)[:mines]
    chance = np.where(groups[0] & bool(fall), 0.5, 0.3)
    before = random.random(PEOPLE) < chance
    after = np.where(random.random(PEOPLE) < 0.6, random.random(PEOPLE) < chance - 0.05, before)
    mine = groups[0] if fall else max(groups, key=lambda members: before[members].mean())
    after &= ~mine | (random.random(PEOPLE) >= fall)
    panel = Panel(simple_wave(), simple_wave())
    exact = panel.change_against_rest(1.0 * before, 1.0 * after, (mine, mine))
    found = effects.difference_in_differences(
        exact, Rounding(str(random.random())), mine.sum(), mines + 3
    )
    return found[0] != effects.UNCLEAR, np.nan


def fewer_injuries(
    random: Random, _: bool, *, mines: int, yearly: float, factor: float = 1
) -> Outcome:
    """The same for lost-time accidents, `yearly` a mine. Each mine's years differ by a tenth."""
    rates = yearly * random.lognormal(0, 0.1, (2, mines)) * [[1], [0.9]]
    before = random.poisson(rates[0])
    mine = np.arange(mines) == (before.argmax() if factor == 1 else 0)
    after = random.poisson(rates[1] * np.where(mine, factor, 1))
    events = [counts[members].sum() for members in (mine, ~mine) for counts in (before, after)]
    return effects.ratio_of_rate_ratios(events, [1] * 4, mines)[0] != effects.UNCLEAR, np.nan


def leading_kind(random: Random, _: bool, *, first: float) -> Outcome:
    """Is a kind of risk said to lead? One has the share `first`, and four share the rest."""
    kind = random.choice(5, PEOPLE, p=[first, *[(1 - first) / 4] * 4])
    runner_up, top = np.argsort(np.bincount(kind))[-2:]
    flags = 1.0 * (kind == top), 1.0 * (kind == runner_up)
    return claims.leads(*flags, np.ones(PEOPLE, bool), simple_wave()), np.nan


def factor_change(random: Random, _: bool, *, fall: float) -> Outcome:
    """The same people answer half of the factors afresh, and the first falls by `fall`."""
    before = ratings(random)
    after = np.where(random.random(before.shape) < 0.5, ratings(random), before)
    after[:, 0] -= random.random(PEOPLE) < fall
    panel = Panel(simple_wave(), simple_wave())
    pairs = zip(1.0 * (before.T >= 4), 1.0 * (after.T >= 4), strict=True)
    found = claims.holm([panel.change(*pair).p_value for pair in pairs])
    return found[0] if fall else found.any(), np.nan


Trial = Callable[[Random, bool], Outcome]

FALSE_ALARMS: dict[str, Trial] = {
    "A noise factor is in the advice (2 real, 34 of noise)": advice,
    "The same, with noise that resembles the real factors": partial(advice, alike=0.4),
    "A group gets advice of its own": partial(group_advice, slope=0),
    "A group stands out: 3 mines, 25% high": partial(stands_out, mines=3, share=0.25),
    "A group stands out: 12 mines, 25% high": partial(stands_out, mines=12, share=0.25),
    "A group stands out: 24 mines, 10% high": partial(stands_out, mines=24, share=0.1),
    "One kind of risk leads": partial(leading_kind, first=0.2),
    "A group takes one kind of risk more": kinds,
    "Everyone changed: proportional, then equal allocation": new_allocation,
    "Everyone changed: the same people": partial(paired_change, down=0.06, up=0.06),
    "Some group changed: 3 mines": partial(group_change, mines=3),
    "Some group changed: 24 mines": partial(group_change, mines=24),
    "An action changed risk taking: at the worst of 3 mines": partial(action_worked, mines=3),
    "The same, at the worst of 12": partial(action_worked, mines=12),
    "An action changed injuries: at the worst of 3 mines, 20 a year each": partial(
        fewer_injuries, mines=3, yearly=20
    ),
    "The same, at the worst of 12, 5 a year each": partial(fewer_injuries, mines=12, yearly=5),
    "Some factor changed": partial(factor_change, fall=0),
}
POWER: dict[str, Trial] = {
    "Both real factors are in the advice": partial(advice, real=True),
    "A factor matters at one mine of 3": partial(group_advice, slope=0.8),
    "One mine of 3 has 45% high, the rest 25%": partial(
        stands_out, mines=3, share=0.25, first=0.45
    ),
    "One kind of risk has 32%, four others 17%": partial(leading_kind, first=0.32),
    "One mine of 3 has 45% of one kind of risk, the rest 20%": partial(kinds, first=0.45),
    "30% fell to 24% among the same people": partial(paired_change, down=0.07, up=0.01),
    "One mine of 3 fell from 30% to 10%": partial(group_change, mines=3, first=0.1),
    "An action brought half of the high down, at one mine of 3": partial(
        action_worked, mines=3, fall=0.5
    ),
    "An action halved 60 accidents a year, at one mine of 3": partial(
        fewer_injuries, mines=3, yearly=60, factor=0.5
    ),
    "A factor's rating fell by half a point": partial(factor_change, fall=0.5),
}


def rates(trial: Trial, studies: int, models: int = 0) -> Iterator[float]:
    """How often the new rule and the old made the claim. The old advice is tried `models` times."""
    outcomes = [trial(np.random.default_rng(seed), seed < models) for seed in range(studies)]
    for made in np.array(outcomes, float).T:
        yield float(np.nanmean(made)) if np.isfinite(made).any() else np.nan


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000)
    parser.add_argument("--models", type=int, default=100, help="trained for 1.0.0's advice")
    options = parser.parse_args()
    for title, trials in (("False claim", FALSE_ALARMS), ("True claim", POWER)):
        print(f"\n| {title} | Made | By 1.0.0's rule |\n|---|---:|---:|")
        for name, trial in trials.items():
            found = rates(trial, options.studies, options.models)
            cells = ["" if np.isnan(rate) else f"{rate:.1%}" for rate in found]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
