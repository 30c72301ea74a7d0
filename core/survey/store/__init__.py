"""The survey's SQL, a module for each group of tables. It deals in rows, read by column name."""
