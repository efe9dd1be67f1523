"""The results file, and the terms and rules that it uses."""
