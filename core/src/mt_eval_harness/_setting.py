"""What the components of one run have in common. Plugins see it through `Context`."""

from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness import _components, _overlap, _typed
from mt_eval_harness._messages import count
from mt_eval_harness._reading.corpora import cleaned, open_corpus, open_parallel
from mt_eval_harness._registry import Component, Registry
from mt_eval_harness._resources import Resource, Resources
from mt_eval_harness._secrets import Secrets
from mt_eval_harness.config import RunConfig, Sharing
from mt_eval_harness.context import Context
from mt_eval_harness.corpus import Corpus, Entry
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import relative
from mt_eval_harness.language import Language, iso_language, language_code, script_subtag
from mt_eval_harness.sharing import is_loopback, strictest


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
        language = iso_language(code) or Language(code=code, name=locale)
        return attrs.evolve(language, script=script_subtag(locale) or script or language.script)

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
