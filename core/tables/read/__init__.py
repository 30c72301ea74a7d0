"""From a user's file to rows of parsed cells."""
