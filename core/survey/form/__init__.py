"""The questionnaire: its questions, its versions, and XLSForm."""
