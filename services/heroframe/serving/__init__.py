"""The platform's processes: each role, and all of them on one machine."""
