"""JITSYM_INIT, in each language that it is promised for."""
from pathlib import Path

import pytest

from support.install import CONSUMERS, STRICT
from support.tools import SOURCE, need, run

# Takes the header's branch for a compiler that is neither gcc nor clang, and lacks their warning.
OTHER_COMPILER = "clang++ -fgnuc-version=0 -U__clang__ -Wno-missing-field-initializers"
EMPTY = ["empty_static: size right, 0 set", "empty_local: size right, 0 set"]
WITH_FIELDS = ["one_field: size right, 1 set", "two_fields: size right, 2 set", "values: 1 1 7"]


def compile_strictly(command, *arguments):
    compiler, *flags = command.split()
    return run([need(compiler), *STRICT.split(), *flags, f"-I{SOURCE}/include", *arguments])


def output_with(command):
    compile_strictly(command, CONSUMERS / "init_macro.c")
    return run(["./a.out"]).stdout.splitlines()


@pytest.mark.parametrize("compiler", [
    "gcc -std=c99", "clang -std=c99", "gcc -std=c99 -DJITSYM_DISABLE", "g++ -std=c++20 -x c++",
    "clang++ -std=c++20 -x c++"])
def test_with_fields(compiler):
    assert output_with(f"{compiler} -DWITH_FIELDS") == EMPTY + WITH_FIELDS


@pytest.mark.parametrize("compiler", ["g++", "clang++", OTHER_COMPILER])
def test_without_fields_in_older_cxx(compiler):
    assert output_with(f"{compiler} -std=c++11 -x c++") == EMPTY


@pytest.mark.parametrize("compiler", ["gcc -std=c89", "g++ -std=c++98 -x c++"])
def test_languages_without_variadic_macros_can_include_the_header(compiler):
    Path("old.c").write_text("#include <jitsym.h>\n")
    assert compile_strictly(compiler, "-fsyntax-only", "old.c").stderr == ""


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_the_programs_own_warnings_stay(compiler):
    Path("own.cc").write_text("#include <jitsym.h>\njitsym_frame frame = {sizeof frame};\n")
    result = compile_strictly(compiler, "-Wno-error", "-fsyntax-only", "own.cc")
    assert "missing-field-initializers" in result.stderr
