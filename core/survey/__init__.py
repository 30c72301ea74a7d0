"""The questionnaire, its interviews, sampling and quality flags."""
