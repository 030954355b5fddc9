# The jitsym command. Its commands are a library, which the fuzzers link too.

bin_PROGRAMS = src/tool/jitsym
src_tool_jitsym_SOURCES = src/tool/main.c src/tool/gdb.c
src_tool_jitsym_LDADD = src/tool/libcommands.la libinternal.la

noinst_LTLIBRARIES += src/tool/libcommands.la
src_tool_libcommands_la_CPPFLAGS = $(AM_CPPFLAGS) -DSCRIPT_FOLDER='"$(pkgdatadir)"'
src_tool_libcommands_la_SOURCES = $(command_sources)
if HAVE_LIBDW
src_tool_libcommands_la_SOURCES += $(server_sources)
else
src_tool_libcommands_la_SOURCES += src/tool/serve/no_libdw.c
endif

command_sources = \
	src/tool/dump/command.c src/tool/dump/fields.c src/tool/dump/fields.h \
	src/tool/dump/summary.c src/tool/dump/summary.h src/tool/dump_reader.c \
	src/tool/dump_reader.h src/tool/files.c src/tool/files.h src/tool/hex.h \
	src/tool/inject/code_file.c src/tool/inject/code_file.h src/tool/inject/command.c \
	src/tool/inject/diagnosis.c src/tool/inject/diagnosis.h src/tool/inject/dump_loader.c \
	src/tool/inject/dump_loader.h src/tool/inject/dump_sources.c \
	src/tool/inject/dump_sources.h src/tool/inject/frame_reader.c \
	src/tool/inject/frame_reader.h src/tool/inject/injection.c src/tool/inject/injection.h \
	src/tool/inject/load_record.c src/tool/inject/load_record.h src/tool/inject/namesakes.c \
	src/tool/inject/namesakes.h src/tool/inject/perf_data.c src/tool/inject/perf_data.h \
	src/tool/inject/perf_map.c src/tool/inject/perf_map.h src/tool/inject/processes.c \
	src/tool/inject/processes.h src/tool/inject/sample.c src/tool/inject/sample.h \
	src/tool/inject/symbol_files.c src/tool/inject/symbol_files.h src/tool/inject/timeline.c \
	src/tool/inject/timeline.h src/tool/progress.c src/tool/progress.h src/tool/record/child.c \
	src/tool/record/child.h src/tool/record/command.c src/tool/record/options.c \
	src/tool/record/options.h src/tool/symbols.c src/tool/tool.c src/tool/tool.h \
	src/tool/user_module.c src/tool/user_module.h

include src/tool/process/Makefile.inc
include src/tool/serve/Makefile.inc

bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = src/tool/completion/jitsym
