"""An error in the user's words and language."""

from core import crashlog
from core.errors import MineRiskError
from core.i18n import translate
from gui.kit.language import language, tr


def message_of(error: BaseException) -> str:
    """What to tell the user. An unexpected error is logged, and its own text is never shown."""
    if isinstance(error, MineRiskError):
        return translate(error.message, language().code)
    if isinstance(error, MemoryError):
        return tr("This computer ran out of memory. Close other programs and try again.")
    return tr(
        "Something went wrong that MineRisk did not expect. What you had saved is safe. "
        "If it happens again, send this file to whoever supports you. It holds no answers.\n\n"
        "{path}",
        path=crashlog.record(error),
    )
