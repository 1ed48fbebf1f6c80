"""What the components of one run have in common. Plugins see it through `Context`."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

import attrs

from mt_eval_harness import _components, _overlap, _typed
from mt_eval_harness._messages import count
from mt_eval_harness._reading.corpora import cleaned, open_corpus, open_parallel
from mt_eval_harness._reading.dictionaries import read_dictionary
from mt_eval_harness._registry import Component, Registry
from mt_eval_harness._resources import Resource, Resources
from mt_eval_harness._secrets import Secrets
from mt_eval_harness.config import RunConfig, Sharing
from mt_eval_harness.context import Context
from mt_eval_harness.corpus import Corpus, Entry
from mt_eval_harness.dictionary import Term
from mt_eval_harness.errors import InputError, Unavailable
from mt_eval_harness.files import hash_file, hash_value, relative
from mt_eval_harness.language import Language, iso_language, language_code, script_subtag
from mt_eval_harness.morphology import Analyser
from mt_eval_harness.sharing import is_loopback, strictest, terms_of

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
                    self._once(("language", name), offer) if callable(offer) else offer
                )
                return profile
        return None

    def _once(self, key: object, make: Callable[[], T]) -> T:
        """Made once for all the runs of a command."""
        made: dict[object, T] = self.shared.setdefault(__name__, {})
        if key not in made:
            made[key] = make()
        return made[key]

    @cached_property
    def target(self) -> Language | None:
        return self.language(self.corpus.target_locale, self.corpus.target_script)

    def analyser(self, user: str) -> Analyser:
        language = self.target or Language(code="und", name="the target language")
        path = Path(self.config.fst).expanduser() if self.config.fst else language.find_fst()
        if path is None:
            raise Unavailable(f"no analyser; {language.fst_advice or 'give --fst FILE'}")
        if not self.registry.all("analysers"):
            raise Unavailable("no installed plugin reads analysers")
        terms = terms_of(path, {})
        by_profile = not self.config.fst
        resource = Resource(
            role="fst",
            name=path.name,
            path=None if by_profile else relative(path),
            hash=self._once(("hash", path), lambda: hash_file(path)),
            license=terms.license or (language.fst_license if by_profile else None),
            sharing=terms.sharing or (language.fst_sharing if by_profile else None),
        )
        analyser = self._once(("analyser", path, language), lambda: self._read_fst(path, language))
        self.resources.add(resource, user)
        return analyser

    def _read_fst(self, path: Path, language: Language) -> Analyser:
        refusals = []
        for reader in self.registry.all("analysers"):
            try:
                return cast(Analyser, reader.target(path, language))
            except InputError as refusal:
                refusals.append(str(refusal))
        raise InputError("\n".join(refusals))

    def dictionary(self, user: str) -> tuple[Term, ...]:
        if not self.config.dictionary:
            raise Unavailable("no dictionary; give --dictionary FILE")
        path = Path(self.config.dictionary).expanduser()
        terms = self._once(("dictionary", path), lambda: read_dictionary(path))
        content = self._once(
            ("hash", path), lambda: hash_value([[t.source, t.targets, t.required] for t in terms])
        )
        resource = Resource(role="dictionary", name=path.name, path=relative(path), hash=content)
        self.resources.add(attrs.evolve(resource, **attrs.asdict(terms_of(path))), user)
        return terms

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
            return _components.build(component, options, Context(self, name), inner)
        except InputError as error:
            raise type(error)(self.secrets.scrub(str(error))) from None

    def training_pairs(self, user: str) -> list[Entry]:
        spec = self.config.train or self.corpus.train
        if spec is None:
            raise InputError(
                f"{user} needs parallel text to learn from. Give --train FILE, such as a TSV file "
                "with a source and its translation on each line."
            )
        if self.config.train_reference_file:
            corpus = open_parallel(spec, [self.config.train_reference_file])
        else:
            corpus = open_corpus(spec, self.config, self.registry)
        corpus = cleaned(corpus, self.config.normalize)
        pairs = [entry for entry in corpus.entries if entry.source and entry.references]
        is_file = Path(spec).expanduser().is_file()
        resource = Resource(
            role="train",
            name=Path(spec).name,
            path=relative(spec) if is_file else None,
            hash=attrs.evolve(corpus, entries=tuple(pairs)).content_hash(),
            license=corpus.license,
            sharing=corpus.sharing,
        )
        return self._without_leaks(pairs, self.resources.add(resource, user))

    def _without_leaks(self, pairs: list[Entry], resource: Resource) -> list[Entry]:
        resource.dropped = _overlap.leaked(pairs, self.corpus.entries)
        if len(resource.dropped) == len(pairs):
            why = "all of its pairs overlap the evaluation set" if pairs else "it has no pairs"
            raise InputError(f"Nothing can be learnt from {resource.name}: {why}. Give other text.")
        if resource.dropped:
            self.warn(
                "train-overlap",
                f"Dropped {len(resource.dropped):,} of {count(len(pairs), 'pair')} in "
                f"{resource.name} for overlap with the evaluation set.",
            )
        dropped = set(resource.dropped)
        return [pair for position, pair in enumerate(pairs) if position not in dropped]


def _files(owner: str, options: Any) -> list[tuple[str, Path]]:
    """The role and path of each input file among the options."""
    found = []
    for field in _typed.fields(options and type(options)):
        value = getattr(options, field.name)
        role = f"{owner}.{field.name}"
        if not field.metadata.get("fingerprint", True):
            continue
        if isinstance(value, Path):
            found.append((role, value))
        elif isinstance(value, list | tuple):
            found += [(f"{role}.{n}", v) for n, v in enumerate(value) if isinstance(v, Path)]
    return found
