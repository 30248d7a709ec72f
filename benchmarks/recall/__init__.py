"""Whether the default finds the shots that a run with no budget would."""
