"""Builds the default bundle: `make model`."""
