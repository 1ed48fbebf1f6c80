"""--keep-empty: every row is scored, as shared tasks do."""

import pytest
import sacrebleu

from support import codes, sentences, shared, warning, write

PUBLISHED = {"aym": (32.63, 34.28), "bzd": (22.65, 25.03), "hch": (27.98, 27.98)}


@pytest.mark.slow
@pytest.mark.parametrize("code", PUBLISHED)
def test_the_published_figures_of_a_shared_task_come_out(run, code):
    folder = shared(f"americasnlp/{code}")
    files = "--source-file", folder / "dev.es", "--reference-file", folder / f"dev.{code}"
    for system, figure in zip(("helsinki", "sheffield"), PUBLISHED[code], strict=True):
        flags = "--hypotheses", folder / f"dev.{system}", "--metrics=chrf_plus_plus"
        assert round(run(*files, *flags, "--keep-empty")["scores"]["chrf_plus_plus"], 2) == figure


@pytest.fixture
def rows():
    sources, references, outputs = sentences(20, 1), sentences(20, 2), sentences(20, 2)
    sources[3] = references[5] = sources[7] = references[7] = outputs[7] = ""
    for name, lines in {"dev.es": sources, "dev.xx": references, "out.txt": outputs}.items():
        write(name, "\n".join(lines) + "\n")
    return references, outputs


FILES = "--source-file=dev.es", "--reference-file=dev.xx"


def test_scores_are_sacrebleus_over_every_row(run, rows):
    references, outputs = rows
    dropped = run(*FILES, "--hypotheses=out.txt")
    assert "--keep-empty" in warning(dropped, "empty-source")
    assert "--keep-empty" in warning(dropped, "empty-reference")
    log = run(*FILES, "--hypotheses=out.txt", "--keep-empty", "--metrics=default,ter")
    assert (dropped["scores"]["total"], log["scores"]["total"]) == (17, 20)
    for key, metric in {
        "chrf_plus_plus": sacrebleu.CHRF(word_order=2),
        "bleu": sacrebleu.BLEU(),
        "ter": sacrebleu.TER(),
    }.items():
        assert log["scores"][key] == pytest.approx(metric.corpus_score(outputs, [references]).score)
    assert log["scores"]["exact_match_rate"] == 18 / 20  # nothing is no match for nothing
    assert "metric-failed" not in codes(log)


def test_no_method_is_asked_to_translate_nothing(cli, run, rows):
    write(
        "own.py",
        "class Own:\n  async def translate(self, entries, config):\n"
        "    return [{'id': e['id'], 'predicted': e['source'][0]} for e in entries]",
    )
    kept = run(*FILES, "--method=own.py:Own", "--keep-empty")
    assert (kept["scores"]["errors"], kept["entries"][3]["predicted"]) == (0, "")
    other = run(*FILES, "--method=own.py:Own")
    assert "--keep-empty" in cli("compare", kept["log_path"], other["log_path"], code=2).stderr
    assert "cross-validated" in codes(
        run(*FILES, "--method=learned-lexicon", "--keep-empty", "--folds=2")
    )
