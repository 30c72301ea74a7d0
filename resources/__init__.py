"""Files that ship with the app: the questionnaire, translations, fonts and icons."""

from pathlib import Path

FOLDER = Path(__file__).parent
FONTS = FOLDER / "fonts"
PICTURES = FOLDER / "pictures"
