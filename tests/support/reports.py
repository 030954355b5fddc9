"""Running `jitsym report`, and reading what it says."""
import json

from support.profiler import SAMPLING, perf
from support.tools import built, jitsym, run


def text_report(*arguments, status=0, **variables):
    result = run([jitsym(), "report", *arguments], status, **variables)
    return result.stdout if status == 0 else result.stderr


def json_report(*arguments):
    report = json.loads(text_report("--json", *arguments))
    assert sum(report["time"].values()) == report["samples"]
    return report


def by_name(rows):
    return {row["name"]: row for row in rows}


def has_note(report, words):
    return any(words in note for note in report["notes"])


def record_split(*options, arguments=(), program=None):
    """Returns the seconds that splitjit has spent in each part."""
    perf()
    command = [program or built("tests/support/splitjit"), *arguments]
    return json.loads(run([jitsym(), "record", "-q", *SAMPLING, *options, "--", *command]).stdout)
