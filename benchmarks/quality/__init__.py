"""`make quality`: how good the picks are, on films that the model has not seen."""
