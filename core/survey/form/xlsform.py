"""What the XLSForm that we write and the one that we read have in common."""

from core.survey.exchange.headers import REFUSED
from core.survey.form.answers import YOUNGEST_START

NOTICE = "consent_notice"
"""The note that holds the consent notice."""
TOOK_PART = f"${{consent}} != '{REFUSED}'"
"""The one condition in the form: after a refusal, nothing else is asked."""
FITS_AGE = f" and (${{age}} = '' or . <= ${{age}} - {YOUNGEST_START})"
"""What the constraint on experience adds to its range."""

TITLE, ALIASES = "short_name", "aliases"
"""Columns of our own, which Kobo and ODK ignore."""
ALIAS_SEPARATOR = "; "
