"""Which token of an output stands for which token of its reference."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

import attrs

from mt_eval_diagnose.tokens import Token

_MOST_PAIRS = 250_000  # an entry of more is a whole document, and gets only the exact matches


@attrs.define
class Link:
    """A token of the output, one of the reference, or both; and the fault, if they differ."""

    given: int | None
    wanted: int | None
    code: str | None


class Alignment:
    """Every token starts free, and ends in one link."""

    def __init__(
        self, source: Sequence[Token], given: Sequence[Token], wanted: Sequence[Token]
    ) -> None:
        self.source, self.given, self.wanted = source, given, wanted
        self.free_given = dict(enumerate(given))
        self.free_wanted = dict(enumerate(wanted))
        self.links: list[Link] = []

    def link(self, given: int | None, wanted: int | None, code: str | None) -> None:
        self.links.append(Link(given, wanted, code))
        if given is not None:
            del self.free_given[given]
        if wanted is not None:
            del self.free_wanted[wanted]

    def unlink(self, link: Link) -> None:
        self.links.remove(link)
        if link.given is not None and link.wanted is not None:
            self.free_given[link.given] = self.given[link.given]
            self.free_wanted[link.wanted] = self.wanted[link.wanted]

    def link_alone(self, given: Iterable[int], wanted: Iterable[int], code: str) -> None:
        for place in list(given):
            self.link(place, None, code)
        for place in list(wanted):
            self.link(None, place, code)

    def link_equal(self, form: str, code: str | None) -> None:
        """The free tokens that have that form in common."""
        places = defaultdict(list)
        for place, token in self.free_wanted.items():
            places[getattr(token, form)].append(place)
        places.pop("", None)
        pairs = [
            (0.0, given, wanted)
            for given, token in self.free_given.items()
            for wanted in places.get(getattr(token, form), ())[: _MOST_PAIRS // len(self.given)]
        ]
        self._link_best(pairs, code)

    def link_alike(self, likeness: Callable[[Token, Token], float], code: str | None) -> None:
        """The free tokens whose likeness is above 0, the most alike first."""
        if len(self.free_given) * len(self.free_wanted) <= _MOST_PAIRS:
            pairs = [
                (-alike, given, wanted)
                for given, ours in self.free_given.items()
                for wanted, theirs in self.free_wanted.items()
                if (alike := likeness(ours, theirs))
            ]
            self._link_best(pairs, code)

    def _link_best(self, pairs: Sequence[tuple[float, int, int]], code: str | None) -> None:
        """Among equals, those that stand at about the same place. A text's start weighs more."""

        def cost(pair: tuple[float, int, int]) -> tuple[float, int, int]:
            rank, given, wanted = pair
            from_the_end = len(self.given) - given - (len(self.wanted) - wanted)
            return (
                rank,
                -self._shared_neighbours(given, wanted),
                min(abs(given - wanted), abs(from_the_end) + 1),
            )

        for _, given, wanted in sorted(pairs, key=cost):
            if given in self.free_given and wanted in self.free_wanted:
                self.link(given, wanted, code)

    def _shared_neighbours(self, given: int, wanted: int) -> int:
        return sum(
            self.given[given + step].word == self.wanted[wanted + step].word
            for step in (-1, 1)
            if 0 <= given + step < len(self.given) and 0 <= wanted + step < len(self.wanted)
        )

    def mended(self, code: str) -> str:
        """The output as it would be without the faults of that one kind."""
        slots: list[list[Token]] = [[token] for token in self.given]
        before: list[Token] = []
        last = before
        for link in sorted(self.links, key=lambda link: -1 if link.wanted is None else link.wanted):
            right = [] if link.wanted is None else [self.wanted[link.wanted]]
            if link.given is not None:
                slots[link.given] = right if link.code == code else slots[link.given]
                last = slots[link.given] if right else last
            elif link.code == code:
                last += right
        return _joined(token for slot in (before, *slots) for token in slot)

    def in_both_orders(self, codes: Collection[str | None]) -> tuple[str, str]:
        """Only the tokens of such links: as the output has them, and in the reference's order."""
        pairs = [
            (link.given, link.wanted)
            for link in self.links
            if link.code in codes and link.given is not None and link.wanted is not None
        ]
        orders = sorted(pairs), sorted(pairs, key=lambda pair: pair[1])
        ours, theirs = (_joined(self.given[given] for given, _ in order) for order in orders)
        return ours, theirs


def _joined(tokens: Iterable[Token]) -> str:
    return "".join(token.text + token.space for token in tokens).strip()
