"""From a narrative to the words and features that a model reads."""
