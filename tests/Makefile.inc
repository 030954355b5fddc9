# The tests

TEST_EXTENSIONS = .py
PY_LOG_COMPILER = $(srcdir)/tests/support/run-pytest
AM_TESTS_ENVIRONMENT = JITSYM_BUILD='$(abs_builddir)'; export JITSYM_BUILD;

# Tests that run side by side would otherwise both make this file.
check_DATA = amalgamated.c

TESTS = $(python_tests)
EXTRA_DIST += $(python_tests) $(test_files)

# Only `./dev test --all` runs this one, with a libdw that it fetches.
EXTRA_DIST += tests/guest/test_newer_libdw.py

python_tests = \
	tests/guest/test_addresses.py tests/guest/test_losses.py tests/guest/test_overlays.py \
	tests/guest/test_stubs.py tests/guest/test_symbol_addresses.py \
	tests/guest/test_symbol_decompilations.py tests/guest/test_symbol_files.py \
	tests/guest/test_symbol_formats.py tests/guest/test_symbol_ghidra.py \
	tests/guest/test_symbol_maps.py tests/guest/test_symbol_tools.py \
	tests/guest/test_toolchains.py tests/install/test_build_systems.py \
	tests/install/test_docs.py tests/install/test_init_macro.py tests/install/test_install.py \
	tests/install/test_release.py tests/install/test_vendoring.py tests/tool/test_console.py \
	tests/tool/test_dump.py tests/tool/test_examples.py tests/tool/test_folders.py \
	tests/tool/test_layers.py tests/tool/test_object_records.py tests/tool/test_real_guests.py \
	tests/tool/test_rvjit.py tests/tool/test_symbols.py tests/tool/test_unwinding.py
test_files = \
	tests/check-layers.sh tests/conftest.py tests/guest/samples/armips.sym \
	tests/guest/samples/assignments.ld tests/guest/samples/codewarrior.map \
	tests/guest/samples/decomp-toolkit.txt tests/guest/samples/dolphin.map \
	tests/guest/samples/ghidra.csv tests/guest/samples/kallsyms.txt \
	tests/guest/samples/ppsspp.sym tests/guest/samples/splat.txt tests/install/conftest.py \
	tests/install/consumers/init_macro.c tests/install/consumers/language_main.c \
	tests/install/consumers/loader.c tests/install/consumers/manual_main.c \
	tests/install/consumers/plain.c tests/install/consumers/portable.c \
	tests/install/consumers/return.h \
	tests/install/consumers/second_jit.c tests/install/consumers/static_cache.c \
	tests/install/released/0.1.0/every_call.c tests/install/released/0.1.0/jitsym.h \
	tests/install/released/0.2.0/every_call.c tests/install/released/0.2.0/jitsym.h \
	tests/install/released/fence.h tests/tool/data/0.1.0-summary.json \
	tests/tool/data/0.1.0.dump tests/tool/data/0.1.0.json

include tests/support/Makefile.inc
include tests/unit/Makefile.inc
include tests/fuzz/Makefile.inc
