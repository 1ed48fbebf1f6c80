"""The record of every file and named corpus that a run uses."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness.config import Sharing
from mt_eval_harness.files import hash_file, relative
from mt_eval_harness.sharing import terms_of


@attrs.define(kw_only=True)
class Resource:
    role: str
    name: str
    path: str | None
    hash: str
    license: str | None = None
    sharing: Sharing | None = None
    used_by: list[str] = attrs.Factory(list)
    dropped: list[int] = attrs.Factory(list)
    """Rows, from 0, that were kept from the method because they overlap the evaluation set."""


class Resources:
    def __init__(self, check: Callable[[], None]) -> None:
        self._check = check
        self._by_role: dict[str, Resource] = {}

    def add(self, resource: Resource, user: str) -> Resource:
        """Record that `user` uses it. The first record of a role stands."""
        resource = self._by_role.setdefault(resource.role, resource)
        if user not in resource.used_by:
            resource.used_by.append(user)
        self._check()
        return resource

    def add_file(self, role: str, path: Path, user: str) -> Resource:
        if role in self._by_role:
            return self.add(self._by_role[role], user)
        found = Resource(role=role, name=path.name, path=relative(path), hash=hash_file(path))
        return self.add(attrs.evolve(found, **attrs.asdict(terms_of(path))), user)

    def file(self, path: Path, user: str) -> Resource:
        """The record of a file that one of the user's options names, or else a new one."""
        own = (
            r
            for r in self._by_role.values()
            if r.role.startswith(f"{user}.") and r.path == relative(path)
        )
        return next(own, None) or self.add_file(f"{user}.{path.name}", path, user)

    def used_by(self, users: Collection[str]) -> list[Resource]:
        return [r for r in self._by_role.values() if any(user in users for user in r.used_by)]

    def records(self) -> list[dict[str, Any]]:
        return [attrs.asdict(resource) for resource in self._by_role.values()]
