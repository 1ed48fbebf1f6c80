"""What people sent back, in the one form that the memory takes."""

from collections.abc import Sequence

import attrs

from mt_eval_harness._translate.strings.styling import Styled
from mt_eval_harness.config import Sharing


@attrs.frozen(kw_only=True)
class Approval:
    place: str
    source: str
    text: str
    draft: str = ""
    """What she was shown."""
    styled: Styled = ()
    """As in that draft."""
    at: int = 0
    """In milliseconds since 1970; 0 if it is not known."""


@attrs.frozen(kw_only=True)
class Contribution:
    """One person's work in one file."""

    file: str
    origin: str
    """The same for every copy of one sheet, one review or one table."""
    by: str | None
    may_train: bool | None
    """None if she was asked, and did not say."""
    may_credit: bool | None = None
    consent_place: str = ""
    """Where she was asked, if that was once for all of it."""
    approvals: Sequence[Approval] = ()
    left: Sequence[tuple[str, str]] = ()
    """The reason and the place of each thing that is not to be learnt."""
    begun: int = 0
    """When she was given it, or last took part again. A withdrawal after that voids it."""
    withdrawn: int = 0
    """When she last withdrew."""
    withdraws_all: bool = True
    """Whether that is from the whole memory, and not from this origin alone."""
    languages: tuple[str | None, str | None] = (None, None)
    sharing: Sharing | None = None
