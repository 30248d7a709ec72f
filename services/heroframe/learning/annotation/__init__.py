"""`heroframe annotate`: people compare pairs, and their votes become labels."""
