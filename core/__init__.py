"""Everything MineRisk does, free of Qt."""

__version__ = "2.0.0"
