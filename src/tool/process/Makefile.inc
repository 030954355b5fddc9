command_sources += \
	src/tool/process/parent_gdb.c src/tool/process/parent_gdb.h src/tool/process/symbol_file.c \
	src/tool/process/symbol_file.h

server_sources = \
	src/tool/process/blocks.c src/tool/process/blocks.h src/tool/process/core.c \
	src/tool/process/family.c src/tool/process/family.h src/tool/process/guests.c \
	src/tool/process/hook_files.c src/tool/process/hook_files.h \
	src/tool/process/host_aarch64.c src/tool/process/host_cpu.c src/tool/process/host_cpu.h \
	src/tool/process/host_x86_64.c src/tool/process/library.c src/tool/process/library.h \
	src/tool/process/process.c src/tool/process/process.h src/tool/process/remote.c \
	src/tool/process/remote.h src/tool/process/stack.c src/tool/process/stack.h \
	src/tool/process/tracee.c src/tool/process/tracee.h src/tool/process/tracee_calls.c \
	src/tool/process/tracee_memory.c src/tool/process/tracee_start.c \
	src/tool/process/tripwire.c src/tool/process/tripwire.h
