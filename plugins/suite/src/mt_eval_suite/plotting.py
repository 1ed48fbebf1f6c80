"""The table as a figure: each score with its interval."""

import io
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import write_bytes
from mt_eval_harness.installation import install_command
from mt_eval_suite.tables import Data

_ACROSS = 4  # panels
# A name is text and no formula. Letters stay letters, as publishers ask.
_STYLE: Any = {"text.parse_math": False, "svg.fonttype": "none", "pdf.fonttype": 42, "font.size": 9}


def check(path: Path) -> None:
    if path.suffix.lower() not in (".svg", ".pdf", ".png") or not path.parent.is_dir():
        raise InputError(
            f"Cannot draw {path}. Give --plot a .svg, .pdf or .png file in a folder that exists."
        )
    if not find_spec("matplotlib"):
        raise InputError(
            f"--plot needs matplotlib. Run:\n  {install_command('mt_eval_suite', 'plot')}"
        )


def draw(results: Sequence[Data], path: Path) -> None:
    """A panel for each metric on each corpus, and for its mean over several."""
    import matplotlib
    from matplotlib.figure import Figure

    names = [system["name"] for system in results[0]["systems"]]
    corpora = [*results[0]["corpora"], *[None] * (len(results[0]["corpora"]) > 1)]
    panels = [(result, corpus) for result in results for corpus in corpora]
    across = min(_ACROSS, len(corpora) if len(corpora) > 1 else len(panels))
    down = -(-len(panels) // across)
    size = 0.075 * max(map(len, names)) + 2.6 * across, (0.9 + 0.26 * len(names)) * down
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=size, layout="constrained")
        places = list(figure.subplots(down, across, sharey=True, squeeze=False).flat)
        for axes, (result, corpus) in zip(places, panels, strict=False):
            _panel(axes, result, corpus, names)
        for axes in places[len(panels) :]:
            axes.remove()
        figure.savefig(image := io.BytesIO(), format=path.suffix[1:].lower(), dpi=200)
    write_bytes(path, image.getvalue())


def _panel(axes: Any, result: Data, corpus: str | None, names: Sequence[str]) -> None:
    for system in result["systems"]:
        score = system["scores"][corpus] if corpus else system["mean"]
        figures = system["cells"].get(corpus, {}) if corpus else system
        row = names.index(system["name"])
        if score is not None:
            colour = "#0b6b66" if (figures.get("rank") or [0])[0] == 1 else "#777777"
            if figures.get("interval"):
                axes.plot(figures["interval"], [row, row], color=colour, marker="|")
            axes.plot(score, row, "o", color=colour, markersize=4)
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.set_title(corpus or "Mean")
    way = "" if result["higher_is_better"] else "; lower is better"
    axes.set_xlabel(f"{result['label']} (95% interval{way})")
    axes.grid(axis="x", color="#e4e4e4")
    axes.spines[["top", "right"]].set_visible(False)
