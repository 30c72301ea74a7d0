"""The figures that the paper reports, to show beside ours."""

NARRATIVES, FIELDS = "Narratives", "Fixed fields"
HOURS = "Fields, hours into shift"
"""Its first variant, with the two times as one. It gives no figures, only that this did worse."""

ALL_OUTCOMES = {
    (NARRATIVES, "Random forest"): (0.93, 0.93),
    (NARRATIVES, "Neural network"): (0.92, 0.60),
}
"""Accuracy and F1 of its table 3, on nine outcomes."""

COMMON_OUTCOMES = {
    (FIELDS, "Logistic regression"): (0.67, 0.64),
    (FIELDS, "Decision tree"): (0.58, 0.58),
    (FIELDS, "Random forest"): (0.66, 0.66),
    (FIELDS, "Neural network"): (0.78, 0.67),
}
"""Accuracy and F1 of its table 2, on the three outcomes that it kept."""

DAYS = {
    (FIELDS, "Random forest"): (14.65, 3.82),
    (NARRATIVES, "Random forest"): (1502.61, 38.76),
    (FIELDS, "Neural network"): (0.38, 0.62),
    (NARRATIVES, "Neural network"): (5944.74, 77.10),
}
"""MSE and RMSE of its table 4."""

IMPORTANCE_RANKS = {
    "nature": 1,
    "body_part": 2,
    "occupation": 3,
    "mine_type": 4,
    "job_experience": 5,
    "accident_time": 6,
    "shift_start": 6,
    "injury_source": 7,
    "classification": 8,
    "activity": 9,
    "accident_type": 10,
    "subunit": 11,
    "mine_experience": 12,
    "total_experience": 13,
}
"""Its table 5, which ranks the two times as one, the hours between them."""
