"""The exit statuses, and the error that a user is meant to see."""

EXIT_OK, EXIT_FINDINGS, EXIT_ERROR = 0, 1, 2


class PerfcompatError(Exception):
    """The job could not be done. The message names the cause and the place."""
