"""Makes of a failing recording a small one that holds nothing private, and fails alike."""
