"""Fine-tune a Hugging Face model on a train split, and save a folder for `--method hf-model`.

    python examples/finetune.py models/azz
    mt-eval run --corpus axolotl-azz-dev --method hf-model -m models/azz

It needs the extra `hf`; see docs/installing.md.
"""

import argparse
import random
import sys
from pathlib import Path

from mt_eval_harness.corpus import read_corpus, without_overlap
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import make_private_folder
from mt_eval_harness.language import Language, language_code
from mt_eval_hf_model.training import Training


def language(locale: str | None, script: str | None) -> Language | None:
    return Language(code=language_code(locale), name=locale, script=script) if locale else None


def main(args: argparse.Namespace) -> None:
    if args.folder.exists() and (args.folder.is_file() or any(args.folder.iterdir())):
        raise InputError(f"{args.folder} is in use. Name a new folder.")
    corpus = read_corpus(args.train)
    kept = without_overlap(corpus.entries, read_corpus(args.evaluation).entries)
    print(f"Dropped {len(corpus.entries) - len(kept)} pairs that overlap {args.evaluation}.")
    pairs = [(entry.source, text) for entry in kept for text in entry.references]
    source = language(args.source_locale or corpus.source_locale, corpus.source_script)
    target = language(args.target_locale or corpus.target_locale, corpus.target_script)
    options = {name: getattr(args, name) for name in ("prompt", "source_code", "target_code")}
    training = Training(args.model, pairs, source, target, **options)
    import torch  # only now, since Training says how to install it

    if missing := training.unwritable:
        print(f"Warning: {args.model} cannot write {' '.join(missing)}", file=sys.stderr)
    if not (data := training.examples(args.max_tokens)):
        raise InputError(f"No pair is left in {args.train}. Check it, and --max-tokens.")
    print(f"Training on {len(data)} pairs; {len(pairs) - len(data)} do not fit --max-tokens.")
    make_private_folder(args.folder)  # a model can give its training text away

    torch.manual_seed(args.seed)
    rng = random.Random(args.seed)
    model = training.load()
    optimiser = torch.optim.AdamW(model.parameters(), lr=args.learning_rate)

    def padded(rows: list[list[int]], filler: int) -> torch.Tensor:
        width = max(map(len, rows))
        return torch.tensor([r + [filler] * (width - len(r)) for r in rows], device=model.device)

    for step in range(1, args.steps + 1):
        inputs, labels = zip(*rng.sample(data, min(args.batch_size, len(data))), strict=True)
        loss = model(
            input_ids=padded(inputs, training.padding),
            attention_mask=padded([[1] * len(row) for row in inputs], 0),
            labels=padded(labels, -100),
        ).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        if step in (1, args.steps) or step % 20 == 0:
            print(f"step {step}: loss {loss.item():.3f}", flush=True)

    training.save(model, args.folder)
    print(f"Next: mt-eval run --corpus {args.evaluation} --method hf-model -m {args.folder}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="where to save the model")
    parser.add_argument("--model", default="google-t5/t5-small", help="a name or a folder")
    parser.add_argument("--train", default="axolotl-azz-train", help="a corpus's name or file")
    parser.add_argument("--evaluation", help="the corpus that you will score on, to keep it out")
    for flag in ("--source-locale", "--target-locale"):
        parser.add_argument(flag, help="if the corpus does not say")
    for flag in ("--prompt", "--source-code", "--target-code"):
        parser.add_argument(flag, default="", help="as the option of hf-model")
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--batch-size", type=int, default=8)
    parser.add_argument("--learning-rate", type=float, default=5e-4)
    parser.add_argument("--max-tokens", type=int, default=128, help="longer pairs are left out")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if min(arguments.steps, arguments.batch_size, arguments.learning_rate) <= 0:
        parser.error("--steps, --batch-size and --learning-rate must be above 0")
    if not arguments.evaluation and arguments.train != parser.get_default("train"):
        parser.error("give --evaluation too, so that its entries are kept out of training")
    arguments.evaluation = arguments.evaluation or "axolotl-azz-dev"
    try:
        main(arguments)
    except InputError as error:
        parser.exit(2, f"Error: {error}\n")
