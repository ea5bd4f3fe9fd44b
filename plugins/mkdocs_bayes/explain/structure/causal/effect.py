"""The answer of an intervention, with seeing set beside doing."""
