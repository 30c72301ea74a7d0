"""The study's lists, of mines and of workers: picking from them and correcting them."""
