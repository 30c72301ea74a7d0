"""The injury model that users get: narrative and any known fields in, outcome and days out."""
