report_sources = \
	src/tool/report/function_view.c src/tool/report/function_view.h src/tool/report/gather.c \
	src/tool/report/gather.h src/tool/report/host_code.c src/tool/report/host_code.h \
	src/tool/report/host_disassembly.c src/tool/report/host_disassembly.h \
	src/tool/report/host_file.c src/tool/report/host_file.h src/tool/report/instructions.c \
	src/tool/report/instructions.h src/tool/report/json.c src/tool/report/output.h \
	src/tool/report/profile.c src/tool/report/profile.h src/tool/report/report_command.c \
	src/tool/report/samples.c src/tool/report/samples.h src/tool/report/sites.c \
	src/tool/report/sites.h src/tool/report/tables.c src/tool/report/translations.c \
	src/tool/report/translations.h
