"""The exceptions, whose messages are those of the command."""


class InputError(ValueError):
    """A `ValueError` for an invalid file, setting or argument; exit status 2 of the command."""


class RunError(RuntimeError):
    """A `RuntimeError` for a failure during a run, such as an instability or a full disk.

    It ends the run, but the fields can still be read. The command's exit status would be 1.
    """
