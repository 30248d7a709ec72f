"""Benchmarks, and the movies that they, the tests and the demo generate."""
