symbol_file_sources = \
	src/tool/serve/symbol_files/elf_draft.c \
	src/tool/serve/symbol_files/elf_draft.h \
	src/tool/serve/symbol_files/frame_rules.c \
	src/tool/serve/symbol_files/names.c \
	src/tool/serve/symbol_files/overlay.c \
	src/tool/serve/symbol_files/symbol_files.h
symbol_file_tests =
