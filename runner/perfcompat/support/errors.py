"""The exit statuses, and the error that a user is meant to see."""

NOTHING_TO_REPORT, FINDINGS, TROUBLE = 0, 1, 2


class Trouble(Exception):
    """The job could not be done. The message names the cause and the place."""
