"""Bibles with one verse a line, as in the eBible corpus."""

import attrs

from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.tables import Row, Table
from mt_eval_harness.text import counted, short_list

_RANGE = "<range>"


class Bible:
    """Verse-per-line Bibles, in which <range> says that a verse is joined to the one before."""

    suffixes = ()

    def recognise(self, table: Table, config: RunConfig) -> Table:
        """No such verse lines up with another translation's, so each is read as empty."""
        if config.hypotheses:  # its lines are scored where the corpus has a verse
            return table
        joined: dict[int, set[str]] = {}
        for position, row in enumerate(table.rows):
            for name, value in row.cells.items():
                if isinstance(value, str) and _RANGE in value and value.strip() == _RANGE:
                    for holder in (max(0, position - 1), position):
                        joined.setdefault(holder, set()).add(name)
        if not joined:
            return table
        if config.keep_empty:
            raise InputError(
                f"{table.path} has verses that {_RANGE} joins to others, and these cannot be "
                "scored. Leave out --keep-empty."
            )
        rows = [
            Row(place, {**cells, **dict.fromkeys(joined.get(position, ()))})
            for position, (place, cells) in enumerate(table.rows)
        ]
        note = (
            f"{table.path.name}: left out {counted(len(joined), 'verse')} that {_RANGE} joins to "
            f"others: {short_list([table.rows[position].place for position in sorted(joined)])}."
        )
        return attrs.evolve(table, rows=rows, notes=[*table.notes, note])
