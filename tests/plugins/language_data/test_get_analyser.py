"""Real transducers of one model-written word each, in archives laid out as their makers' are."""

import gzip
import importlib.util
import io
import lzma
import tarfile
import zipfile
from pathlib import Path

import pytest
import zstandard

from mt_eval_harness.context import open_context
from mt_eval_harness.corpus import Corpus
from mt_eval_language_data import archives
from mt_eval_language_data.profiles import analyser_folder
from support import need, write

PACKERS = {"xz": lzma.compress, "gz": gzip.compress, "zst": zstandard.compress}


@pytest.fixture(autouse=True)
def _own_home(monkeypatch, tmp_path):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))


@pytest.fixture
def fst():
    need(importlib.util.find_spec("hfst"), "hfst")
    hfst = importlib.import_module("hfst")

    def build(word, generator=False):
        transducer = hfst.regex(f'{{{word}}} 0:"+N" 0:"+Sg"')
        if generator:
            transducer.invert()
        transducer.convert(hfst.ImplementationType.HFST_OL_TYPE)
        stream = hfst.HfstOutputStream(filename="built", type=transducer.get_type())
        stream.write(transducer)
        stream.close()
        return Path("built").read_bytes()

    return build


@pytest.fixture
def giella(fst):
    return {
        "analyser-gt-desc.hfstol": fst("katta"),
        "analyser-dict-gt-norm.hfstol": fst("mira"),
        "analyser-gt-norm.hfstol": fst("kata"),
        "generator-gt-norm.hfstol": fst("kata", generator=True),
    }


@pytest.fixture
def get(cli):
    return lambda path, name="crk", code=0: cli("data", "get", name, "--from", path, code=code)


def accepted(code="crk"):
    analyser = open_context(Corpus(id="x", entries=(), target_locale=code)).analyser()
    return [word.text for word in analyser.analyse(["kata katta mira"])[0] if word.accepted]


def zipped(files, name="release.zip"):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, data in files.items():
            archive.writestr(member, data)
    return name


def deb(files, packer="xz", code="crk"):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(f"./usr/share/giella/{code}/{name}")
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    parts = {"debian-binary": b"2.0\n", "control.tar": b"odd"}
    parts[f"data.tar.{packer}"] = PACKERS[packer](data.getvalue())
    body = b"".join(
        f"{name:48}{len(part):<10}`\n".encode() + part + b"\n" * (len(part) % 2)
        for name, part in parts.items()
    )
    return write("giella.deb", b"!<arch>\n" + body)


@pytest.mark.parametrize("form", ["file", "folder", "zip", *PACKERS])
def test_the_strict_analyser_is_installed(get, giella, form):
    files = {name: write(f"my fsts/src/{name}", data) for name, data in giella.items()}
    given = {"file": files["analyser-gt-norm.hfstol"], "folder": "my fsts", "zip": zipped(giella)}
    assert not get(given.get(form) or deb(giella, form)).stderr
    assert accepted() == ["kata"]


def test_a_name_in_an_archive_is_not_a_path(get, fst, tmp_path):
    files = {"crk-relaxed-analyzer.hfstol": b"x", "a/../../crk-strict-analyzer.hfstol": fst("kata")}
    get(zipped(files))
    assert list(tmp_path.rglob("crk-*")) == [analyser_folder("crk") / "crk-strict-analyzer.hfstol"]


@pytest.mark.slow
def test_what_cannot_be_used_changes_nothing(get, fst, giella, monkeypatch):
    get(write("first.hfstol", fst("mira")))
    for path, said in [
        ("absent.zip", "no file or folder"),
        (write("turned.hfstol", fst("kata", generator=True)), "generator"),
        (write("page.hfstol", "<html>"), "page.hfstol"),
        (write("cut.deb", Path(deb(giella)).read_bytes()[:-40]), "Download it again"),
        (write("cut.zip", Path(zipped(giella)).read_bytes()[:-40]), "Download it again"),
        (deb(giella, code="sme"), "no analyser for crk"),
        (zipped({"a.hfstol": b"", "other.hfstol": b""}, "two.zip"), "a.hfstol, other.hfstol"),
    ]:
        assert said in get(path, code=2).stderr
    for limit in ("MOST_FILE_BYTES", "MOST_UNPACKED_BYTES", "MOST_FILES"):
        with monkeypatch.context() as patch:
            patch.setattr(archives, limit, 3)
            assert "than 3 " in get(deb(giella), code=2).stderr
    assert accepted() == ["mira"]


@pytest.mark.slow
def test_a_new_one_takes_over_and_the_old_is_kept(get, fst):
    assert "misspellings" in get(write("analyser-gt-desc.hfstol", fst("katta"))).stderr
    assert "before" in get(write("z.hfstol", fst("kata"))).stdout
    assert "before" not in get("z.hfstol").stdout
    assert accepted() == ["kata"]
    assert len(list(analyser_folder("crk").glob(".earlier-*/analyser-gt-desc.hfstol"))) == 1


def test_any_profile_works_and_stated_terms_follow(get, fst):
    write("languages/cym.toml", 'name = "Welsh"')
    write("ours.hfstol.terms.json", {"sharing": "local-only"})
    get(write("ours.hfstol", fst("kata")), "cy")
    assert accepted("cym") == ["kata"]
    assert "local-only" in (analyser_folder("cym") / "ours.hfstol.terms.json").read_text()
    assert "languages/CODE.toml" in get("ours.hfstol", "nothing", code=2).stderr


def test_the_other_tools_analyser_is_found_as_it_is(cli, giella):
    said = cli("data", "get", "crk").stdout
    assert all(part in said for part in ("lang-crk", "giella-crk", "get crk --from PATH"))
    for name, data in giella.items():
        write(f"home/.mt-eval/fsts/crk/{name}", data)
    assert accepted() == ["kata"]
    assert "analyser-gt-norm.hfstol" in cli("data", "get", "crk").stdout
    assert not analyser_folder("crk").exists()
