# The jitsym command. Its commands are a library, which the fuzzers link too.

bin_PROGRAMS = src/tool/jitsym
src_tool_jitsym_SOURCES = src/tool/main.c src/tool/gdb.c
src_tool_jitsym_LDADD = src/tool/libcommands.la libinternal.la

noinst_LTLIBRARIES += src/tool/libcommands.la
src_tool_libcommands_la_CPPFLAGS = $(AM_CPPFLAGS) -DSCRIPT_FOLDER='"$(pkgdatadir)"'
src_tool_libcommands_la_SOURCES = $(command_sources)
if HAVE_LIBDW
src_tool_libcommands_la_SOURCES += $(report_sources) $(server_sources) $(watcher_sources)
else
src_tool_libcommands_la_SOURCES += src/tool/no_libdw.c
endif

command_sources = \
	src/tool/common/hex.h src/tool/common/progress.c src/tool/common/progress.h \
	src/tool/common/safe_files.c src/tool/common/safe_files.h src/tool/common/tool.c \
	src/tool/common/tool.h src/tool/common/user_module.c src/tool/common/user_module.h \
	src/tool/dump/dump_command.c src/tool/dump/dump_reader.c src/tool/dump/dump_reader.h \
	src/tool/dump/frame_reader.c src/tool/dump/printer.c src/tool/dump/printer.h \
	src/tool/dump/summary.c src/tool/inject/added_mappings.c src/tool/inject/added_mappings.h \
	src/tool/inject/call_targets.c src/tool/inject/call_targets.h src/tool/inject/code_file.c \
	src/tool/inject/code_file.h src/tool/inject/diagnosis.c src/tool/inject/diagnosis.h \
	src/tool/inject/dump_loader.c src/tool/inject/dump_loader.h src/tool/inject/dump_sources.c \
	src/tool/inject/dump_sources.h src/tool/inject/inject_command.c \
	src/tool/inject/injection.c src/tool/inject/injection.h src/tool/inject/load_record.c \
	src/tool/inject/load_record.h src/tool/inject/namesakes.c src/tool/inject/namesakes.h \
	src/tool/inject/original_addresses.c src/tool/inject/original_addresses.h \
	src/tool/inject/perf_data.c src/tool/inject/perf_data.h src/tool/inject/perf_map.c \
	src/tool/inject/processes.c src/tool/inject/processes.h src/tool/inject/same_code.c \
	src/tool/inject/same_code.h src/tool/inject/sample.c src/tool/inject/sample.h \
	src/tool/inject/timeline.c src/tool/inject/timeline.h src/tool/inject/user_symbols.c \
	src/tool/inject/user_symbols.h src/tool/record/child.c src/tool/record/child.h \
	src/tool/record/record_command.c src/tool/record/record_options.c \
	src/tool/record/record_options.h src/tool/symbols_command.c

watcher_sources = \
	src/tool/record/gdb_hooks.c src/tool/record/gdb_hooks.h src/tool/record/object_dump.c \
	src/tool/record/object_dump.h src/tool/record/watcher.c src/tool/record/watcher.h

include src/tool/process/Makefile.inc
include src/tool/report/Makefile.inc
include src/tool/runtime/Makefile.inc
include src/tool/serve/Makefile.inc

bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = src/tool/completion/jitsym
