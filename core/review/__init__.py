"""Actions, whether they worked, and the views that set risk taking beside injuries."""

from lazy_loader import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
