"""The recipe for a new language in docs/architecture.md, followed on a copy of the resources."""

import json
import os
import shutil
import subprocess
import sys

from pypdf import PdfReader

import resources

CATALOGUE = r"""
msgid ""
msgstr ""
"Language: pl\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=3; plural=(n==1 ? 0 : n%10>=2 && n%10<=4 && n/10!=1 ? 1 : 2);\n"

msgid "Read this aloud"
msgstr "Przeczytaj na głos"

msgid "There is no file at {path}."
msgstr "Nie ma pliku {path}."

msgid "{count} file"
msgid_plural "{count} files"
msgstr[0] "{count} plik"
msgstr[1] "{count} pliki"
msgstr[2] "{count} plików"
"""
USE_IT = """
import json
from pathlib import Path
from PySide6.QtWidgets import QApplication
from core.cli.main import cli
from core.study import open_study
from gui.frame import sidebar
from gui.kit.language import tr
from gui.kit.dialogs import message_of
from gui.kit.widgets import Label

sidebar.set_preference = lambda *_: None
app = QApplication([])
text, switch = Label(tr("Read this aloud")), Label(sidebar.other_language())
offered = []
while not offered or offered[-1] != "Polski":
    offered.append(switch.text())
    sidebar.switch_language()
try:
    open_study(Path("gone.minerisk"), "a long passphrase")
except Exception as error:
    refusal = message_of(error)
files = [tr("{count} file", "{count} files", count=n) for n in (1, 3, 5)]
Path("seen.json").write_text(json.dumps([offered, text.text(), switch.text(), refusal, files]))
for words in ("new a.minerisk", "survey form a.minerisk form.pdf --language pl"):
    cli(words.split(), standalone_mode=False)
"""


def test_a_new_language_takes_no_python(tmp_path):
    copy = shutil.copytree(resources.FOLDER, tmp_path / "resources")
    with (copy / "languages.toml").open("a", encoding="utf-8") as listed:
        listed.write('\n[pl]\nname = "Polski"\nfont = "Noto Sans"\n')
    (copy / "translations/pl").mkdir()
    (copy / "translations/pl/all.po").write_text(CATALOGUE, "utf-8")
    form = copy / "questionnaire.toml"
    wording = form.read_text("utf-8").replace("languages = { ", 'languages = { pl = "Polski", ')
    form.write_text(
        wording.replace("\nprompt.en", '\nprompt.pl = "Jak bardzo?"\nprompt.en'), "utf-8"
    )

    environment = os.environ | {"MINERISK_PASSPHRASE": "a long passphrase"}
    subprocess.run([sys.executable, "-c", USE_IT], cwd=tmp_path, env=environment, check=True)

    offered, text, switch, refusal, files = json.loads((tmp_path / "seen.json").read_text())
    assert (offered[0], offered[-1], switch) == ("हिन्दी", "Polski", "English")
    assert text == "Przeczytaj na głos"
    assert refusal.startswith("Nie ma pliku")
    assert files == ["1 plik", "3 pliki", "5 plików"]
    printed = " ".join(page.extract_text() for page in PdfReader(tmp_path / "form.pdf").pages)
    assert "Przeczytaj na głos" in printed
    assert "Jak bardzo?" in printed
