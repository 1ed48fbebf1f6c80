"""What only the logs and boards of release 0.1.0 need: how it chose a table's columns.

It is used only where a pinned hash confirms the result, so it has none of that release's refusals
and notes. Its results must never change.
"""

from mt_eval_harness._corpora.columns import Columns, given, id_column
from mt_eval_harness._corpora.contents import counts_rows, sample, share
from mt_eval_harness._corpora.names import ABOUT, SOURCE, languages_of, named
from mt_eval_harness._corpora.table import ReadOptions, Table
from mt_eval_harness.language import language_code


def find(table: Table, options: ReadOptions) -> Columns:
    config, id_ = options.config, id_column(table)
    roles = [name for name in options.targets if name != "trg"]
    source = given(table, config.source_field, options, "--source-field")[:1]
    chosen = given(table, config.target_field, options, "--target-field")
    free = [name for name in table.columns if name not in (id_, *source, *chosen)]
    if not table.named and free[1:] and counts_rows(table, free[0]) and is_text(table, free[1]):
        id_, free = free[0], free[1:]
    tags = languages_of(free, config, is_loose=True) if table.named else {}
    # It knew no code with more than one thing around it, such as `sentence_eng_Latn`.
    languages = {n: tag.language for n, tag in tags.items() if not (tag.subtags and len(n) > 8)}
    order = list(dict.fromkeys(languages.values()))
    pair = [language_code(locale or "") for locale in (config.source_locale, config.target_locale)]
    if len(order) != 2:
        order = pair if set(pair) <= set(order) else []
    elif pair[0] == order[1] or pair[1] == order[0]:
        order.reverse()
    if order and not (source or chosen or (named(free, SOURCE[:2]) and named(free, roles))):
        source, chosen = ([n for n in languages if languages[n] == code] for code in order)

    def pick(rivals: list[list[str]]) -> list[str]:
        rivals = list(filter(None, rivals))
        return next(iter([found for found in rivals if is_text(table, found[0])] or rivals), [])

    chosen = chosen or pick([named(free, [name]) for name in roles])
    unnamed = [[name] for name in languages if chosen and not named([name], (*SOURCE, *roles))]
    source = source or pick([named(free, [name])[:1] for name in SOURCE] + unnamed)
    rest = [name for name in free if name not in (*source, *chosen) and not named([name], ABOUT)]
    if table.named and len(rest) > (1 if source or chosen else 2):
        rest = [name for name in rest if is_text(table, name)]
    return Columns(id_, next(iter(source or rest), None), chosen or rest[-1:])


def is_text(table: Table, column: str) -> bool:
    values = sample(table, column)
    distinct, are_short = len(set(values)), all(len(v) <= 4 and v[0].isupper() for v in values)
    is_varied = distinct > max(0.2 * len(values), len(values) > 2)
    are_tags = distinct < len(values) and are_short
    return is_varied and not are_tags and share(table, column, r"\d\Z") < 0.9
