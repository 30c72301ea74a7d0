"""A study's own injury models. With none in use, it predicts with the starter."""

from core.study.connection import Row
from core.study.study import Study, Topic, now

_SPARE_MODELS = 3
"""Kept beside the one in use. Each adds megabytes to the study and to every backup."""


def read_models(study: Study) -> list[Row]:
    return study.rows("SELECT * FROM injury_models ORDER BY number DESC")


def content_in_use(study: Study) -> bytes | None:
    return study.value(
        "SELECT content FROM injury_model_files JOIN injury_models USING (number) WHERE in_use"
    )


def add_model(study: Study, content: bytes, incidents: int, verdict: str) -> int:
    """Store a model, not in use, drop the oldest spare ones, and return its number."""
    with study.transaction(Topic.INJURY_MODEL) as connection:
        number: int = connection.execute(
            "INSERT INTO injury_models (trained_at, incidents, verdict) VALUES (?, ?, ?)",
            (now(), incidents, verdict),
        ).lastrowid
        connection.execute("INSERT INTO injury_model_files VALUES (?, ?)", (number, content))
        connection.execute(
            "DELETE FROM injury_models WHERE number IN (SELECT number FROM injury_models "
            "WHERE NOT in_use ORDER BY number DESC LIMIT -1 OFFSET ?)",
            (_SPARE_MODELS,),
        )
    return number


def choose_model(study: Study, number: int) -> None:
    with study.transaction(Topic.INJURY_MODEL) as connection:
        connection.execute("UPDATE injury_models SET in_use = (number = ?)", (number,))
