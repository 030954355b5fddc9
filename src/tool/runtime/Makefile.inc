command_sources += \
	src/tool/runtime/code_map.c src/tool/runtime/code_map.h src/tool/runtime/for_helper.c \
	src/tool/runtime/for_helper.h src/tool/runtime/runtime_file.c \
	src/tool/runtime/runtime_file.h src/tool/runtime/short_names.c \
	src/tool/runtime/short_names.h src/tool/runtime/stale_code.c src/tool/runtime/stale_code.h \
	src/tool/runtime/symbol_file_set.c src/tool/runtime/symbol_file_set.h
