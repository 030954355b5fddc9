"""Finding the installed library from CMake and Meson."""
import re
import shutil
from pathlib import Path

import pytest

from support.install import expect_in_gdb, version
from support.tools import SOURCE, built, need, run

CMAKE = """cmake_minimum_required(VERSION 3.13)
project(consumer C)
find_package(PkgConfig REQUIRED)
pkg_check_modules(JITSYM REQUIRED IMPORTED_TARGET libjitsym)
add_executable(hello hello.c)
target_link_libraries(hello PkgConfig::JITSYM)
"""
MESON = """project('consumer', 'c')
executable('hello', 'hello.c', dependencies: dependency('libjitsym'))
"""
CMAKE_PACKAGE = """cmake_minimum_required(VERSION 3.13)
project(consumer C)
find_package(jitsym {wanted} REQUIRED)
find_package(jitsym REQUIRED)
add_executable(hello hello.c)
target_link_libraries(hello jitsym::jitsym)
"""


@pytest.mark.parametrize("file, text, commands", [
    ("CMakeLists.txt", CMAKE, ["cmake -S . -B out", "cmake --build out"]),
    ("meson.build", MESON, ["meson setup out", "meson compile -C out"])], ids=["cmake", "meson"])
def test_build_systems(install, file, text, commands):
    built("examples/hello")
    need(commands[0].split()[0])
    Path(file).write_text(text)
    shutil.copy(SOURCE / "examples/hello.c", ".")
    Path("libjitsym.pc").write_text(
        re.sub("^prefix=.*", f"prefix={install.lib.parent}", install.pc_file.read_text()))
    for command in commands:
        run(command.split(), PKG_CONFIG_PATH=str(Path.cwd()), MAKEFLAGS="")
    expect_in_gdb("countdown", ["out/hello"], install)


def configure_with_package(install, wanted, *options, status=0):
    """The install lies in a scratch folder, and not at its prefix."""
    built("examples/hello")
    Path("CMakeLists.txt").write_text(CMAKE_PACKAGE.format(wanted=wanted))
    shutil.copy(SOURCE / "examples/hello.c", ".")
    return run([need("cmake"), "-B", "out", f"-DCMAKE_PREFIX_PATH={install.lib.parent}", *options],
               status, MAKEFLAGS="")


@pytest.mark.parametrize("is_static", [False, True])
def test_the_cmake_package(install, is_static):
    configure_with_package(install, "0.1", f"-Djitsym_USE_STATIC_LIBS={is_static}")
    run(["cmake", "--build", "out"], MAKEFLAGS="")
    assert ("libjitsym.so" in run(["readelf", "-d", "out/hello"]).stdout) != is_static
    run(["strip", "out/hello"])
    expect_in_gdb("countdown", ["out/hello"], install)


@pytest.mark.parametrize("wanted, status", [("{} EXACT", 0), ("0.1 EXACT", 1), ("99", 1),
                                            ("0.1...{}", 0), ("0.1...<{}", 1)])
def test_the_cmake_packages_version(install, wanted, status):
    result = configure_with_package(install, wanted.format(version()), status=status)
    assert not status or f"version: {version()}" in result.stderr
