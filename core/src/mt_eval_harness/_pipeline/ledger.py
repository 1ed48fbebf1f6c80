"""Who uses which file and sends text where, so that local-only text stays on this machine."""

from collections.abc import Collection

import attrs

from mt_eval_harness._corpora.corpus import Corpus
from mt_eval_harness._log.model import Resource
from mt_eval_harness.config import Sharing
from mt_eval_harness.errors import InputError
from mt_eval_harness.sharing import is_loopback, may_send, strictest


class Ledger:
    """Each addition is checked, so a component is refused before it has the text."""

    def __init__(self, corpus: Corpus, vouch_local: bool) -> None:
        self._corpus = corpus
        self._vouch_local = vouch_local
        self.by_role: dict[str, Resource] = {}
        self.destinations: dict[str, list[str] | None] = {}
        """Where the method and each stage send text; None for one that does not say."""

    def add_use(self, resource: Resource, user: str) -> Resource:
        """The first record of a role stands."""
        resource = self.by_role.get(resource.role, resource)
        if user not in resource.used_by:
            resource = attrs.evolve(resource, used_by=[*resource.used_by, user])
        return self.replace(resource)

    def replace(self, resource: Resource) -> Resource:
        self.by_role[resource.role] = resource
        self._check()
        return resource

    def add_destinations(self, name: str, places: list[str] | None) -> None:
        self.destinations[name] = places
        self._check()

    @property
    def resources(self) -> list[Resource]:
        return list(self.by_role.values())

    def used_by(self, users: Collection[str]) -> list[Resource]:
        return [r for r in self.resources if any(user in users for user in r.used_by)]

    @property
    def sharing(self) -> Sharing:
        """The strictest terms of all the text that passes through the pipeline."""
        return strictest(self._terms().values())

    def _terms(self) -> dict[str, Sharing | None]:
        files = {f"{r.name} ({r.role})": r.sharing for r in self.used_by(self.destinations)}
        return {f"The corpus {self._corpus.id}": self._corpus.sharing} | files

    def _check(self) -> None:
        local = [name for name, terms in self._terms().items() if terms == "local-only"]
        for name, places in self.destinations.items():
            if may_send(self.sharing, () if places is None and self._vouch_local else places):
                continue
            if places is None:
                raise InputError(
                    f"{local[0]} is local-only, and {name} does not say where it sends text. If it "
                    "keeps all text on this machine, give --vouch-local. A class of your own can "
                    "say so with `sends_to = ()`."
                )
            outside = next(place for place in places if not is_loopback(place))
            raise InputError(
                f"{local[0]} is local-only, but {name} would send text to {outside}. Use a method "
                "or a server that runs on this machine. `mt-eval terms FILE` shows a file's terms."
            )
