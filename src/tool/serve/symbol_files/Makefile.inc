symbol_file_sources = \
	src/tool/serve/symbol_files/code_flow.c \
	src/tool/serve/symbol_files/code_flow.h \
	src/tool/serve/symbol_files/decode_mips.c \
	src/tool/serve/symbol_files/decode_powerpc.c \
	src/tool/serve/symbol_files/dwarf_patches.c \
	src/tool/serve/symbol_files/dwarf_patches.h \
	src/tool/serve/symbol_files/elf_draft.c \
	src/tool/serve/symbol_files/elf_draft.h \
	src/tool/serve/symbol_files/frame_entries.c \
	src/tool/serve/symbol_files/frame_entries.h \
	src/tool/serve/symbol_files/frame_rules.c \
	src/tool/serve/symbol_files/frame_state.c \
	src/tool/serve/symbol_files/frame_state.h \
	src/tool/serve/symbol_files/instruction.h \
	src/tool/serve/symbol_files/names.c \
	src/tool/serve/symbol_files/overlay.c \
	src/tool/serve/symbol_files/overlay.h \
	src/tool/serve/symbol_files/overlay_frames.c \
	src/tool/serve/symbol_files/overlay_lines.c \
	src/tool/serve/symbol_files/overlay_parts.c \
	src/tool/serve/symbol_files/overlay_units.c \
	src/tool/serve/symbol_files/symbol_files.h
symbol_file_tests = \
	gdb-tests/test_debug_names.py \
	gdb-tests/test_debug_overlays.py \
	tests/support/guests/mips_frames.c \
	tests/support/guests/mips_overlays.c \
	tests/support/frame_rules.py \
	tests/support/named_guests.py

if HAVE_LIBDW
check_PROGRAMS += tests/support/symbol_file
endif
tests_support_symbol_file_LDADD = src/tool/libcommands.la libinternal.la
