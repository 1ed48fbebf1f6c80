"""The answer to a sentence or a passage."""

import attrs

from mt_eval_harness._log.model import Json


@attrs.frozen
class Reply:
    text: str = ""
    error: str | None = None
    metadata: Json = attrs.Factory(dict)
    notes: tuple[str, ...] = ()
    is_remembered: bool = False
    dropped: tuple[str, ...] = ()
    """What of the source, such as the tag of a style, the translation does without."""

    @classmethod
    def broken(cls, error: str) -> "Reply":
        """The method answered, and we hold the answer back, as a gate does."""
        return cls(error=error, metadata={"placeholders": {"status": "withheld"}})

    @property
    def is_broken(self) -> bool:
        return bool(self.error) and self.metadata.get("placeholders") == {"status": "withheld"}

    @property
    def is_withheld(self) -> bool:
        """By us or by a stage, so that the method itself is still working."""
        notes = [note for note in self.metadata.values() if isinstance(note, dict)]
        return bool(self.error) and any(note.get("status") == "withheld" for note in notes)
