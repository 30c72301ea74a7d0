"""The Fieldwork screen: planning, packs and merging at the office; the list on a laptop."""
