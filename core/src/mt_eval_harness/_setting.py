"""What the components of one run have in common. Plugins see it through `Context`."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import attrs

from mt_eval_harness import _components, _typed
from mt_eval_harness._registry import Component, Registry
from mt_eval_harness._resources import Resources
from mt_eval_harness._secrets import Secrets
from mt_eval_harness._supplies import Supplies
from mt_eval_harness.config import RunConfig, Sharing
from mt_eval_harness.context import Context
from mt_eval_harness.corpus import Corpus
from mt_eval_harness.errors import InputError
from mt_eval_harness.language import Language, iso_language, language_code, script_subtag
from mt_eval_harness.sharing import is_loopback, strictest

T = TypeVar("T")


class Setting:
    def __init__(
        self,
        config: RunConfig,
        corpus: Corpus,
        registry: Registry,
        shared: dict[str, Any] | None = None,
    ) -> None:
        self.config = config
        self.corpus = corpus
        self.registry = registry
        self.shared = {} if shared is None else shared
        self.resources = Resources(self.check_sharing)
        self.destinations: dict[str, list[str] | None] = {}
        """Where the method and each stage send text; None for one that does not say."""
        self.log_is_local = False
        """When a log is scored again: its text comes in part from a local-only file."""
        self.secrets = Secrets()
        self.warnings: list[dict[str, str]] = []
        self.options: dict[str, Any] = {}
        """The resolved options of each component that was built."""
        self.blind_config = attrs.evolve(
            config,
            corpus_path=None,
            source_file=None,
            reference_files=(),
            source_locale=corpus.source_locale,
            target_locale=corpus.target_locale,
        )
        """The config that components get: it does not say where the references are."""
        self.supplies = Supplies(self)

    def warn(self, code: str, message: str) -> None:
        warning = {"code": code, "message": self.secrets.scrub(_typed.plain(message))}
        if warning not in self.warnings:
            self.warnings.append(warning)

    def language(self, locale: str | None, script: str | None) -> Language | None:
        """The language, in the script that the locale names or else the corpus is written in."""
        if not locale:
            return None
        code = language_code(locale)
        language = self._profile(code) or iso_language(code) or Language(code=code, name=locale)
        return attrs.evolve(language, script=script_subtag(locale) or script or language.script)

    def _profile(self, code: str) -> Language | None:
        for name in self.registry.names("languages"):
            if language_code(name) == code:
                offer = self.registry.get("languages", name).target
                profile: Language = (
                    self.once(("language", name), offer) if callable(offer) else offer
                )
                return profile
        return None

    def once(self, key: object, make: Callable[[], T]) -> T:
        """Made once for all the runs of a command."""
        made: dict[object, T] = self.shared.setdefault(__name__, {})
        if key not in made:
            made[key] = make()
        return made[key]

    @cached_property
    def target(self) -> Language | None:
        return self.language(self.corpus.target_locale, self.corpus.target_script)

    @cached_property
    def corpus_text(self) -> str:
        return "\n".join(text for e in self.corpus.entries for text in (e.source, *e.references))

    def _terms(self) -> dict[str, Sharing | None]:
        used = self.resources.used_by(self.destinations)
        return {f"The corpus {self.corpus.id}": self.corpus.sharing} | {
            f"{resource.name} ({resource.role})": resource.sharing for resource in used
        }

    @property
    def sharing(self) -> Sharing:
        """The strictest terms of all the text that passes through the pipeline."""
        return strictest(self._terms().values())

    def check_sharing(self) -> None:
        what = next((name for name, terms in self._terms().items() if terms == "local-only"), None)
        for name, places in self.destinations.items() if what else ():
            if places is None and not self.config.vouch_local:
                raise InputError(
                    f"{what} is local-only, and {name} does not say where it sends text. If it "
                    "keeps all text on this machine, give --vouch-local, or add `sends_to = ()` "
                    "to its class."
                )
            if outside := [place for place in places or () if not is_loopback(place)]:
                raise InputError(
                    f"{what} is local-only, but {name} would send text to {outside[0]}. Use a "
                    "method or a server that runs on this machine."
                )

    def build(self, component: Component, inner: object = None) -> Any:
        """The component with its options checked, and the files that they name recorded."""
        name = component.name
        options = _components.resolve_options(component, self.config.options.get(name, {}))
        self.options[name] = options
        for role, path in _files(name, options):
            self.resources.add_file(role, path, name)
        try:
            return _components.build(component, options, Context(self, component), inner)
        except InputError as error:
            raise type(error)(self.secrets.scrub(str(error))) from None


def _files(owner: str, options: Any) -> list[tuple[str, Path]]:
    """The role and path of each input file among the options."""
    return [
        (role, value)
        for field in _typed.fields(options and type(options))
        if field.metadata.get("fingerprint", True)
        for role, value in _typed.leaves(
            getattr(options, field.name), f"{owner}.{field.name}"
        ).items()
        if isinstance(value, Path)
    ]
