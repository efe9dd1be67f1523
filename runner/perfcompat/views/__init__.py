"""Views of a results file. Each says which columns are runs and which are predictions."""
