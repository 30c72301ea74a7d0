"""The window."""

import builtins

import PySide6.QtCore  # noqa: F401

# PySide hooks every import, and reads and keeps the module's source to see whether it asks for
# `__feature__`. None here does, and the libraries' sources come to 55 MB.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
