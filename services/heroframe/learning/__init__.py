"""Data sets, training, export and evaluation. Nothing that serves imports it."""
