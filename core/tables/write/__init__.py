"""Writing CSV, xlsx, SPSS and Stata files."""
