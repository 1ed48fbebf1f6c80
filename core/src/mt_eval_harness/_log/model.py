"""The run log. docs/reference/run-log.md says what each key holds."""

from collections.abc import Collection, Sequence
from typing import Any, Self, TypedDict

import attrs

from mt_eval_harness._convert.json_values import to_json_value
from mt_eval_harness._corpora.corpus import Corpus, Entry, Pin
from mt_eval_harness.config import RunConfig, Sharing
from mt_eval_harness.conventions import Convention

FORMAT = "mt-eval-run/1"
SCORING_RULES = 2
"""Raise it when the same outputs would get other figures, so that stored ones are renewed."""

Json = dict[Any, Any]
"""An object whose keys a plugin or a user chose."""
Figures = dict[str, float | None]
"""Scores by metric."""
USAGE_KEYS = ("prompt_tokens", "completion_tokens", "cost_usd")


@attrs.frozen
class Usage:
    """None where it was not reported."""

    prompt_tokens: float | None = None
    completion_tokens: float | None = None
    cost_usd: float | None = None

    @classmethod
    def total(cls, parts: Sequence[Self]) -> Self:
        """The sum of what was reported. One part of unknown cost makes the whole cost unknown."""
        if len(parts) == 1:
            return parts[0]

        def add(values: list[float | None]) -> float | None:
            known = [value for value in values if value is not None]
            return sum(known) if known else None

        costs = [part.cost_usd for part in parts]
        return cls(
            add([part.prompt_tokens for part in parts]),
            add([part.completion_tokens for part in parts]),
            None if None in costs else add(costs),
        )

    def reported(self) -> dict[str, float]:
        return {key: value for key in USAGE_KEYS if (value := getattr(self, key)) is not None}


NO_USAGE = Usage()


@attrs.frozen
class Result:
    """What a method or a stage gave for one entry."""

    id: int | str
    predicted: str = ""
    error: str | None = None
    latency_s: float | None = None
    usage: Usage = NO_USAGE
    metadata: Json = attrs.Factory(dict)

    def to_dict(self) -> dict[str, Any]:
        return attrs.asdict(self, recurse=False) | {"usage": self.usage.reported()}


@attrs.frozen(kw_only=True)
class LogEntry:
    id: int | str
    index: int
    source: str
    references: list[str]
    predicted: str
    error: str | None
    latency_s: float | None = None
    usage: Usage = NO_USAGE
    metadata: Json
    extra: Json
    scores: Json = attrs.Factory(dict)
    rows: Json = attrs.Factory(dict)
    chance_rows: Json = attrs.Factory(dict)
    """Of the output against another entry's references, for the metrics of the lead."""
    details: Json = attrs.Factory(dict)
    reference_details: Json = attrs.Factory(dict)

    @classmethod
    def of(cls, index: int, entry: Entry, result: Result, usage: Usage | None = None) -> Self:
        """Not yet scored. `usage` is that of all attempts, where it is not the result's own."""
        return cls(
            id=entry.id,
            index=index,
            source=entry.source,
            references=list(entry.references),
            predicted=result.predicted,
            error=result.error,
            latency_s=result.latency_s,
            usage=usage or result.usage,
            metadata=result.metadata,
            extra=to_json_value(entry.extra),
        )


@attrs.frozen(kw_only=True)
class CorpusRecord:
    id: str
    version: str | None
    hash: str
    source_hash: str | None = None
    entry_count: int
    source_locale: str | None
    target_locale: str | None
    source_script: str | None = None
    target_script: str | None = None
    target_name: str | None = None
    license: str | None
    sharing: Sharing
    credit: str | None = None
    conventions: list[Convention] = attrs.Factory(list)
    reading: Json | None = attrs.field(default=None, eq=False)

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        return cls(
            id=corpus.id,
            version=None if corpus.version is None else str(corpus.version),
            hash=corpus.content_hash(),
            source_hash=corpus.source_hash(),
            entry_count=len(corpus.entries),
            source_locale=corpus.source_locale,
            target_locale=corpus.target_locale,
            source_script=corpus.source_script,
            target_script=corpus.target_script,
            target_name=corpus.target_name,
            license=corpus.license,
            sharing=corpus.sharing or "no-training",
            credit=corpus.credit,
            conventions=list(corpus.conventions),
            reading=corpus.reading,
        )


@attrs.frozen(kw_only=True)
class StoredConfig(RunConfig):
    """Its paths are from the run's working folder."""

    working_folder: str
    """That folder, as seen from the log's."""
    train: str | list[str] | None = None
    train_reference_file: str | list[str] | None = None
    temperature: float | None = 0.0  # type: ignore[assignment]
    """None if the model takes none."""

    def __attrs_post_init__(self) -> None:
        """A value that a later release refuses in a run must not keep a log from opening."""


@attrs.frozen(kw_only=True)
class Layer:
    """The method, or one stage."""

    kind: str = "method"
    name: str
    distribution: str | None = None
    version: str
    code: str | None = None
    """A hash of its package, or of the local modules that the user's file imports."""
    files: dict[str, str] = attrs.Factory(dict)
    """The hashes of the user's code and of what that opened, by path."""
    asked_model: str | None = None
    """The name that was asked for, if another model answered."""
    ignored: list[str] = attrs.Factory(list)
    """The settings that were given, and that the model does not take."""
    options: Json
    outside_fingerprint: list[str]
    sends_to: list[str] | None = None
    fingerprint: Any
    details: Json

    @property
    def deciding_options(self) -> Json:
        return {k: v for k, v in self.options.items() if k not in self.outside_fingerprint}


@attrs.frozen(kw_only=True)
class Resource:
    """A file or named corpus that a run uses."""

    role: str
    name: str
    path: str | None
    hash: str
    license: str | None = None
    sharing: Sharing | None = None
    used_by: list[str] = attrs.Factory(list)
    dropped: list[int] = attrs.Factory(list)
    """Rows, from 0, that were kept from the method because they overlap the evaluation set."""
    coverage: list[int] | None = None
    """For a dictionary: how many sources hold one of its headwords, and how many there are."""
    reading: Json | None = attrs.field(default=None, eq=False)

    @property
    def pin(self) -> Pin:
        return Pin(self.hash, self.reading)


@attrs.frozen
class Origin:
    tool: str
    version: str | None


@attrs.frozen
class Fingerprint:
    hash: str
    components: Json


class Scores(TypedDict):
    """It also has `quality_tier`, and a key for each metric."""

    composite: float | None
    total: int
    errors: int


@attrs.frozen
class Chance:
    composite: float | None = None
    above_chance: bool | None = None
    lead: float | None = None
    p_value: float | None = None


@attrs.frozen
class Group:
    """A part of the corpus, such as one domain."""

    value: str
    entries: int
    scores: Figures


@attrs.frozen
class SourceWords:
    """The words of a run's outputs that also stand in their sources."""

    rest: str
    """A hash of the outputs without them."""
    shared: int
    """How many of them a reference has too."""
    foreign: int


@attrs.frozen
class Checks:
    copied_source: float | None = None
    length_ratio: float | None = None
    chrf_plus_plus_folded: float | None = None
    source_words: SourceWords | None = None
    outputs: str | None = None
    """A hash of them all."""
    cost_of_marks: float | None = None
    """The points of chrF++ that another tool's marks have cost."""


@attrs.frozen
class MetricLabel:
    label: str
    scale: float
    higher_is_better: bool


@attrs.frozen(kw_only=True)
class Scoring:
    at: str
    again: bool = False
    version: str
    rules: int
    bootstrap: Json
    spelling: str
    metrics: dict[str, MetricLabel]
    warnings: list[str]
    """The codes of those that came from scoring, which a report works out afresh."""


@attrs.frozen
class RunWarning:
    code: str
    message: str


@attrs.frozen(kw_only=True)
class Totals:
    requests: float | None = None
    prompt_tokens: float | None = None
    completion_tokens: float | None = None
    cost_usd: float | None
    spent_usd: float | None = None
    replayed: float | None = 0


@attrs.frozen(kw_only=True, slots=False)
class Scored:
    """The parts of a log's head that follow from its outputs."""

    scores: Scores
    missing: dict[str, str]
    signatures: dict[str, str]
    intervals: dict[str, list[float]]
    chance: Chance
    breakdowns: dict[str, list[Group]]
    before: dict[str, Figures]
    checks: Checks
    details: dict[str, Json]
    scoring: Scoring

    def score(self, key: str) -> Any:
        """A metric's, or None."""
        return self.scores.get(key)


@attrs.frozen(kw_only=True, slots=False)
class Facts:
    """What was run. Scoring it again changes only the `config` and `resources` of metrics."""

    format: str = FORMAT
    run_id: str
    created: str
    status: str
    condition: str
    model: str | None
    imported: Origin | None = None
    corpus: CorpusRecord
    config: StoredConfig
    pipeline: list[Layer]
    resources: list[Resource]
    cannot_rebuild: str | None = None
    totals: Totals

    @property
    def labels(self) -> tuple[str, str | None]:
        return self.condition, self.config.corpus_name

    @property
    def asked_model(self) -> str | None:
        return self.pipeline[0].asked_model or self.model

    def without(self, settings: Collection[str]) -> Self:
        """Less the temperature, or the options of its method, that had no effect."""
        if not settings:
            return self
        method, *stages = self.pipeline
        given = self.config.options.get(method.name, {})
        kept = {key: value for key, value in given.items() if key not in settings}
        config = attrs.evolve(
            self.config,
            temperature=None if "temperature" in settings else self.config.temperature,
            options={**self.config.options, method.name: kept},
        )
        options = {k: None if k in settings else v for k, v in method.options.items()}
        return attrs.evolve(
            self, config=config, pipeline=[attrs.evolve(method, options=options), *stages]
        )


@attrs.frozen(kw_only=True)
class Head(Scored, Facts):
    """A log without its entries."""

    fingerprint: Fingerprint
    warnings: list[RunWarning]
    log_path: str | None = None

    @property
    def name(self) -> str:
        """For a message."""
        return self.log_path or "The log"

    @property
    def warning_codes(self) -> set[str]:
        return {warning.code for warning in self.warnings}

    @property
    def pipeline_resources(self) -> list[Resource]:
        names = {layer.name for layer in self.pipeline}
        return [resource for resource in self.resources if names & set(resource.used_by)]


@attrs.frozen(kw_only=True)
class RunLog(Head):
    entries: list[LogEntry] = attrs.field(repr=False)
    is_intact: bool = attrs.field(default=True, eq=False)
    """Whether its seal held when it was read."""

    def to_corpus(self) -> Corpus:
        return Corpus(
            id=self.corpus.id,
            entries=tuple(
                Entry(e.id, e.source, tuple(e.references), e.extra) for e in self.entries
            ),
            source_locale=self.corpus.source_locale,
            target_locale=self.corpus.target_locale,
            source_script=self.corpus.source_script,
            target_script=self.corpus.target_script,
            target_name=self.corpus.target_name,
            sharing=self.corpus.sharing,
            conventions=tuple(self.corpus.conventions),
        )
