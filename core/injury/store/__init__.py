"""All SQL of the injury domain."""
