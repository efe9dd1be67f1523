"""The parts of `perfcompat explain`: what a file is, who reads it, and what would help."""
