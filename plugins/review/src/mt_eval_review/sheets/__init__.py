"""A text's sheet, on which a speaker approves or corrects its drafts."""

from pathlib import Path
from typing import Any

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_bytes, read_json
from mt_eval_harness.language import language_code
from mt_eval_harness.memory import Contribution, Drafts
from mt_eval_harness.tables import read_table
from mt_eval_review import page, wording, workbook
from mt_eval_review.learning import contributions_of
from mt_eval_review.notices import the_page_itself
from mt_eval_review.sheets import book, phone
from mt_eval_review.sheets.sheet import Sheet


def words_for(name: str | None, source_locale: str | None) -> dict[str, Any]:
    is_spanish = source_locale and language_code(source_locale) == "spa"
    return wording.for_a_text(wording.load(name or ("es" if is_spanish else "en")))


def render(drafts: Drafts, words: dict[str, Any], suffix: str) -> bytes:
    sheet = Sheet.of(drafts, words)
    if suffix.lower() == ".xlsx":
        return book.filled(sheet)
    return page.page_of(phone.data_of(sheet), "correcting", is_served=False).encode()


def returned(path: Path, memory: Path, encoding: str | None) -> list[Contribution] | None:
    """None for a file that is no sheet."""
    if path.is_dir():
        return contributions_of(path, memory)
    if path.suffix.lower() in (".html", ".htm"):
        raise the_page_itself(path)
    # Phones rename files. Without its zero bytes, UTF-16 is found too.
    start = read_bytes(path)[:4096].replace(b"\0", b"")
    if b'"mt-eval-sheet-answers/' in start:
        return [phone.read(read_json(path), path)]
    if b'"mt-eval-answers/' in start:
        raise _of_a_review(path)
    table = read_table(
        path, [book.FORMAT, workbook.FORMAT, "source", "correction"], encoding=encoding
    )
    if workbook.FORMAT in table.columns:
        raise _of_a_review(path)
    if book.FORMAT in table.columns:
        return [book.Returned(table).contribution()]
    if newer := [name for name in table.columns if name.startswith("mt-eval-sheet/")]:
        raise InputError(f"{path} is of the format {newer[0]}. Upgrade mt-eval to read it.")
    return None


def _of_a_review(path: Path) -> InputError:
    return InputError(
        f"{path} holds answers to a review. Give it to `mt-eval review import`, and then give the "
        "review's folder here."
    )
