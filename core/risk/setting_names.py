"""How the window and the command line name and explain the search's settings."""

SETTING_NAMES = {
    "swarms": ("Swarms", "How many searches are averaged. The paper's method runs one."),
    "particles": ("Particles", "How many sets of factors a swarm tries at a time."),
    "iterations": ("Iterations", "How many times the particles move."),
    "trees": ("Trees", "The size of the forest that judges a set of factors."),
    "folds": ("Folds", "The folds of the cross-validation inside the search."),
    "inertia": ("Inertia", "How much of its velocity a particle keeps."),
    "cognitive": ("Own pull (c1)", "The pull towards a particle's own best position."),
    "social": ("Swarm's pull (c2)", "The pull towards the swarm's best position."),
    "limit": ("Limit", "Positions and velocities stay within plus or minus this."),
}
