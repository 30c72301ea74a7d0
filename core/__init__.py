"""Everything MineRisk does, free of Qt."""

__version__ = "1.0.0"
