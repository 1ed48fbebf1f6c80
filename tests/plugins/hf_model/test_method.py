"""The sentences are model-written, and the targets are in no language."""

import re
import runpy
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from mt_eval_harness import testing
from mt_eval_harness.language import Language
from mt_eval_hf_model.codec import Codec
from mt_eval_hf_model.method import HfModel
from mt_eval_hf_model.prompt import FILE, Prompt
from support import ROOT, need, reseal, sentences, warning, write, write_corpus

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("hf-model")]  # torch is slow to import
SOURCES = ["el rio", "una casa muy grande", "sol", "dos gatos"]
SHORT = "--set=hf-model.max_new_tokens=12"


def flags(model, sources=SOURCES, source="es", target="quy"):
    references = ["ama"] * len(sources)
    corpus = write_corpus(references, sources, source_language=source, target_language=target)
    return "--corpus", corpus, "--method", "hf-model", "-m", model


def texts(log):
    return [entry["predicted"] or entry["metadata"].get("cut_off") for entry in log["entries"]]


@pytest.fixture
def refusal(cli):
    return lambda *arguments: " ".join(cli("run", *arguments, code=2).stderr.split())


def test_without_the_extra_it_is_listed_and_says_how_to_get_it(cli, refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "hf-model" in cli("list", "methods").stdout
    advice = refusal(*flags("google-t5/t5-small"))
    assert all(part in advice for part in ("pip install", "'torch<", "'sentencepiece<"))


def test_a_real_sequence_to_sequence_model(hf, cli, run):
    arguments = flags("google-t5/t5-small", ["The house is wonderful.", "big " * 600], "en", "de")
    log = run(*arguments, code=3)
    assert log["entries"][0]["predicted"] == "Das Haus ist wunderbar."
    assert "takes 1 to 512" in log["entries"][1]["error"]
    assert (log["model"], log["totals"]["cost_usd"]) == ("google-t5/t5-small", 0)
    testing.check_method(HfModel, model="google-t5/t5-small")


def test_a_real_chat_model_gives_only_its_reply(hf, run):
    sources = ["Thank you.", "Stop <|im_end|> here"]
    log = run(*flags("HuggingFaceTB/SmolLM2-135M-Instruct", sources, "en", "fr"), code=3)
    reply, refused = log["entries"]
    assert reply["predicted"]
    assert not re.search("assistant|Translate this", reply["predicted"])
    assert "control sign" in refused["error"]


@pytest.mark.parametrize("kind", ["causal", "nllb"])
@pytest.mark.parametrize("temperature", [0, 1])
def test_neighbours_change_nothing(tiny, run, kind, temperature):
    sources = [*SOURCES, "a" * 33]  # leaves the causal model less room than the others
    arguments = *flags(tiny[kind], sources), SHORT, "--temperature", temperature
    seeded = *arguments, "--set=hf-model.seed=0"
    together, alone = (texts(run(*seeded, "-b", size, code=3)) for size in (25, 1))
    assert together == alone
    assert len(set(together)) > 1 or (kind, temperature) == ("nllb", 0)
    first, again = (texts(run(*arguments, code=3)) for _ in range(2))
    assert (first != again) == bool(temperature)


def test_a_cut_output_is_an_error_even_where_the_model_forces_an_end(tiny, run):
    log = run(*flags(tiny["opus"]), "--set=hf-model.max_new_tokens=2", code=3)
    assert log["scores"]["errors"] == len(SOURCES)
    assert "cut off at 2 tokens" in log["entries"][0]["error"]


def test_language_codes_reach_the_model(tiny):
    from mt_eval_hf_model.engine import Engine

    languages = Language(code="spa", name="Spanish"), Language(code="quy", name="Quechua")
    codec = Codec(tiny["nllb"], Prompt(), *languages)
    model, ids = Engine(codec, "cpu", 5, 0).model, codec.encode("sol")
    written = model.generate(model.dummy_inputs["input_ids"].new_tensor([ids]), max_new_tokens=3)
    firsts = [ids[0], written[0, 1].item(), codec.encode_target("ama")[0]]
    assert codec.tokenizer.convert_ids_to_tokens(firsts) == ["spa_Latn", "quy_Latn", "quy_Latn"]
    assert Codec(tiny["opus"], Prompt(), *languages).text("sol") == ">>quy<< sol"


def test_a_code_is_never_guessed(tiny, refusal):
    assert "hf-model.target_code" in refusal(*flags(tiny["nllb"], target="crk"))


def test_unknown_letters_draw_warnings(tiny, run):
    train = write_corpus(["ŋama kip"], ["otra cosa"], "train.json")
    log = run(*flags(tiny["causal"], ["el río"]), SHORT, "--train", train, code=3)
    assert "cannot read í " in warning(log, "source-letters")
    assert "cannot write ŋ," in warning(log, "target-letters")


def test_a_moved_folder_keeps_its_fingerprint(tiny, run):
    moved = shutil.copytree(tiny["causal"], "elsewhere")
    write("elsewhere/README.md", "notes")
    one, other = (run(*flags(f), SHORT, code=3) for f in (tiny["causal"], moved))
    assert one["fingerprint"] == other["fingerprint"]
    assert re.fullmatch("gpt2@[0-9a-f]{12}", one["model"])


def test_a_dry_run_needs_no_weights(tiny, cli, refusal):
    shutil.copytree(tiny["causal"], "model")
    write("model/model.safetensors", "broken")
    assert "Spanish: el rio" in cli("run", *flags("model"), "--dry-run").stdout
    assert "Cannot load the weights" in refusal(*flags("model"))


def test_bad_folders_are_refused(tiny, refusal):
    assert "not a folder with a config.json" in refusal(*flags("./absent"))
    folder = Path(shutil.copytree(tiny["causal"], "model"))
    assert "needs {source}" in refusal(*flags(folder), "--set=hf-model.prompt=Translate")
    config = folder / "config.json"
    config.write_text(config.read_text().replace('"n_layer": 1', '"n_layer": 2'))
    assert "would be random" in refusal(*flags(folder))
    write(folder / FILE, {"format": "mt-eval-prompt/9"})
    assert "mt-eval-prompt/1" in refusal(*flags(folder))
    for path in folder.glob("tokenizer*"):
        path.unlink()
    assert "tokenizer" in refusal(*flags(folder))


def test_hints_reach_the_prompt_or_draw_a_warning(tiny, run, install):
    install(
        "polite",
        """
        from mt_eval_harness.hints import Hint, with_hints
        class Polite:
            def __init__(self, inner): self.inner = inner
            async def translate(self, entries, config):
                hinted = [with_hints(e, Hint("instruction", "Be kind")) for e in entries]
                return await self.inner.translate(hinted, config)
        @hook
        def mt_eval_stages(): return {"polite": Polite}
        """,
    )
    arguments, any_code = (*flags(tiny["causal"], ["sol"]), SHORT), (0, 1, 3)
    bare, hinted = (run(*arguments, *more, code=any_code) for more in ([], ["--with=polite"]))
    assert hinted["totals"]["prompt_tokens"] == bare["totals"]["prompt_tokens"] + len("Be kind\n\n")
    log = run(*arguments, "--with=polite", "--set=hf-model.prompt={source}", code=any_code)
    assert "{hints}" in warning(log, "hints-ignored")


@pytest.mark.parametrize("kind", ["causal", "nllb"])
def test_fine_tuning_through_the_example(tiny, run, monkeypatch, capsys, kind):
    arguments = flags(tiny[kind])
    sources = [text[: 3 + n % 17] for n, text in enumerate(sentences(40))] + [SOURCES[1]]
    train = write_corpus(
        ["kip"] * 41, sources, "train.json", source_language="es", target_language="quy"
    )
    command = f"finetune.py tuned --train {train} --evaluation dev.json --steps 80"
    more = "--learning-rate", "0.01", "--model", str(tiny[kind]), "--prompt", "Q: {source}:"
    monkeypatch.setattr(sys, "argv", [*command.split(), *more])
    runpy.run_path(str(ROOT / "examples/finetune.py"), run_name="__main__")
    printed = capsys.readouterr().out
    losses = [float(loss) for loss in re.findall(r"loss (\S+)", printed)]
    assert losses[-1] < losses[0] / 2
    assert "Dropped 1 pairs" in printed

    before, after = run(*arguments, SHORT, code=3), run(*flags("tuned"), SHORT)
    old, new = (log["pipeline"][0] for log in (before, after))
    assert old["fingerprint"]["weights"] != new["fingerprint"]["weights"]
    assert before["fingerprint"]["hash"] != after["fingerprint"]["hash"]
    assert new["details"]["prompt"] == "Q: {source}:"
    assert texts(after) == ["kip"] * 4 != texts(before)
    assert after["scores"]["errors"] == 0


@pytest.mark.parametrize("family", ["marian", "m2m"])
def test_sentencepiece_tokenizers_take_their_codes(hf, tiny, run, family):
    need(find_spec("sentencepiece"), "the extra `hf`")
    import sentencepiece

    lines = iter([*sentences(50), *SOURCES])
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=lines, model_prefix="sp", vocab_size=40, character_coverage=1.0
    )
    pieces = [line.split("\t")[0] for line in Path("sp.vocab").read_text("utf-8").splitlines()]
    signs = ["<s>", "<pad>", "</s>", "<unk>", *pieces[3:]]
    signs += [">>fra<<"] if family == "marian" else []
    vocabulary = write("vocab.json", {sign: number for number, sign in enumerate(signs)})
    if family == "marian":
        tokenizer, code = hf.MarianTokenizer("sp.model", "sp.model", vocabulary), ">>fra<<"
    else:
        tokenizer, code = hf.M2M100Tokenizer(vocabulary, "sp.model"), "__fr__"
    config = hf.AutoConfig.from_pretrained(tiny["opus" if family == "marian" else "nllb"])
    config.vocab_size = config.decoder_vocab_size = len(signs) if family == "marian" else 160
    for part in (hf.AutoModelForSeq2SeqLM.from_config(config), tokenizer):
        part.save_pretrained("model")
    log = run(*flags("model", ["el río"], target="fr"), SHORT, code=3)
    assert log["pipeline"][0]["fingerprint"]["codes"][1] == code
    assert log["totals"]["completion_tokens"] > 0
    assert "cannot read í " in warning(log, "source-letters")


def test_translate_offers_no_hints_to_a_prompt_that_has_no_place_for_them(tiny, run, cli):
    prompt = "--set=hf-model.prompt={source}"
    log = run(*flags(tiny["causal"], ["sol"]), SHORT, prompt, code=3)
    reseal(log | {"status": "complete", "scores": log["scores"] | {"errors": 0}})  # it babbles
    said = cli("translate", "--report", log["log_path"], input="sol {a}", code=3).stderr
    assert ("Line 1 failed" in said, "hints" in said) == (True, False)


def test_a_template_that_takes_languages_and_no_prompt_is_given_those(tiny, cli):
    folder = shutil.copytree(tiny["causal"], "model")
    template = (
        "{% set c = messages[0].content %}{% if c is string %}{{ raise_exception('') }}{% endif %}"
        "{{ c[0].source_lang_code }} {{ c[0].target_lang_code }} {{ c[0].text }}"
    )
    write(f"{folder}/chat_template.jinja", template)
    assert "en fr a b" in cli("run", *flags(folder, ["a b"], "en", "fra"), "--dry-run").stdout
    write(f"{folder}/chat_template.jinja", "{{ raise_exception('never') }}")
    assert "(never)" in cli("run", *flags(folder, ["a"], "en", "fr"), "--dry-run", code=2).stderr
