"""What a run's components are given. Each file is read once, recorded, and cleared of leaks."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, cast

import attrs

from mt_eval_harness._convert.json_values import to_json_value
from mt_eval_harness._corpora.corpus import Corpus, Entry, Pin
from mt_eval_harness._corpora.overlap import leaked
from mt_eval_harness._log.model import Json, Resource
from mt_eval_harness._pipeline.ledger import Ledger
from mt_eval_harness._pipeline.session import Session, Warnings, find_language
from mt_eval_harness._pipeline.training import (
    Folds,
    TrainingFile,
    check_languages,
    is_training,
    read_training,
    training_files,
)
from mt_eval_harness._terms import SharingTerms, terms_of
from mt_eval_harness.config import RunConfig
from mt_eval_harness.conventions import Convention
from mt_eval_harness.dictionary import Term
from mt_eval_harness.errors import InputError, Unavailable
from mt_eval_harness.files import hash_file
from mt_eval_harness.language import Language
from mt_eval_harness.morphology import Analyser
from mt_eval_harness.sharing import stricter
from mt_eval_harness.text import counted, short_list

_USE_FOLDS = (
    "If the corpus is all that you have, give --folds 5 in place of --train: each fifth of it is "
    "then translated after training on the rest."
)


_READING = ["source_field", "target_field", "encoding", "sheet", "delimiter", "header"]
_READING += ["source_locale", "target_locale", "gloss_language", "normalize", "reverse"]


class Inputs:
    """`user` is always the name of the component that asks.

    For a log that is used again, `pins` says by role how its files were read, and `dropped` which
    rows its run left out.
    """

    def __init__(
        self,
        session: Session,
        config: RunConfig,
        corpus: Corpus,
        folds: Folds | None = None,
        pins: Mapping[str, Pin] | None = None,
        dropped: Mapping[str, Sequence[int]] | None = None,
    ) -> None:
        session.secrets.note(config.options)
        self.session, self.corpus, self.folds = session, corpus, folds
        self.config = attrs.evolve(
            config,
            corpus_path=None,
            source_file=None,
            reference_files=(),
            source_locale=corpus.source_locale,
            target_locale=corpus.target_locale,
        )
        """As components get it: it does not say where the references are."""
        self.ledger = Ledger(corpus, config.vouch_local)
        self.warnings = Warnings(session.secrets)
        self.borrowed: dict[str, Any] = {}
        """The options of each method that a stage has built for itself."""
        self._pins, self._dropped = pins or {}, dropped
        locales = corpus.source_locale, corpus.target_locale
        source, target = reversed(locales) if config.reverse else locales
        self._for_files = attrs.evolve(self.config, source_locale=source, target_locale=target)
        self._reading = tuple(getattr(self.config, name) for name in _READING)

    @cached_property
    def source(self) -> Language | None:
        return find_language(self.session, self.corpus.source_locale, self.corpus.source_script)

    @cached_property
    def target(self) -> Language | None:
        found = find_language(self.session, self.corpus.target_locale, self.corpus.target_script)
        return found and attrs.evolve(found, own_name=self.corpus.target_name)

    @property
    def conventions(self) -> list[Convention]:
        declared = self.corpus.conventions if self.config.normalize else ()
        return sorted(set(declared if self.config.conventions is None else self.config.conventions))

    def record(
        self,
        user: str,
        role: str,
        path: Path,
        hash_: str,
        terms: SharingTerms,
        reading: Json | None = None,
    ) -> Resource:
        resource = Resource(
            role=to_json_value(role),
            name=path.name,
            path=self.session.relative(path) if path.exists() else None,
            hash=hash_,
            license=terms.license,
            sharing=terms.sharing,
            reading=reading,
        )
        return self.ledger.add_use(resource, user)

    def file(self, user: str, path: Path, role: str | None = None) -> Resource:
        """Any other file. Without `role`, it may be one that the user's options have named."""
        if role is None:
            place = self.session.relative(path)
            own = (r for r in self.ledger.resources if r.role.startswith(f"{user}."))
            role = next((r.role for r in own if r.path == place), f"{user}.{path.name}")
        if role in self.ledger.by_role:
            return self.ledger.add_use(self.ledger.by_role[role], user)
        path = self.session.path(path)
        terms = terms_of(path, encoding=self.config.encoding)
        return self.record(user, role, path, hash_file(path), terms)

    def analyser(self, user: str) -> Analyser:
        session, given = self.session, self.config.fst
        language = self.target or Language(code="und", name="the target language")
        path = session.path(given) if given else language.find_fst()
        if path is None:
            raise Unavailable(f"no analyser; {language.fst_advice or 'give --fst FILE'}")
        if not session.registry.all("analysers"):
            raise Unavailable("no installed plugin reads analysers; fst-gate does")
        terms = terms_of(path, {}, ())
        resource = Resource(
            role="fst",
            name=path.name,
            path=session.relative(path) if given else None,
            hash=session.once(("hash", path), lambda: hash_file(path)),
            license=terms.license or (None if given else language.fst_license),
            sharing=terms.sharing or (None if given else language.fst_sharing),
        )
        analyser = session.once(("fst", path, language), lambda: self._read_fst(path, language))
        self.ledger.add_use(resource, user)
        return analyser

    def _read_fst(self, path: Path, language: Language) -> Analyser:
        refusals = []
        for reader in self.session.registry.all("analysers"):
            try:
                return cast(Analyser, reader.factory(path, language))
            except InputError as refusal:
                refusals.append(str(refusal))
        raise InputError("\n".join(refusals))

    def dictionary(self, user: str, warnings: Warnings, whole: bool = False) -> tuple[Term, ...]:
        """Only a metric may have it `whole`, with the terms that give references away."""
        if not self.config.dictionary:
            raise Unavailable("no dictionary; give --dictionary FILE")
        path, found = self.session.path(self.config.dictionary), self._dictionary
        for code, message in found.warnings:
            warnings.add(code, message)
        resource = self.record(user, "dictionary", path, found.hash, found.stated, found.reading)
        resource = self.ledger.replace(attrs.evolve(resource, coverage=found.coverage))
        terms: tuple[Term, ...] = found.terms
        if whole:
            return terms
        pairs = [Entry(n, term.source, term.targets) for n, term in enumerate(terms)]
        kept = self.drop_leaks(pairs, resource, warnings, glossary=True)
        return tuple(terms[int(pair.id)] for pair in kept)

    @cached_property
    def _dictionary(self) -> Any:
        session, pin = self.session, self._pins.get("dictionary")
        path = session.path(self.config.dictionary or "")
        reader = session.registry.helper("files", "--dictionary")
        key = "dictionary", path, self._reading, self.corpus.entries, pin and pin.hash
        read = partial(reader.dictionary, path, self._for_files, self.corpus, pin)
        return session.once(key, read)

    def training_pairs(
        self, user: str, warnings: Warnings, file: Path | None = None, is_metric: bool = False
    ) -> list[Entry]:
        """Those of the other folds come first. A metric never gets them."""
        is_folded = not (file or is_metric or self.folds is None)
        pairs = self.folds.pairs(user, self.ledger, warnings) if self.folds and is_folded else []
        if file:
            files = {"": TrainingFile(file)}
        else:
            files = training_files(self.session, self.config, self.corpus.train)
        if not (files or is_folded):
            raise InputError(
                f"{user} needs parallel text to learn from. Give --train FILE, such as a TSV file "
                f"with a source and its translation on each line. {_USE_FOLDS}"
            )
        offered = 0
        for role, own in files.items():
            corpus = self._training_text(own, self._pins.get(role), warnings)
            if file:
                resource = self.file(user, file)
                sharing = stricter(corpus.sharing, resource.sharing)
                resource = self.ledger.replace(attrs.evolve(resource, sharing=sharing))
            else:
                path, hash_ = self.session.path(own.spec), corpus.content_hash()
                terms = SharingTerms(corpus.sharing, corpus.license)
                resource = self.record(user, role, path, hash_, terms, corpus.reading)
            pairs += self.drop_leaks(corpus.entries, resource, warnings, glossary=False)
            offered += len(corpus.entries)
        if pairs:
            return pairs
        names = short_list([Path(spec).name for spec, _ in files.values()]) or "the other folds"
        why = "all of its pairs overlap the evaluation set" if offered else "it has no pairs"
        advice = f" {_USE_FOLDS}" if offered and not (file or is_folded) else ""
        raise InputError(f"Nothing can be learnt from {names}: {why}. Give other text.{advice}")

    def _training_text(self, file: TrainingFile, pin: Pin | None, warnings: Warnings) -> Corpus:
        read = partial(read_training, self.session, file, self._for_files, pin)
        corpus = self.session.once(("train", file, self._reading, pin and pin.hash), read)
        for note in corpus.notes:
            warnings.add("reading", note)
        check_languages(corpus, self.corpus, Path(file.spec).name, warnings)
        return corpus

    def drop_leaks(
        self, pairs: Sequence[Entry], resource: Resource, warnings: Warnings, glossary: bool
    ) -> list[Entry]:
        if self._dropped is None:
            key = "leaks", resource.role, resource.hash, len(pairs), self.corpus.entries
            leaks, note = self.session.once(key, partial(self._leaks, pairs, resource, glossary))
        else:
            leaks, note = list(self._dropped.get(resource.role, ())), None
        if note:
            warnings.add("dictionary-overlap", note)
        if leaks:
            whole = counted(len(pairs), "term" if glossary else "pair")
            warnings.add(
                "train-overlap",
                f"Dropped {len(leaks):,} of {whole} in {resource.name} that overlap the evaluation "
                "set.",
            )
        self.ledger.replace(attrs.evolve(resource, dropped=leaks))
        dropped = set(leaks)
        return [pair for position, pair in enumerate(pairs) if position not in dropped]

    def _leaks(self, pairs: Sequence[Entry], resource: Resource, glossary: bool) -> Any:
        if not glossary:
            return leaked(pairs, self.corpus.entries), None
        quoting = self.session.registry.helper("quoting", f"Checking {resource.name} for leaks")
        return quoting.in_glossary(pairs, self.corpus.entries, resource.name)

    def check_text(self, user: str, text: str, file: Path, warnings: Warnings) -> None:
        self.file(user, file)
        if self._dropped is None:
            quoting = self.session.registry.helper("quoting", f"Checking {file} for leaks")
            for found in quoting.in_text(text, self.corpus.entries, file, self.config.allow_leak):
                warnings.add(*found)

    def load_again(self, earlier: Resource) -> Resource:
        """What now has the role that this resource had in another run."""
        for user in earlier.used_by:
            if earlier.role == "dictionary":
                self.dictionary(user, self.warnings)
            elif is_training(earlier.role):
                self.training_pairs(user, self.warnings)
            elif earlier.role == "fst":
                self.analyser(user)
            else:
                self.file(user, Path(earlier.path or ""), earlier.role)
        return self.ledger.by_role[earlier.role]
