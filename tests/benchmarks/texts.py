"""Writes the texts of speed.py: python tests/benchmarks/texts.py AMERICASNLP_FOLDER SIZE..."""

import random
import sys
from pathlib import Path
from statistics import mean

LENGTH = 110


def write_texts(folder, size):
    """Real sentences, joined in seeded pairs to about LENGTH characters; two systems that err."""
    rng = random.Random(0)
    pairs = [
        pair
        for code in ("aym", "bzd", "hch")
        for pair in zip(
            *(
                (folder / code / f"train.{side}").read_text("utf-8").split("\n")
                for side in ("es", code)
            ),
            strict=True,
        )
        if all(15 < len(text.strip()) < LENGTH for text in pair)
    ]
    words = [word for _, target in pairs for word in target.split()]
    sides = {"src": [], "ref": [], "a": [], "b": []}
    for _ in range(size):
        source = reference = ""
        while len(reference) < LENGTH - 25:
            more = rng.choice(pairs)
            source, reference = f"{source} {more[0].strip()}", f"{reference} {more[1].strip()}"
        sides["src"].append(source.strip())
        sides["ref"].append(reference.strip())
        for name, wrong in (("a", 0.4), ("b", 0.42)):
            sides[name].append(
                " ".join(
                    rng.choice(words) if rng.random() < wrong else w for w in reference.split()
                )
            )
    for name, lines in sides.items():
        Path(f"{name}{size}").write_text("\n".join(lines) + "\n", "utf-8")
    return mean(map(len, sides["ref"]))


for size in sys.argv[2:]:
    length = write_texts(Path(sys.argv[1]), int(size))
print(f"References have {length:.0f} characters on average.", flush=True)
