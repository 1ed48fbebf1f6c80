"""Tiny models with random weights and real architectures, one token to a letter."""

import string
from importlib.util import find_spec

import pytest

from support import need

SIZES = {"d_model": 32, "encoder_layers": 1, "decoder_layers": 1, "max_position_embeddings": 64}
SIZES |= {f"{side}_ffn_dim": 64 for side in ("encoder", "decoder")}
SIZES |= {f"{side}_attention_heads": 2 for side in ("encoder", "decoder")}


@pytest.fixture(scope="session")
def hf():
    need(find_spec("torch") and find_spec("transformers"), "the extra `hf`")
    import torch
    import transformers

    torch.set_num_threads(1)
    return transformers


@pytest.fixture(scope="session")
def tiny(hf, tmp_path_factory):
    """Folders by kind."""
    import torch
    from tokenizers import Tokenizer, decoders, models

    signs = ["<s>", "<pad>", "</s>", "<unk>", *string.ascii_letters, *" ▁:.,\n"]

    def numbered(*more):
        return {sign: number for number, sign in enumerate([*signs, *more])}

    def letters(*more):
        backend = Tokenizer(models.BPE(numbered(), [], unk_token="<unk>"))
        backend.decoder = decoders.Fuse()
        special = {"eos_token": "</s>", "unk_token": "<unk>", "extra_special_tokens": list(more)}
        return hf.PreTrainedTokenizerFast(tokenizer_object=backend, **special)

    codes = ["spa_Latn", "quy_Latn", "ace_Latn", "ace_Arab"]
    nllb = hf.NllbTokenizer(vocab=numbered(*codes), merges=[], extra_special_tokens=codes)
    ids = {"vocab_size": 80, "bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    gpt = hf.GPT2Config(n_embd=32, n_layer=1, n_head=2, n_positions=64, **ids)
    gpt.initializer_range = 0.5  # so that outputs differ with the input
    marian = hf.MarianConfig(**SIZES, **ids, decoder_start_token_id=1, forced_eos_token_id=2)
    torch.manual_seed(0)
    kinds = {
        "causal": (hf.GPT2LMHeadModel(gpt), letters()),
        "nllb": (hf.M2M100ForConditionalGeneration(hf.M2M100Config(**SIZES, **ids)), nllb),
        "opus": (hf.MarianMTModel(marian), letters(">>quy<<", ">>ayr<<")),
    }
    folders = {kind: tmp_path_factory.mktemp(kind) for kind in kinds}
    for kind, parts in kinds.items():
        for part in parts:
            part.save_pretrained(folders[kind])
    return folders
