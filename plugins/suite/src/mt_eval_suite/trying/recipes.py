"""Our own recipes. Each gives the settings of a run, or None if the files do not allow it."""

from collections.abc import Mapping
from typing import Any

Given = Mapping[str, Any]
Table = dict[str, Any]

FLOOR = "copy-source"
_EXAMPLES = 20


def _copy_source(given: Given) -> Table | None:
    """The source as it is, which any method should beat."""
    return None if given["model"] else {"method": "copy-source"}


def _learned_lexicon(given: Given) -> Table | None:
    """The offline method."""
    return None if given["model"] else {"method": "learned-lexicon", **given["training"]}


def _lexicon_with_terms(given: Given) -> Table | None:
    """The offline method, with the dictionary."""
    own = _learned_lexicon(given)
    return own | {"with": ["dictionary-boost"]} if own and given["dictionary"] else None


def _bare(given: Given) -> Table | None:
    """A model that is shown none of the files but a coaching file."""
    return {} if given["model"] else None


def _retrieved(given: Given) -> Table | None:
    """A model with the examples and terms that fit each sentence."""
    return _with_material(given, {"few-shot.k": _EXAMPLES})


def _everything(given: Given) -> Table | None:
    """A model with all the pairs and the whole dictionary."""
    whole = {"dictionary-boost.whole": True} if given["dictionary"] else {}
    return _with_material(given, {"few-shot.whole": True, **whole})


def _with_material(given: Given, options: Table) -> Table | None:
    stages = ["few-shot", "dictionary-boost"] if given["dictionary"] else ["few-shot"]
    return {"with": stages, **options, **given["training"]} if given["model"] else None


RECIPES = {
    FLOOR: _copy_source,
    "learned-lexicon": _learned_lexicon,
    "learned-lexicon+dictionary": _lexicon_with_terms,
    "bare": _bare,
    "retrieved": _retrieved,
    "everything": _everything,
}
