# The readers of text symbol files, and their tests

text_format_sources = \
	src/guest/formats/list_addresses.c src/guest/formats/list_addresses.h \
	src/guest/formats/text/architecture.c src/guest/formats/text/architecture.h \
	src/guest/formats/text/assignments.c src/guest/formats/text/columns.c \
	src/guest/formats/text/columns.h src/guest/formats/text/csv.c src/guest/formats/text/csv.h \
	src/guest/formats/text/dolphin.c src/guest/formats/text/ghidra.c \
	src/guest/formats/text/gnu_ld.c src/guest/formats/text/kallsyms.c \
	src/guest/formats/text/list_line.c src/guest/formats/text/list_line.h \
	src/guest/formats/text/lld.c src/guest/formats/text/marks.c src/guest/formats/text/marks.h \
	src/guest/formats/text/nocash.c src/guest/formats/text/numbers.c \
	src/guest/formats/text/numbers.h src/guest/formats/text/other_listings.c \
	src/guest/formats/text/other_listings.h src/guest/formats/text/overlays.c \
	src/guest/formats/text/overlays.h src/guest/formats/text/plain.c \
	src/guest/formats/text/plain.h src/guest/formats/text/ppsspp.c \
	src/guest/formats/text/ppsspp.h src/guest/formats/text/radix.c \
	src/guest/formats/text/radix.h src/guest/formats/text/script_line.c \
	src/guest/formats/text/script_line.h src/guest/formats/text/sections.c \
	src/guest/formats/text/sections.h src/guest/formats/text/text_file.c \
	src/guest/formats/text/text_file.h src/guest/formats/text/text_module.c \
	src/guest/formats/text/words.c src/guest/formats/text/words.h
text_format_tests = \
	tests/guest/test_symbol_addresses.py tests/guest/test_symbol_decompilations.py \
	tests/guest/test_symbol_ghidra.py tests/guest/test_symbol_maps.py \
	tests/guest/test_symbol_files.py tests/guest/test_symbol_formats.py \
	tests/guest/test_symbol_tools.py
text_format_unit_tests = tests/unit/symbol_list_test
EXTRA_DIST += \
	tests/guest/samples/armips.sym tests/guest/samples/assignments.ld \
	tests/guest/samples/codewarrior.map tests/guest/samples/decomp-toolkit.txt \
	tests/guest/samples/dolphin.map tests/guest/samples/ghidra.csv \
	tests/guest/samples/kallsyms.txt tests/guest/samples/ppsspp.sym \
	tests/guest/samples/splat.txt
