"""Choosing the analyser among what a user has downloaded, and installing it."""

import filecmp
import glob
import re
import shutil
import tempfile
from functools import partial
from pathlib import Path, PurePosixPath

import attrs

from mt_eval_harness.context import open_context
from mt_eval_harness.corpus import Corpus
from mt_eval_harness.errors import InputError, Unavailable
from mt_eval_language_data import archives
from mt_eval_language_data.profiles import analyser_folder

_FORMATS = ("hfstol", "hfst", "att", "zhfst")
_FORMAT = re.compile(rf"\.({'|'.join(_FORMATS)})(\.(gz|xz|bz2))?$")
_OTHER_JOBS = re.compile(r"^\.|generat|autogen|autobil|errmodel|tokeni|hyphenat|transcript")
_LENIENT = re.compile(r"(?<![a-z])desc|relax")
_STRICT, _ANALYSER, _UNMARKED, _SPELLER, _DESCRIPTIVE = range(5)


@attrs.frozen
class Installed:
    path: Path
    chosen: str
    """Its name in what the user gave."""
    earlier: Path | None
    """Where the files that it replaces are kept."""
    warnings: tuple[str, ...]


def install(code: str, source: Path) -> Installed:
    """Nothing that is installed changes unless the new analyser loads."""
    if not (source.is_file() or source.is_dir()):
        raise InputError(f"There is no file or folder {source}. Check the path.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        chosen, file = _extract(code, source, Path(scratch))
        shown = str(source) if chosen == source.name else f"{chosen} in {source}"
        warnings = _verify(code, file, shown)
        # Terms stated beside the original must follow it, or the profile's would apply.
        for original in (source, source / chosen) if source.is_dir() else (source,):
            for terms in original.parent.glob(f"{glob.escape(original.name)}.*.json"):
                copy = file.with_name(file.name + terms.name.removeprefix(original.name))
                shutil.copyfile(terms, copy)
        folder = analyser_folder(code)
        try:
            earlier = _put(file, folder)
        except OSError as error:
            raise InputError(
                f"Cannot write in {folder}: {error.strerror}. Set MT_EVAL_HOME to another folder."
            ) from None
    return Installed(folder / file.name, chosen, earlier, warnings)


def _rank(code: str, member: str) -> tuple[int, int] | None:
    """Lower is better. None for a file that is not this language's analyser."""
    name = PurePosixPath(member).name.lower()
    form, language = _FORMAT.search(name), re.search(r"(?:^|/)giella/([a-z]{3})/", member)
    if not form or _OTHER_JOBS.search(name) or (language and language[1] != code):
        return None
    if _LENIENT.search(name):
        kind = _DESCRIPTIVE
    elif re.search("analy|automorf", name):
        kind = _STRICT if re.search("strict|norm", name) else _ANALYSER
    else:
        kind = _SPELLER if form[1] == "zhfst" else _UNMARKED
    return kind, _FORMATS.index(form[1])


def _extract(code: str, source: Path, scratch: Path) -> tuple[str, Path]:
    draft = scratch / ".draft"
    try:
        if archives.is_collection(source):
            chosen = _save_best(code, source, draft)
        else:
            archives.save((chosen := source.name, partial(source.open, "rb")), draft)
    except InputError as error:
        raise InputError(f"Cannot use {source}: {error}. Give the analyser's own file.") from None
    except archives.DAMAGE as error:
        raise InputError(f"Cannot read {source} ({error}). Download it again.") from None
    name = re.sub(r"[^\w.-]", "_", PurePosixPath(chosen).name, flags=re.ASCII)[-100:].lstrip(".")
    return chosen, draft.rename(scratch / (name or "analyser"))


def _save_best(code: str, source: Path, draft: Path) -> str:
    # Among equals the shortest name is the plain one, not a variant for a dictionary or script.
    found: list[tuple[tuple[int, int], int, str]] = []
    best = None
    for member in archives.members(source):
        if rank := _rank(code, member[0]):
            found.append(key := (rank, len(PurePosixPath(member[0]).name), member[0]))
            if best is None or key < best:
                best = key
                archives.save(member, draft)
    if best is None:
        raise InputError(
            f"it holds no analyser for {code} (.hfstol, .hfst, .att or .zhfst, and no generator)"
        )
    equals = sorted(key for key in found if key[0] == best[0])
    rivals = [name for _, length, name in equals if length == best[1] or best[0][0] != _STRICT]
    if len(rivals) > 1:
        raise InputError(f"it holds several that may be the analyser ({', '.join(rivals[:6])})")
    return best[2]


def _verify(code: str, file: Path, shown: str) -> tuple[str, ...]:
    warnings = []
    try:
        corpus = Corpus(id=code, entries=(), target_locale=code)
        if not open_context(corpus, fst=file).analyser().gives_lemmas:
            warnings.append(f"{shown} accepts words but gives no lemmas, which some metrics need.")
    except Unavailable as reason:
        warnings.append(f"{shown} was not checked: {str(reason).rstrip('.')}.")
    except InputError as error:
        raise InputError(f"{str(error).replace(str(file), shown)} Nothing was installed.") from None
    if _LENIENT.search(file.name.lower()):
        warnings.append(
            f"By its name, {shown} accepts misspellings, so scores will be too high. Install the "
            "strict or normative analyser if there is one."
        )
    return tuple(warnings)


def _put(file: Path, folder: Path) -> Path | None:
    """Runs take the folder's first visible file, so earlier ones move to a hidden folder in it."""
    folder.mkdir(parents=True, exist_ok=True)
    new = sorted(file.parent.iterdir(), reverse=True)  # its terms arrive before it does
    old = [path for path in folder.iterdir() if not path.name.startswith(".")]
    target = folder / file.name
    if target.is_file() and filecmp.cmp(file, target, shallow=False):
        # The same analyser again keeps any terms that were put beside it.
        new.remove(file)
        kept = {p for p in old if p == target or p.name.startswith(f"{file.name}.")}
        old = [p for p in old if p not in kept or file.with_name(p.name) in new]
    with tempfile.TemporaryDirectory(prefix=".new-", dir=folder) as staging:
        staged = [Path(shutil.copyfile(path, Path(staging, path.name))) for path in new]
        earlier = Path(tempfile.mkdtemp(prefix=".earlier-", dir=folder)) if old else None
        if earlier:
            for path in old:
                path.rename(earlier / path.name)
        for path in staged:
            path.rename(folder / path.name)
    return earlier
