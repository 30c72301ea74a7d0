"""Risk-tolerance models: the swarm, the forest, training, checking and scoring."""
