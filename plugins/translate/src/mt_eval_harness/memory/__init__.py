"""Drafts that go to a speaker, and the memory that keeps what she sends back."""

from mt_eval_harness._translate.memory.approvals import Approval, Contribution
from mt_eval_harness._translate.memory.drafts import Draft, Drafts
from mt_eval_harness._translate.memory.learning import learn
from mt_eval_harness._translate.memory.table import as_workbook_text, as_xml_text

__all__ = [
    "Approval",
    "Contribution",
    "Draft",
    "Drafts",
    "as_workbook_text",
    "as_xml_text",
    "learn",
]
