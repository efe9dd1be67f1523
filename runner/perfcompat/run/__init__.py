"""Running the matrix: which cells there are, and the workers that fill them in."""
