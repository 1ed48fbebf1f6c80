# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = ["unbabel-comet==2.2.7", "transformers==4.57.6", "setuptools<82"]
# ///
"""COMET, AfriCOMET or SSA-COMET for the metric `program`, in an environment of its own.

    mt-eval test LOG --set program.run='uv run --no-project examples/comet.py MODEL'

MODEL is a checkpoint's file, or a name on Hugging Face: Unbabel/wmt22-comet-da,
masakhane/africomet-stl-1.1 or McGill-NLP/ssa-comet-mtl. Mind each model's licence. Its scores say
little about a language that it was not trained on.
"""

import argparse
import contextlib
import hashlib
import json
import sys
from importlib.metadata import version
from pathlib import Path


def scores(checkpoint, entries, batch_size, gpus):
    """An empty output scores 0, since COMET would give it a middling score."""
    from comet import load_from_checkpoint

    samples = [{"src": e["source"], "mt": e["predicted"], "ref": e["reference"]} for e in entries]
    said = [sample for sample in samples if sample["mt"].strip()]
    model = load_from_checkpoint(checkpoint)
    found = iter(model.predict(said, batch_size=batch_size, gpus=gpus).scores if said else ())
    return [next(found) if sample["mt"].strip() else 0.0 for sample in samples]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("model", nargs="?", default="Unbabel/wmt22-comet-da")
    parser.add_argument("--batch-size", type=int, default=16)
    parser.add_argument("--gpus", type=int, default=0)
    arguments = parser.parse_args()
    entries = [json.loads(line) for line in sys.stdin]

    # This file has the library's name, and would be imported in its place.
    sys.path = [
        place for place in sys.path if Path(place).resolve() != Path(__file__).resolve().parent
    ]
    with contextlib.redirect_stdout(sys.stderr):
        from comet import download_model

        is_file = Path(arguments.model).is_file()
        checkpoint = arguments.model if is_file else download_model(arguments.model)
        found = scores(checkpoint, entries, arguments.batch_size, arguments.gpus)
    with Path(checkpoint).open("rb") as file:
        weights = hashlib.file_digest(file, "sha256").hexdigest()[:12]
    name = Path(checkpoint).name if is_file else arguments.model
    signature = f"{name}|weights:{weights}|comet:{version('unbabel-comet')}"
    for score in found:
        print(json.dumps({"score": score, "signature": signature}))


if __name__ == "__main__":
    main()
