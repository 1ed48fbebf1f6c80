"""Trained models on disk, each as arrays and JSON under a hash of all that decides it."""

import contextlib
import json
import os
import tempfile
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cattrs
import numpy as np
import regex

from mt_eval_harness.config import Sharing
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_file, hash_value, make_private_folder, read_json, write_text
from mt_eval_harness.sharing import strictest
from mt_eval_learned_lexicon.arrays import Floats, Ints
from mt_eval_learned_lexicon.training import Learnt

FORMAT = "mt-eval-lexicon/1"
_MOST_KEPT = 20
_DAMAGE = (OSError, EOFError, LookupError, TypeError, ValueError, zipfile.BadZipFile, zlib.error)


class StoredModel:
    """The place of one model in a cache folder. A file that cannot be used only costs time."""

    def __init__(self, cache: Path, pairs: Sequence[tuple[str, str]], sharing: Sharing) -> None:
        self._sharing = sharing
        code = list(map(hash_file, sorted(Path(__file__).parent.glob("*.py"))))
        key = hash_value([FORMAT, code, np.__version__, regex.__version__, pairs])
        self._cache, self._path = cache, cache / "learned-lexicon" / f"{key}.npz"

    def read(self) -> Learnt | None:
        with contextlib.suppress(*_DAMAGE):
            learnt = read_model(self._path)
            with contextlib.suppress(OSError, InputError):
                self._mark()
                os.utime(self._path)  # those that were used last are kept
            return learnt
        return None

    def write(self, learnt: Learnt) -> None:
        """The training text can be read back from it, so only its owner may read it."""
        folder = self._path.parent
        with contextlib.suppress(OSError, InputError):
            make_private_folder(self._cache)
            make_private_folder(folder)
            self._mark()
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                (file := Path(scratch, "model.npz")).touch(0o600)
                np.savez_compressed(file, **_arrays(learnt))
                file.replace(self._path)
            for old in sorted(folder.glob("*.npz"), key=os.path.getmtime)[:-_MOST_KEPT]:
                old.unlink()
                _terms(old).unlink()

    def _mark(self) -> None:
        """With the strictest terms that its training text has had."""
        file, terms = _terms(self._path), [self._sharing]
        with contextlib.suppress(InputError, *_DAMAGE):
            terms.append(strictest([read_json(file)["sharing"]]))
        write_text(file, json.dumps({"sharing": strictest(terms)}))


def read_model(path: Path) -> Learnt:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        stored = json.loads(arrays["json"].tobytes())
        converter = _converter()
        converter.register_structure_hook_func(_is_array, lambda name, _: arrays[name])
        return converter.structure(stored["model"], Learnt)


def _arrays(learnt: Learnt) -> dict[str, Any]:
    arrays: dict[str, Any] = {}

    def named(array: Any) -> str:
        arrays[name := str(len(arrays))] = array
        return name

    converter = _converter()
    converter.register_unstructure_hook_func(_is_array, named)
    text = json.dumps({"format": FORMAT, "model": converter.unstructure(learnt)})
    return arrays | {"json": np.frombuffer(text.encode(), np.uint8)}


def _converter() -> cattrs.Converter:
    """JSON gives the large lists and tables back as they were, so they are not gone through."""
    converter = cattrs.Converter(detailed_validation=False)
    plain = list[str], dict[str, str], dict[str, dict[str, float]]
    converter.register_structure_hook_func(plain.__contains__, lambda value, _: value)
    converter.register_unstructure_hook_func(plain.__contains__, lambda value: value)
    return converter


def _is_array(kind: Any) -> bool:
    return kind in (Ints, Floats)


def _terms(path: Path) -> Path:
    return path.with_name(f"{path.name}.terms.json")
