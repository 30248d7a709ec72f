"""The stages of `heroframe.pipeline`: plain functions from message to message, the same in every setting."""
