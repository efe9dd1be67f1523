"""The way to perfcompat-gen and perfcompat-check, which hold all knowledge of the format."""
