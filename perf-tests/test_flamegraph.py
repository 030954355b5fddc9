"""examples/flamegraph.py, on what `perf script -F ip,sym` prints."""
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from support.tools import SOURCE


def draw(text):
    return subprocess.run([sys.executable, SOURCE / "examples" / "flamegraph.py"], input=text,
                          capture_output=True, timeout=60, env={"LC_ALL": "C"})


def titles(*stacks):
    """Each stack has its outermost function first."""
    result = draw(b"".join(b"\n" + b"".join(b"\t  1234 %s\n" % name for name in reversed(stack))
                           + b"\n" for stack in stacks))
    assert (result.returncode, result.stderr) == (0, b"")
    return [title.text for title in ElementTree.fromstring(result.stdout).findall(".//{*}title")]


def test_a_stack_that_the_kernel_has_cut_short_is_drawn():
    cut = [b"descend"] * 126 + [b"hot"]
    assert {"hot: 2 samples", "[stacks that do not reach main]: 2 samples", "main: 1 samples",
            "cool: 1 samples"} <= set(titles(cut, cut, [b"_start", b"main", b"cool"]))


def test_a_stack_deeper_than_pythons_own():
    assert len(titles([b"main"] + [b"descend"] * 3000)) == 3001


@pytest.mark.parametrize("name, shown", [
    (b"caf\xe9", r"caf\xe9"), ("caf\u00e9".encode(), "caf\u00e9"), (b"a<b>&c d", "a<b>&c d"),
    (b"a\x1b\x0cb", r"a\x1b\x0cb"), ("a\uffff\u2028b".encode(), "a\\uffff\u2028b")])
def test_any_name_gives_valid_xml(name, shown):
    assert titles([b"main", name]) == ["main: 1 samples", f"{shown}: 1 samples"]


@pytest.mark.parametrize("text, advice", [(b"", b"no samples"), (b" 12 f\n 34 main\n", b"with -g")])
def test_input_without_stacks_is_refused(text, advice):
    result = draw(text)
    assert result.returncode == 1 and advice in result.stderr
