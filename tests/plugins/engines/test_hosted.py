"""Against simulated servers. No hosted service has been reached."""

from pathlib import Path

import pytest
from aiohttp import web

from engine_server import KEY, KEY_NAMES, Engines, error
from llm_server import SOURCES, translation
from support import codes, warning, write, write_corpus

each_engine = pytest.mark.parametrize("engine", KEY_NAMES)
PRICES = {"google": 20, "microsoft": 10, "deepl": 25, "libretranslate": 0}


@pytest.fixture
def service(monkeypatch):
    for name in KEY_NAMES.values():
        monkeypatch.setenv(name, KEY)
    with Engines() as running:
        yield running


@pytest.fixture
def flags(service):
    def make(engine, sources=SOURCES, **dataset):
        about = {"source_language": "es", "target_language": "qu"} | dataset
        corpus = write_corpus(list(map(translation, sources)), sources, **about)
        own = f"--set={engine}.base_url={service.root}", f"--set={engine}.backoff=0.001"
        return "--corpus", corpus, "--method", engine, "--metrics=exact_match_rate", *own

    return make


def perfect(log):
    return log["scores"]["exact_match_rate"] == 1


@each_engine
def test_plain_text_comes_back_with_its_cost_and_is_paid_for_once(service, run, flags, engine):
    sources = ["K'iche' & <b>co</b>", "dos\nlíneas", "ᐊᑎᒼ 😀", "dos\nlíneas"]
    first, again = run(*flags(engine, sources)), run(*flags(engine, sources))
    assert perfect(first)
    assert perfect(again)
    assert service.sent == [sources[:3]] * (1 if PRICES[engine] else 2)  # a free one is probed
    details, characters = first["pipeline"][0]["details"], len("".join(sources[:3]))
    assert (details["characters"], details["dates"]) == (characters, [first["created"][:10]])
    cost = pytest.approx(characters * PRICES[engine] / 1e6)
    assert first["totals"]["cost_usd"] == first["totals"]["spent_usd"] == cost
    assert (again["totals"]["cost_usd"], again["totals"]["spent_usd"]) == (cost, 0)
    assert "language-code" not in codes(first)


@pytest.mark.slow
@each_engine
def test_no_request_is_over_a_limit(service, run, flags, engine):
    sources = [f"{n}" for n in range(1100)] + [f"{n}" + "😀" * 3000 for n in range(12)]
    log = run(*flags(engine, sources), "-b2000")
    assert perfect(log)
    assert log["totals"]["requests"] == len(service.sent)  # the server lists none that it refuses


@each_engine
def test_a_variety_takes_a_broader_code_with_a_warning(service, run, flags, engine):
    said = warning(run(*flags(engine, target_language="quy")), "language-code")
    assert "Ayacucho Quechua (quy) is sent as qu" in said
    assert service.pairs == [("ES", "QU") if engine == "deepl" else ("es", "qu")]


@each_engine
def test_a_language_that_is_not_listed_is_refused_before_spending(service, cli, run, flags, engine):
    command = flags(engine, target_language="crk")
    assert "into Plains Cree (crk)" in cli("run", *command, code=2).stderr
    assert "It has" in cli("run", *command, f"--set={engine}.target_code=cr", code=2).stderr
    assert service.sent == []
    assert perfect(run(*command, f"--set={engine}.target_code=AY"))


def test_withdrawn_codes_are_known_and_come_second(service, run, flags):
    service.languages = ["iw", "he", "jw"]
    run(*flags("google", source_language="heb", target_language="jv"))
    assert service.pairs == [("he", "jw")]


def test_directions_and_variants(service, cli, run, flags):
    cli("run", *flags("libretranslate", source_language="en", target_language="es"), code=2)
    assert "en-gb" in warning(run(*flags("deepl", target_language="en")), "language-code")
    service.has_v3 = False
    run(*flags("deepl"))
    assert service.pairs == [("ES", "EN-US"), ("ES", "QU")]


@pytest.mark.parametrize(
    ("engine", "code", "message"),
    [
        *[(engine, code, "later") for engine in KEY_NAMES for code in (429, 503)],
        ("google", 403, "User Rate Limit Exceeded"),
        ("microsoft", 408001, "being prepared"),
        ("deepl", 529, "too many"),
    ],
)
def test_a_passing_fault_is_retried(service, run, flags, engine, code, message):
    service.script = [lambda _: error(engine, code, message)] * 2
    assert perfect(run(*flags(engine)))
    assert service.sent == [SOURCES] * 3


@pytest.mark.parametrize(
    ("engine", "code", "message"),
    [
        ("google", 400, "Too many text segments"),
        ("microsoft", 400050, "The input text is too long."),
        ("deepl", 413, "Too large"),
        ("libretranslate", 400, "Invalid request: request (4) exceeds text limit (2)"),
    ],
)
def test_a_text_that_is_too_large_fails_alone(service, run, flags, engine, code, message):
    service.default = lambda texts: error(engine, code, message) if SOURCES[2] in texts else None
    errors = [entry["error"] for entry in run(*flags(engine), code=3)["entries"]]
    assert errors == [None, None, f"HTTP {str(code)[:3]}: {message}", None]


@pytest.mark.parametrize(
    ("engine", "code", "message", "says"),
    [
        ("google", 403, "Daily Limit Exceeded", "quota"),
        ("google", 400, "Bad language pair", "the codes"),
        ("microsoft", 403001, "free quota", "quota at microsoft"),
        ("microsoft", 400036, "The target language is not valid.", "not valid"),
        ("deepl", 456, "Exceeded", "quota"),
        ("libretranslate", 403, "Too many request limits violations", "violations"),
        ("libretranslate", 400, "Please contact the operator to get an API key", "wants a key"),
    ],
)
def test_a_fatal_fault_stops_and_keeps_the_rest(service, run, flags, engine, code, message, says):
    service.script = [lambda _: None, lambda _: error(engine, code, message)]
    log = run(*flags(engine), "-b1", "-c1", code=1)
    assert (says in warning(log, "partial"), len(service.sent)) == (True, 2)
    assert perfect(run(*flags(engine), "-b1", "-c1"))
    assert len(service.sent) == (5 if PRICES[engine] else 6)


@each_engine
def test_a_reply_of_the_wrong_shape_shifts_nothing(service, run, flags, engine):
    service.script = [lambda _: web.Response(text="<html>"), lambda _: web.json_response([7])]
    service.script += [lambda texts: texts[1:]]
    assert perfect(run(*flags(engine)))


def test_a_server_that_always_fails_stops_the_run_early(service, run, flags):
    service.default = lambda _: error("google", 500, "down")
    log = run(*flags("google", [f"{n}" for n in range(1000)]), code=1)
    assert "in a row" in warning(log, "partial")
    assert len(service.sent) <= 10 * 5


@each_engine
def test_keys(service, cli, run, flags, engine, monkeypatch):
    service.default = lambda _: error(engine, 500, f"{KEY} broke us")
    assert KEY not in cli("run", *flags(engine), code=3).output + str(service.urls)
    assert not [f for f in Path("eval").rglob("*.*") if KEY.encode() in f.read_bytes()]
    monkeypatch.setenv(KEY_NAMES[engine], "wrong")
    assert KEY_NAMES[engine] in warning(run(*flags(engine), code=1), "partial")
    monkeypatch.delenv(KEY_NAMES[engine])
    if engine != "libretranslate":
        assert f"{KEY_NAMES[engine]} not set" in cli("run", *flags(engine), code=2).stderr


def test_microsofts_region_is_sent(service, run, flags, monkeypatch):
    monkeypatch.setenv("MICROSOFT_TRANSLATOR_REGION", "westeurope")
    run(*flags("microsoft"))
    assert service.headers[0]["Ocp-Apim-Subscription-Region"] == "westeurope"


def test_deepls_free_plan_gets_only_text_that_may_be_trained_on(
    service, cli, run, flags, monkeypatch
):
    monkeypatch.setenv("DEEPL_API_KEY", f"{KEY}:fx")
    for extra in ("--no-cache", "--dry-run", "--set=deepl.vouch_host=127.0.0.1"):
        assert "free plan" in cli("run", *flags("deepl"), extra, code=2).stderr
    assert service.sent == []
    assert run(*flags("deepl", sharing="open"))["totals"]["cost_usd"] == 0
    assert perfect(run(*flags("deepl"), "--set=deepl.allow_training=true"))
    plan = cli("run", *flags("deepl", sharing="open")[:4], "--dry-run").stdout
    assert "https://api-free.deepl.com" in plan


@each_engine
def test_another_machine_needs_terms_that_allow_it(service, cli, flags, engine):
    remote = f"--set={engine}.base_url=https://mt.example", "--dry-run"
    assert "vouch_host=mt.example" in cli("run", *flags(engine), *remote, code=2).stderr
    cli("run", *flags(engine), *remote, f"--set={engine}.vouch_host=other.example", code=2)
    vouched = *remote, f"--set={engine}.vouch_host=mt.example"
    cli("run", *flags(engine), *vouched)
    assert "local-only" in cli("run", *flags(engine, sharing="local-only"), *vouched, code=2).stderr
    cli("run", *flags(engine)[:4], "--dry-run")


def test_the_cap_and_the_dry_run(service, cli, run, flags):
    command = *flags("google", [f"{n}" * 1000 for n in range(5)]), "-b1"
    assert "$0.10" in cli("run", *command, "--dry-run").stdout
    log = run(*command, "--max-cost=0.05", code=1)
    assert (log["totals"]["spent_usd"], len(service.sent)) == (pytest.approx(0.04), 2)
    assert "$0.06" in cli("run", *command, "--dry-run").stdout
    assert perfect(run(*command, "--max-cost=0.06"))


def test_a_log_is_rebuilt_only_with_consent_to_its_address(service, cli, run, flags):
    command = "translate", "--report", run(*flags("google"))["log_path"]
    assert "--trust" in cli(*command, input="Hola {n}", code=2).stderr
    assert cli(*command, "--trust", input="Hola {n}").stdout == "hOLA {n}\n"


def test_a_file_to_translate_brings_its_own_terms(service, cli, run, flags, monkeypatch):
    monkeypatch.setenv("DEEPL_API_KEY", f"{KEY}:fx")
    log = run(*flags("deepl", sharing="open"))["log_path"]
    command = "translate", "--trust", "--report", log, write("app.json", {"sharing": "Compartir"})
    write("app.json.terms.json", {"sharing": "no-training"})
    assert "free plan" in cli(*command, code=2).stderr
    assert service.sent == [SOURCES]
    write("app.json.terms.json", {"sharing": "open"})
    assert "cOMPARTIR" in cli(*command).stdout


def test_useless_replies_are_in_the_cost(service, run, flags):
    service.default = lambda texts: []
    totals = run(*flags("google"), code=3)["totals"]
    assert totals["cost_usd"] == pytest.approx(totals["spent_usd"]) != 0


def test_deepls_own_client_takes_the_simulation(service):
    import deepl

    client = deepl.Translator(KEY, server_url=service.root)
    made = client.translate_text(["Uno", "Dos"], source_lang="ES", target_lang="QU")
    assert [result.text for result in made] == ["uNO", "dOS"]
    assert "QU" in [language.code for language in client.get_target_languages()]
    service.default = lambda _: error("deepl", 456, "Exceeded")
    with pytest.raises(deepl.QuotaExceededException):
        client.translate_text("a", source_lang="ES", target_lang="QU")
    with pytest.raises(deepl.AuthorizationException):
        deepl.Translator("x", server_url=service.root).translate_text("a", target_lang="QU")


def test_googles_own_client_takes_the_simulation(service):
    """It also shows that a key may go in the header, and so in no URL."""
    from google.api_core.exceptions import Forbidden
    from google.auth.api_key import Credentials
    from google.cloud.translate_v2 import Client

    client = Client(credentials=Credentials(KEY), client_options={"api_endpoint": service.root})
    pair = {"source_language": "es", "target_language": "qu"}
    made = client.translate(["K'a", "Dos"], format_="text", **pair)
    assert [result["translatedText"] for result in made] == ["k'A", "dOS"]
    assert "qu" in [language["language"] for language in client.get_languages()]
    service.default = lambda _: error("google", 403, "Daily Limit Exceeded")
    with pytest.raises(Forbidden, match="Daily Limit"):
        client.translate("a", **pair)
