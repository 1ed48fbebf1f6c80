import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from support import codes, sentences, spoilt

REFERENCES = sentences(60)
ODD = r"a_b & $x^2$ <i>|\evil{}"


@pytest.fixture
def logs(score):
    outputs = {
        "best": spoilt(REFERENCES, 0.2),
        "near": [*spoilt(REFERENCES, 0.2)[:-1], "zzz"],
        ODD: spoilt(REFERENCES, 0.7),
    }
    flags = ("--metrics=bleu,ter,chrf",)
    return [score(own, REFERENCES, *flags, "--condition", name) for name, own in outputs.items()]


def test_markdown_has_the_best_in_bold_the_level_marked_and_the_signatures(cli, logs):
    text = cli("table", "eval/logs", "--metric=chrf,ter", "--format=markdown").stdout
    page = ElementTree.fromstring(f"<p>{MarkdownIt().enable('table').render(text)}</p>")
    best, near, odd = page.findall(".//tbody/tr")
    assert [cell.find("strong").text for cell in best[1:]] == [
        f"{logs[0]['scores'][key]:.2f}" for key in ("chrf", "ter")
    ]
    assert all(cell.text.startswith("†") for cell in near[1:])
    assert all(
        re.fullmatch(r"[\d.]+", cell.text) and "right" in cell.get("style") for cell in odd[1:]
    )
    assert all(logs[0]["signatures"][key] in text.replace("\\", "") for key in ("chrf", "ter"))


def test_latex_is_a_whole_table_in_which_names_stay_text(cli, logs):
    text = cli("table", "eval/logs", "--metric=chrf,bleu", "--format=latex").stdout
    assert text.count(r"\textbf{") == 2 and r"\begin{tabular}{lrr}" in text and r"\caption{" in text
    assert r"a\_b \& \$x\textasciicircum{}2\$ \textless{}i\textgreater{}\textbar{}" in text
    assert r"\textbackslash{}evil\{\}" in text


@pytest.mark.slow
def test_a_tasks_own_metrics_draw_no_warning_and_the_first_is_the_headline(cli, logs):
    assert codes(logs[0]) == set()
    done = cli("test", logs[0]["log_path"], "-o", "again")
    assert re.search(r"═\n  BLEU: .*\n  TER: .*\n  chrF: .*\n═", done.stdout) and not done.stderr
    done = cli("table", "eval/logs", "--json")
    assert json.loads(done.stdout)["metric"] == "bleu" and not done.stderr


@pytest.mark.slow
def test_the_plot(cli, logs):
    for name, start in (("a.svg", b"<?xml"), ("a.pdf", b"%PDF"), ("a.png", b"\x89PNG")):
        cli("table", "eval/logs", "--metric=chrf,ter", "--plot", name)
        assert Path(name).read_bytes().startswith(start)
    assert ODD in "".join(ElementTree.parse("a.svg").getroot().itertext())
    assert ".svg, .pdf or .png" in cli("table", "eval/logs", "--plot=a.json", code=2).stderr
