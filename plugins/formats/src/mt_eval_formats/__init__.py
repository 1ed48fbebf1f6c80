"""The files of translators, shared tasks and field linguists, as corpora and dictionaries."""

from mt_eval_harness._tables.terms_command import terms
from mt_eval_harness.hooks import hookimpl


@hookimpl
def mt_eval_formats() -> dict[str, object]:
    from mt_eval_formats.bible import Bible
    from mt_eval_formats.cldf import Cldf
    from mt_eval_formats.exchange import Exchange
    from mt_eval_formats.flextext import Flextext
    from mt_eval_formats.flores import Flores
    from mt_eval_formats.lexicons import Lift, Toolbox
    from mt_eval_formats.parquet import Parquet
    from mt_eval_formats.po import Po
    from mt_eval_formats.sgml import WmtSgml
    from mt_eval_formats.wmt import WmtXml
    from mt_eval_formats.workbook import Workbook

    return {
        "xlsx": Workbook(),
        "parquet": Parquet(),
        "po": Po(),
        "tmx-xliff": Exchange(),
        "wmt-xml": WmtXml(),
        "wmt-sgml": WmtSgml(),
        "flores": Flores(),
        "bible": Bible(),
        "cldf": Cldf(),
        "flextext": Flextext(),
        "lift": Lift(),
        "toolbox": Toolbox(),
    }


@hookimpl
def mt_eval_helpers() -> dict[str, str]:
    return {
        "files": "mt_eval_formats.reader",
        "import": "mt_eval_harness._tables.importing:import_log",
        "quoting": "mt_eval_harness._tables.quoting",
        "marked-text": "mt_eval_harness._tables.marked_text",
    }


@hookimpl
def mt_eval_commands() -> dict[str, object]:
    return {"terms": terms}
