"""Workbooks and localisation files as corpora, dictionaries and outputs."""

from mt_eval_formats.exchange import Exchange
from mt_eval_formats.po import Po
from mt_eval_formats.workbook import Workbook
from mt_eval_harness.hooks import hookimpl
from mt_eval_harness.tables import Format


@hookimpl
def mt_eval_formats() -> dict[str, Format]:
    return {"xlsx": Workbook(), "po": Po(), "tmx-xliff": Exchange()}
