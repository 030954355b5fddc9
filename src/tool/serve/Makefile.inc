# src/tool/no_libdw.c stands in for all of these.
server_sources += \
	src/tool/serve/announcements.c src/tool/serve/architectures/architecture.h \
	src/tool/serve/architectures/arm.c src/tool/serve/architectures/description.c \
	src/tool/serve/architectures/mips.c src/tool/serve/architectures/powerpc.c \
	src/tool/serve/architectures/riscv.c src/tool/serve/architectures/row_reader.c \
	src/tool/serve/architectures/rows.h src/tool/serve/architectures/sh.c \
	src/tool/serve/architectures/x86.c src/tool/serve/arrivals.c src/tool/serve/arrivals.h \
	src/tool/serve/blocks_file.c src/tool/serve/blocks_file.h src/tool/serve/breakpoints.c \
	src/tool/serve/breakpoints.h src/tool/serve/changes.c src/tool/serve/changes.h \
	src/tool/serve/conditions.c src/tool/serve/conditions.h src/tool/serve/cpus.c \
	src/tool/serve/cpus.h src/tool/serve/debug.c src/tool/serve/drive.c src/tool/serve/drive.h \
	src/tool/serve/early_traps.c src/tool/serve/early_traps.h \
	src/tool/serve/elf_facts.c src/tool/serve/elf_facts.h src/tool/serve/events.c \
	src/tool/serve/events.h src/tool/serve/false_hits.c src/tool/serve/false_hits.h \
	src/tool/serve/file_store.c src/tool/serve/file_store.h src/tool/serve/files.c \
	src/tool/serve/files.h src/tool/serve/files_parts.h src/tool/serve/for_gdb.c \
	src/tool/serve/for_gdb.h src/tool/serve/gdb_settings.c src/tool/serve/gdb_settings.h \
	src/tool/serve/instructions.h src/tool/serve/launcher.c src/tool/serve/launcher.h \
	src/tool/serve/memory.c src/tool/serve/memory.h src/tool/serve/model.c \
	src/tool/serve/model.h src/tool/serve/names.c src/tool/serve/net.c src/tool/serve/net.h \
	src/tool/serve/notices.c src/tool/serve/notices.h src/tool/serve/options.c \
	src/tool/serve/options.h src/tool/serve/program.c src/tool/serve/protocol/connection.c \
	src/tool/serve/protocol/connection.h src/tool/serve/protocol/guest_control.c \
	src/tool/serve/protocol/guest_data.c src/tool/serve/protocol/guest_files.c \
	src/tool/serve/protocol/guest_process.c src/tool/serve/protocol/guest_queries.c \
	src/tool/serve/protocol/guest_view.c src/tool/serve/protocol/guest_view.h \
	src/tool/serve/protocol/host_view.c src/tool/serve/protocol/host_view.h \
	src/tool/serve/protocol/listener.c src/tool/serve/protocol/listener.h \
	src/tool/serve/protocol/packets.c src/tool/serve/protocol/packets.h \
	src/tool/serve/registers.c src/tool/serve/registers.h src/tool/serve/run.c \
	src/tool/serve/run.h src/tool/serve/serve.c src/tool/serve/server.c \
	src/tool/serve/server.h src/tool/serve/shown_files.h src/tool/serve/start.c \
	src/tool/serve/start.h src/tool/serve/stops.c src/tool/serve/stops.h \
	src/tool/serve/symbol_files/code_flow.c src/tool/serve/symbol_files/code_flow.h \
	src/tool/serve/symbol_files/decode_mips.c src/tool/serve/symbol_files/decode_powerpc.c \
	src/tool/serve/symbol_files/dwarf_patches.c src/tool/serve/symbol_files/dwarf_patches.h \
	src/tool/serve/symbol_files/elf_draft.c src/tool/serve/symbol_files/elf_draft.h \
	src/tool/serve/symbol_files/frame_entries.c src/tool/serve/symbol_files/frame_entries.h \
	src/tool/serve/symbol_files/frame_rules.c src/tool/serve/symbol_files/frame_state.c \
	src/tool/serve/symbol_files/frame_state.h src/tool/serve/symbol_files/instruction.h \
	src/tool/serve/symbol_files/overlay.c src/tool/serve/symbol_files/overlay.h \
	src/tool/serve/symbol_files/overlay_frames.c src/tool/serve/symbol_files/overlay_lines.c \
	src/tool/serve/symbol_files/overlay_parts.c src/tool/serve/symbol_files/overlay_units.c \
	src/tool/serve/symbol_files/symbol_files.h src/tool/serve/symbol_files/symbol_table.c \
	src/tool/serve/target.c src/tool/serve/target.h src/tool/serve/terminal.c \
	src/tool/serve/terminal.h src/tool/serve/tls.c src/tool/serve/traps.c \
	src/tool/serve/traps.h src/tool/serve/turns.c src/tool/serve/watchpoints.c \
	src/tool/serve/watchpoints.h src/tool/serve/wishes.c src/tool/serve/wishes.h
