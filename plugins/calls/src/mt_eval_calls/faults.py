"""Why a request failed, and what to do about it."""

import enum

__all__ = ["Fault", "Remedy"]


class Remedy(enum.Enum):
    RETRY = enum.auto()
    SLOW_DOWN = enum.auto()
    """Retry, with fewer requests at once."""
    RECONNECT = enum.auto()
    """Nothing answered. Retry, and then stop the run."""
    SPLIT = enum.auto()
    """The request is too large, or one of its texts is refused."""
    FAIL = enum.auto()
    """Its entries become errors."""
    STOP = enum.auto()
    """The run ends with a partial log."""


class Fault(Exception):
    """`wait` is the seconds that the server asks for. A lost request may have been billed."""

    def __init__(
        self, message: str, remedy: Remedy, *, wait: float | None = None, is_lost: bool = False
    ) -> None:
        super().__init__(message)
        self.remedy, self.wait, self.is_lost = remedy, wait, is_lost
