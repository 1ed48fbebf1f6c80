"""Loading the files that components ask for: each is read once, recorded, and cleared of leaks."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import cast

import attrs

from mt_eval_harness._base.json_values import to_json_value
from mt_eval_harness._corpora.corpus import Corpus, Entry
from mt_eval_harness._corpora.terms import SharingTerms, terms_of
from mt_eval_harness._corpora.texts import rows_in
from mt_eval_harness._corpora.training import is_training
from mt_eval_harness._engine.dictionary import Fitted, fitted
from mt_eval_harness._engine.languages import find_language
from mt_eval_harness._engine.leaks import Leaks
from mt_eval_harness._engine.ledger import Ledger
from mt_eval_harness._engine.session import Session
from mt_eval_harness._engine.training import Folds, TrainingText
from mt_eval_harness._engine.warnings import Warnings
from mt_eval_harness._log.model import Resource
from mt_eval_harness.config import RunConfig
from mt_eval_harness.dictionary import Term
from mt_eval_harness.errors import InputError, Unavailable
from mt_eval_harness.files import hash_file
from mt_eval_harness.language import Language
from mt_eval_harness.morphology import Analyser
from mt_eval_harness.sharing import stricter
from mt_eval_harness.text import short_list

_USE_FOLDS = (
    "If the corpus is all that you have, give --folds 5 in place of --train: each fifth of it is "
    "then translated after training on the rest."
)


class Resources:
    """`user` is always the name of the component that asks."""

    def __init__(
        self,
        session: Session,
        config: RunConfig,
        corpus: Corpus,
        dropped_before: Mapping[str, Sequence[int]] | None = None,
    ) -> None:
        self._session, self._config, self.corpus = session, config, corpus
        self._leaks = Leaks(session, corpus.entries, config.allow_leak, dropped_before)
        self.pinned: Mapping[str, str] = {}
        """By role, the hashes in the log that is being scored again or rebuilt."""
        self._training = TrainingText(session, config)
        self.ledger = Ledger(corpus, config.vouch_local)
        self.folds: Folds | None = None
        """Set by a cross-validated run, and when one is rebuilt."""

    @cached_property
    def source(self) -> Language | None:
        return find_language(self._session, self.corpus.source_locale, self.corpus.source_script)

    @cached_property
    def target(self) -> Language | None:
        return find_language(self._session, self.corpus.target_locale, self.corpus.target_script)

    def record(self, user: str, role: str, path: Path, hash_: str, terms: SharingTerms) -> Resource:
        resource = Resource(
            role=to_json_value(role),
            name=path.name,
            path=self._session.relative(path) if path.exists() else None,
            hash=hash_,
            license=terms.license,
            sharing=terms.sharing,
        )
        return self.ledger.add_use(resource, user)

    def file(self, user: str, path: Path, role: str | None = None) -> Resource:
        """Any other file. Without `role`, it may be one that the user's options have named."""
        if role is None:
            place = self._session.relative(path)
            own = (r for r in self.ledger.resources if r.role.startswith(f"{user}."))
            role = next((r.role for r in own if r.path == place), f"{user}.{path.name}")
        if role in self.ledger.by_role:
            return self.ledger.add_use(self.ledger.by_role[role], user)
        path = self._session.path(path)
        terms = terms_of(path, rows=rows_in(path, self._session.registry, self._config.encoding))
        return self.record(user, role, path, hash_file(path), terms)

    def analyser(self, user: str) -> Analyser:
        session, given = self._session, self._config.fst
        language = self.target or Language(code="und", name="the target language")
        path = session.path(given) if given else language.find_fst()
        if path is None:
            raise Unavailable(f"no analyser; {language.fst_advice or 'give --fst FILE'}")
        if not session.registry.all("analysers"):
            raise Unavailable("no installed plugin reads analysers")
        terms = terms_of(path, {})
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
        for reader in self._session.registry.all("analysers"):
            try:
                return cast(Analyser, reader.factory(path, language))
            except InputError as refusal:
                refusals.append(str(refusal))
        raise InputError("\n".join(refusals))

    def dictionary(self, user: str, warnings: Warnings, whole: bool = False) -> tuple[Term, ...]:
        """Only a metric may have it `whole`, with the terms that give references away."""
        if not self._config.dictionary:
            raise Unavailable("no dictionary; give --dictionary FILE")
        path, fit = self._session.path(self._config.dictionary), self._dictionary
        terms = fit.dictionary.terms
        for note in fit.dictionary.notes:
            warnings.add("reading", note)
        if fit.warning:
            warnings.add("dictionary-coverage", fit.warning)
        resource = self.record(user, "dictionary", path, fit.hash, fit.dictionary.stated)
        resource = self.ledger.replace(attrs.evolve(resource, coverage=fit.covers))
        if whole:
            return terms
        pairs = [Entry(n, term.source, term.targets) for n, term in enumerate(terms)]
        kept = self.drop_leaks(pairs, resource, warnings, glossary=True)
        return tuple(terms[int(pair.id)] for pair in kept)

    @cached_property
    def _dictionary(self) -> Fitted:
        path, pinned = (
            self._session.path(self._config.dictionary or ""),
            self.pinned.get("dictionary"),
        )
        return fitted(self._session, path, self._config, self.corpus, pinned)

    def training_pairs(
        self, user: str, warnings: Warnings, file: Path | None = None, is_metric: bool = False
    ) -> list[Entry]:
        """Those of the other folds come first. A metric never gets them."""
        is_folded = not (file or is_metric or self.folds is None)
        pairs = self.folds.pairs(user, self.ledger, warnings) if self.folds and is_folded else []
        files = {"": (file, None)} if file else self._training.files(self.corpus.train)
        if not (files or is_folded):
            raise InputError(
                f"{user} needs parallel text to learn from. Give --train FILE, such as a TSV file "
                f"with a source and its translation on each line. {_USE_FOLDS}"
            )
        offered = 0
        for role, (spec, references) in files.items():
            corpus = self._training.read(
                spec, references, self.pinned.get(role), self.corpus, warnings
            )
            if file:
                resource = self.file(user, file)
                sharing = stricter(corpus.sharing, resource.sharing)
                resource = self.ledger.replace(attrs.evolve(resource, sharing=sharing))
            else:
                path, terms = self._session.path(spec), SharingTerms(corpus.sharing, corpus.license)
                resource = self.record(user, role, path, corpus.content_hash(), terms)
            pairs += self.drop_leaks(corpus.entries, resource, warnings, glossary=False)
            offered += len(corpus.entries)
        if pairs:
            return pairs
        names = short_list([Path(spec).name for spec, _ in files.values()]) or "the other folds"
        why = "all of its pairs overlap the evaluation set" if offered else "it has no pairs"
        advice = f" {_USE_FOLDS}" if offered and not (file or is_folded) else ""
        raise InputError(f"Nothing can be learnt from {names}: {why}. Give other text.{advice}")

    def drop_leaks(
        self, pairs: Sequence[Entry], resource: Resource, warnings: Warnings, glossary: bool
    ) -> list[Entry]:
        leaks = self._leaks.rows(pairs, resource, glossary, warnings)
        self.ledger.replace(attrs.evolve(resource, dropped=leaks))
        dropped = set(leaks)
        return [pair for position, pair in enumerate(pairs) if position not in dropped]

    def check_text(self, user: str, text: str, file: Path, warnings: Warnings) -> None:
        self._leaks.check_text(text, file, self.file(user, file), warnings)

    def load_again(self, earlier: Resource, warnings: Warnings) -> Resource:
        """What now has the role that this resource had in another run."""
        for user in earlier.used_by:
            if earlier.role == "dictionary":
                self.dictionary(user, warnings)
            elif is_training(earlier.role):
                self.training_pairs(user, warnings)
            elif earlier.role == "fst":
                self.analyser(user)
            else:
                self.file(user, Path(earlier.path or ""), earlier.role)
        return self.ledger.by_role[earlier.role]
