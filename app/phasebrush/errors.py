"""The two ways in which work ends early on purpose."""


class InputError(ValueError):
    """Something the user can put right. The message is one sentence that names the cause."""


class Cancelled(Exception):
    """The work was stopped because its result is no longer wanted."""
