"""The one comparer, and the two forms in which lines reach it: a table of samples, and a dump."""
