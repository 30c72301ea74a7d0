"""The encrypted study file: opening, schema, migrations and backups."""
