"""A mine's own figures: counts of incidents, hours worked, and rates."""
