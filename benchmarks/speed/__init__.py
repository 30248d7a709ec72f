"""`make bench`: whole-process times, each as a ratio within one run."""
