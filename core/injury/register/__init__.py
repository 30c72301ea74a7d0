"""The mine's record of incidents."""
