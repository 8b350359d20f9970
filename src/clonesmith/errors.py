"""Failures that the user can mend. The command line turns each into one message and an exit status."""


class ClonesmithError(Exception):
    """A run could not finish. The message names the file, the cause and the fix."""

    exit_status = 1


class InputError(ClonesmithError):
    """A file's content is wrong."""


class WorkerDiedError(ClonesmithError):
    """A worker process was killed, most often for its memory."""


class UsageError(ClonesmithError):
    """The options do not make sense together."""

    exit_status = 2
