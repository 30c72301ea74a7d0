"""The guides, read offline in a window of their own."""

import re
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QImage,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextTable,
    QTextTableFormat,
)
from PySide6.QtWidgets import QMenu, QTextBrowser, QWidget

import resources
from core import __version__
from core.errors import MineRiskError
from gui.kit import theme
from gui.kit.dialogs import Dialog, inform
from gui.kit.language import language, tr
from gui.kit.widgets import Button, MenuEntry, fill_menu

_PICTURE_WIDTH = 690


def guide_path(name: str) -> Path:
    """An installed app has the docs among its resources; a checkout has them at its top."""
    installed = resources.FOLDER / "docs"
    folder = installed if installed.is_dir() else resources.FOLDER.parent / "docs"
    translated = folder / f"{name}.{language().code}.md"
    return translated if translated.exists() else folder / f"{name}.md"


def help_menu(parent: QWidget, on_laptop: bool = False) -> QMenu:
    entries: list[MenuEntry] = [
        (tr("Guide for interviewers"), lambda: show_guide(parent, "interviewers"))
    ]
    if not on_laptop:
        entries.append((tr("Guide for safety officers"), lambda: show_guide(parent, "officers")))
    return fill_menu(
        QMenu(parent), [*entries, None, (tr("About MineRisk"), lambda: _about(parent))]
    )


def show_guide(parent: QWidget, name: str) -> Dialog:
    """Beside the window, so that its steps can be followed while it is read."""
    path = guide_path(name)
    if not path.exists():
        raise MineRiskError(tr("The guide is missing. Install MineRisk again."))
    dialog = Dialog(parent.window(), tr("Help"))
    reader = _Reader()
    reader.setAccessibleName(tr("Help"))
    reader.setSource(QUrl.fromLocalFile(path))
    back = Button(tr("Previous page"), reader.backward, icon="back")
    back.setEnabled(False)
    reader.backwardAvailable.connect(back.setEnabled)
    dialog.body.addWidget(reader)
    dialog.add_extra(back)
    dialog.add_buttons(tr("Close"), cancel=False)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.resize(820, 680)
    dialog.show()
    return dialog


class _Reader(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openExternalLinks=True)
        self.document().setDocumentMargin(16)
        self.sourceChanged.connect(self._typeset)

    def doSetSource(
        self,
        name: QUrl | str,
        kind: QTextDocument.ResourceType = QTextDocument.ResourceType.UnknownResource,
    ) -> None:
        """A link to the source code, which is not installed, must not blank the page."""
        page = self.source().resolved(QUrl(name))
        if Path(page.toLocalFile()).is_file():
            super().doSetSource(page, kind)

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """Qt would show a picture at its full size, or shrink it too coarsely to read."""
        content = super().loadResource(kind, name)
        if kind != QTextDocument.ResourceType.ImageResource.value or not content:
            return content
        scale, smoothly = self.devicePixelRatioF(), Qt.TransformationMode.SmoothTransformation
        picture = QImage.fromData(content).scaledToWidth(round(_PICTURE_WIDTH * scale), smoothly)
        picture.setDevicePixelRatio(scale)
        return picture

    def _typeset(self, source: QUrl) -> None:
        """Qt sets Markdown with no air, heavy rules, and headings that no link can reach."""
        document = self.document()
        block = document.begin()
        while block.isValid():
            cursor, spacing = QTextCursor(block), block.blockFormat()
            if spacing.headingLevel() > 1:
                spacing.setTopMargin(20)
            if not cursor.currentTable():
                spacing.setBottomMargin(4 if block.textList() else 8)
            cursor.setBlockFormat(spacing)
            if spacing.headingLevel():
                _name_anchor(cursor)
            block = block.next()
        for table in document.rootFrame().childFrames():
            if isinstance(table, QTextTable):
                rules = table.format()
                rules.setBorderStyle(QTextTableFormat.BorderStyle.BorderStyle_Solid)
                rules.setBorderBrush(QColor(theme.current().line))
                rules.setCellPadding(5)
                rules.setTopMargin(8)
                rules.setBottomMargin(8)
                table.setFormat(rules)
        self.scrollToAnchor(source.fragment())


def _name_anchor(heading: QTextCursor) -> None:
    """Give a heading the name that links to it use, as GitHub does."""
    name = re.sub(r"[^\w -]", "", heading.block().text().lower()).replace(" ", "-")
    anchor = QTextCharFormat()
    anchor.setAnchor(True)
    anchor.setAnchorNames([name])
    heading.movePosition(QTextCursor.MoveOperation.Right, QTextCursor.MoveMode.KeepAnchor)
    heading.mergeCharFormat(anchor)


def _about(parent: QWidget) -> None:
    text = tr(
        "Risk-tolerance surveys and injury prediction for mines. It works offline and sends "
        "nothing anywhere.\n\nThe Hindi is model-translated: have a native speaker check it."
    )
    inform(parent, f"MineRisk {__version__}", text)
