"""Telling a pattern for dates and times, such as `EEEE d MMMM`, from words."""

import re

_QUOTED = r"'[^']*'|\[[^\]]*\]"
_FIELD = re.compile(
    r"([yYMLdDEeHhKkmsSaAzZGQwWcvxX])\1*|Do|LTS?|T"
    r"|(?=[a-zA-Z]*(?:yM|Md|YY|HH))(?:[yYMdDETHhjms])+"
)
_SURE = re.compile("yy|YY|MM|dd|DD|HH|hh|:mm|:ss|EEE|LLL|yM|LT|M[-/.]d|d[-/.]M")
_LONGEST = 60


def is_date_pattern(text: str) -> bool:
    """Every run of letters is a field, and one of them can be nothing else."""
    if len(text) > _LONGEST or not _SURE.search(text):
        return False
    bare = re.sub(f"{_QUOTED}|[年月日時时分秒년월일]", " ", text)
    return bool(_SURE.search(bare)) and all(map(_FIELD.fullmatch, re.findall(r"[^\W\d]+", bare)))
