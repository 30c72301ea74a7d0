"""Reading Hindi, Hindi in Latin letters and shorthand as English, through a glossary."""
