"""Views of a results file. Each says which results were observed and which are predicted."""
