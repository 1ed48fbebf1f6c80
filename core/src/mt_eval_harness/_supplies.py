"""The resources that components ask for: read once, recorded, and cleared of leaks."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, cast

import attrs

from mt_eval_harness import _overlap
from mt_eval_harness._messages import count, some
from mt_eval_harness._reading.corpora import cleaned, open_corpus, open_parallel
from mt_eval_harness._reading.dictionaries import read_dictionary
from mt_eval_harness._resources import Resource
from mt_eval_harness.corpus import Corpus, Entry
from mt_eval_harness.dictionary import Term
from mt_eval_harness.errors import InputError, Unavailable
from mt_eval_harness.files import hash_file, hash_value, relative
from mt_eval_harness.language import Language, language_code
from mt_eval_harness.morphology import Analyser
from mt_eval_harness.sharing import stricter, terms_of

if TYPE_CHECKING:
    from mt_eval_harness._setting import Setting


class Supplies:
    def __init__(self, setting: "Setting") -> None:
        self._setting = setting
        self._config = setting.blind_config
        self.dropped_before: Mapping[str, Sequence[int]] | None = None
        """When a run is rebuilt: the rows that it left out, by role, which are left out again."""

    def analyser(self, user: str) -> Analyser:
        setting, given = self._setting, self._config.fst
        language = setting.target or Language(code="und", name="the target language")
        path = Path(given).expanduser() if given else language.find_fst()
        if path is None:
            raise Unavailable(f"no analyser; {language.fst_advice or 'give --fst FILE'}")
        if not setting.registry.all("analysers"):
            raise Unavailable("no installed plugin reads analysers")
        terms = terms_of(path, {})
        resource = Resource(
            role="fst",
            name=path.name,
            path=relative(path) if given else None,
            hash=setting.once(("hash", path), lambda: hash_file(path)),
            license=terms.license or (None if given else language.fst_license),
            sharing=terms.sharing or (None if given else language.fst_sharing),
        )
        analyser = setting.once(
            ("analyser", path, language), lambda: self._read_fst(path, language)
        )
        setting.resources.add(resource, user)
        return analyser

    def _read_fst(self, path: Path, language: Language) -> Analyser:
        refusals = []
        for reader in self._setting.registry.all("analysers"):
            try:
                return cast(Analyser, reader.target(path, language))
            except InputError as refusal:
                refusals.append(str(refusal))
        raise InputError("\n".join(refusals))

    def dictionary(self, user: str, may_see_references: bool) -> tuple[Term, ...]:
        if not self._config.dictionary:
            raise Unavailable("no dictionary; give --dictionary FILE")
        path, once = Path(self._config.dictionary).expanduser(), self._setting.once
        terms, notes, stated = once(
            ("dictionary", path), lambda: read_dictionary(path, self._config)
        )
        for note in notes:
            self._setting.warn("reading", note)
        content = once(
            ("hash", path), lambda: hash_value([[t.source, t.targets, t.required] for t in terms])
        )
        resource = Resource(role="dictionary", name=path.name, path=relative(path), hash=content)
        resource = attrs.evolve(resource, **attrs.asdict(stated))
        resource = self._setting.resources.add(resource, user)
        if may_see_references:
            return terms
        pairs = [Entry(n, term.source, term.targets) for n, term in enumerate(terms)]
        return tuple(terms[int(pair.id)] for pair in self._cleared(pairs, resource, glossary=True))

    def training_pairs(self, user: str, file: Path | None) -> list[Entry]:
        config = self._config
        spec = file or config.train or self._setting.corpus.train
        if spec is None:
            raise InputError(
                f"{user} needs parallel text to learn from. Give --train FILE, such as a TSV file "
                "with a source and its translation on each line."
            )
        if config.train_reference_file and not file:
            corpus = open_parallel(spec, [config.train_reference_file], config)
        else:
            corpus = open_corpus(spec, config, self._setting.registry, is_corpus=False)
        for note in corpus.notes:
            self._setting.warn("reading", note)
        corpus = cleaned(corpus, config.normalize)
        self._check_languages(corpus, Path(spec).name)
        pairs = tuple(entry for entry in corpus.entries if entry.source and entry.references)
        if file:
            resource = self._setting.resources.file(file, user)
            resource.sharing = stricter(corpus.sharing, resource.sharing)
        else:
            resource = Resource(
                role="train",
                name=Path(spec).name,
                path=relative(spec) if Path(spec).expanduser().is_file() else None,
                hash=attrs.evolve(corpus, entries=pairs).content_hash(),
                license=corpus.license,
                sharing=corpus.sharing,
            )
        kept = self._cleared(pairs, self._setting.resources.add(resource, user), glossary=False)
        if not kept:
            why = "all of its pairs overlap the evaluation set" if pairs else "it has no pairs"
            raise InputError(f"Nothing can be learnt from {resource.name}: {why}. Give other text.")
        return kept

    def _check_languages(self, corpus: Corpus, name: str) -> None:
        ours, theirs = (
            [locale and language_code(locale) for locale in (c.source_locale, c.target_locale)]
            for c in (self._setting.corpus, corpus)
        )
        if any(mine and other and mine != other for mine, other in zip(ours, theirs, strict=True)):
            says = f"{name} is from {theirs[0] or '?'} to {theirs[1] or '?'}"
            if ours == theirs[::-1]:
                raise InputError(f"{says}, the other way round from this run. Swap its two sides.")
            self._setting.warn("locale", f"{says}, which are not this run's languages.")

    def without_leaks(
        self, user: str, pairs: Sequence[Entry], file: Path, glossary: bool
    ) -> list[Entry]:
        return self._cleared(pairs, self._setting.resources.file(file, user), glossary)

    def _cleared(self, pairs: Sequence[Entry], resource: Resource, glossary: bool) -> list[Entry]:
        words: list[Entry] = []
        if self.dropped_before is not None:
            leaks = list(self.dropped_before.get(resource.role, ()))
        else:
            key = "leaks", resource.role, resource.hash, len(pairs), self._setting.corpus.entries
            leaks, words = self._setting.once(key, lambda: self._leaks(pairs, glossary))
        resource.dropped = leaks
        if leaks:
            self._setting.warn(
                "train-overlap",
                f"Dropped {len(leaks):,} of {count(len(pairs), 'term' if glossary else 'pair')} in "
                f"{resource.name} that overlap the evaluation set.",
            )
        self._report_words(resource, words)
        dropped = set(leaks)
        return [pair for position, pair in enumerate(pairs) if position not in dropped]

    def _leaks(self, pairs: Sequence[Entry], glossary: bool) -> tuple[list[int], list[Entry]]:
        """The pairs to drop, and the one-word entries that a glossary is allowed to hold."""
        entries = self._setting.corpus.entries
        if not glossary:
            return _overlap.leaked(pairs, entries), []
        sentences, words = _overlap.by_length(entries)
        return _overlap.leaked_terms(pairs, sentences), _overlap.listed(pairs, words)

    def check_text(self, user: str, text: str, file: Path) -> None:
        resource = self._setting.resources.file(file, user)
        if self.dropped_before is not None:
            return
        sentences, words = _overlap.quoted(text, self._setting.corpus.entries)
        self._report_words(resource, words)
        if not sentences:
            return
        ids = some([entry.id for entry in sentences])
        problem = f"quotes the references of {count(len(sentences), 'entry')} (id {ids})"
        if not self._config.allow_leak:
            raise InputError(
                f"{file} {problem}, so the scores would be too high. Take those sentences out, or "
                "give --allow-leak to run anyway and have the log say so."
            )
        self._setting.warn("leak", f"{resource.name} {problem}, so these scores are too high.")

    def _report_words(self, resource: Resource, entries: Sequence[Entry]) -> None:
        if entries:
            self._setting.warn(
                "dictionary-overlap",
                f"{resource.name} holds the answer to {count(len(entries), 'one-word entry')} "
                f"(id {some([entry.id for entry in entries])}), which was left in.",
            )
