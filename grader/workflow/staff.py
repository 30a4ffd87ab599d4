"""The person who runs a command."""

import getpass


class ProgressListener:
    """Hears how a job is going. This one shows nothing."""

    def waiting(self) -> None:
        """Another command is working on the assignment."""

    def notice(self, text: str) -> None:
        """Something that staff should hear at once, such as that a worker was refused."""

    def start(self, total: int) -> None:
        """This many attempts are to be graded."""

    def advance(self) -> None:
        """One more has been graded and stored."""


def current_user() -> str:
    """For the log."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "unknown"
