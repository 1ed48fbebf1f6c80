"""`translate` never replaces text that it did not write."""

from pathlib import Path

import pytest

from support import load, write


def translate(method, source, code=0):
    method.sent = []
    return method.command(write("en.json", source), "-o", "es.json", code=code).stderr


def test_edits_are_kept_through_an_update_and_the_rest_is_filled_in(method):
    translate(method, {"a": "dog", "b": "cat", "m": {"c": "owl", "d": "fox"}, "n": 1})
    write("es.json", {"a": "perro", "b": "CAT", "m": {"c": "OWL", "d": "zorro"}, "n": 2})
    method.says = str.title
    for _ in range(2):
        said = translate(method, {"new": "bee", "a": "big dog", "b": "cat", "n": 1})
        assert load("es.json") == {
            "new": "Bee",
            "a": "perro",
            "b": "Cat",
            "n": 2,
            "m": {"d": "zorro"},
        }
        assert (sorted(method.sent), "Kept 3 values" in said) == (["bee", "cat"], True)


@pytest.mark.slow
def test_a_value_that_a_person_has_put_back_to_its_source_stays_so(method):
    translate(method, {"a": "ok"})
    write("es.json", {"a": "ok"})
    for _ in range(2):
        translate(method, {"a": "ok"})
        assert load("es.json") == {"a": "ok"}


def test_an_edit_whose_source_has_changed_is_named(method):
    translate(method, {"a": "dog"})
    write("es.json", {"a": "perro"})
    assert "whose source has changed: a." in translate(method, {"a": "cat"})


def test_a_file_that_was_never_ours_has_only_its_gaps_filled(method):
    write("es.json", {"a": "perro", "b": "", "c": "owl"})
    translate(method, '{ "a" : "dog",\n\t"b":"cat", "c": "owl" }')
    assert Path("es.json").read_text() == '{ "a" : "perro",\n\t"b":"CAT", "c": "OWL" }'


@pytest.mark.parametrize(
    ("earlier", "source"),
    [
        ('{"a": ["perro"]}', {"a": ["cat", "dog"]}),
        ('{"a": "perro"}', {"a": {"one": "dog"}}),
        ('{"a": "perro",}', {"a": "dog"}),
    ],
)
def test_edits_that_have_no_sure_place_are_left_alone(method, earlier, source):
    write("es.json", earlier)
    translate(method, source, code=2)
    assert Path("es.json").read_text() == earlier


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
def test_any_other_file_is_replaced_only_as_we_wrote_it(method, name):
    command = write(name, "dog\n"), "-o", f"out-{name}"
    method.command(*command)
    method.command(*command)
    write(f"out-{name}", "perro\n")
    method.command(*command, code=2)
    assert Path(f"out-{name}").read_text() == "perro\n"


def test_an_edit_during_the_translation_is_not_lost(method):
    method.says = lambda text: write("es.json", {"a": "perro"}) and text.upper()
    assert "changed meanwhile" in translate(method, {"a": "dog"}, code=2)
    assert load("es.json") == {"a": "perro"}
