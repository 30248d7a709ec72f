"""From scores to picks: faults that rule a frame out, and a choice that keeps the list varied."""
