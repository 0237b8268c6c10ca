"""The one error that Burstline raises on purpose."""


class BurstlineError(Exception):
    """Something that the user can put right. The message is one line: the cause, then the cure."""
