"""The exit statuses that all three programs share, and the error that is meant for the user."""

# There is nothing to report.
EXIT_OK = 0
# The work was done, and found something: a damaged file, a broken rule, a regression.
EXIT_FINDINGS = 1
# The work could not be done.
EXIT_ERROR = 2


class PerfcompatError(Exception):
    """Ends the command with EXIT_ERROR. The message is shown as it is, without a traceback."""
