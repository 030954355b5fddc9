documents = \
	docs/architecture.md docs/building.md docs/call-chain.md docs/debug.md docs/flamegraph.svg \
	docs/formats.md docs/gdb.md docs/guests.md docs/ide.md docs/integrating.md \
	docs/languages.md docs/perf.md docs/performance.md docs/report.md docs/runtimes.md \
	docs/symbol-files.md docs/translators.md docs/troubleshooting.md
EXTRA_DIST += $(documents)

dist_man_MANS = \
	docs/man/JITSYM_INIT.3 docs/man/__jit_debug_register_code.3 docs/man/jitsym.1 \
	docs/man/jitsym_add_block.3 docs/man/jitsym_add_mirror.3 docs/man/jitsym_add_object.3 \
	docs/man/jitsym_add_source.3 docs/man/jitsym_add_symbols.3 \
	docs/man/jitsym_after_fork_child.3 docs/man/jitsym_after_fork_parent.3 \
	docs/man/jitsym_before_fork.3 docs/man/jitsym_cache_map.3 docs/man/jitsym_cache_unmap.3 \
	docs/man/jitsym_call_room.3 docs/man/jitsym_call_table.3 docs/man/jitsym_call_token.3 \
	docs/man/jitsym_close.3 docs/man/jitsym_debugger_attached.3 docs/man/jitsym_declare.3 \
	docs/man/jitsym_flush.3 docs/man/jitsym_forget_region.3 docs/man/jitsym_gdb_link.3 \
	docs/man/jitsym_load_elf.3 docs/man/jitsym_load_guest.3 docs/man/jitsym_move.3 \
	docs/man/jitsym_open.3 docs/man/jitsym_outputs.3 docs/man/jitsym_patch.3 \
	docs/man/jitsym_remove.3 docs/man/jitsym_report_signal.3 docs/man/jitsym_reread.3 \
	docs/man/jitsym_set_cpu.3 docs/man/jitsym_set_machine.3 docs/man/jitsym_set_outputs.3 \
	docs/man/jitsym_sync.3 docs/man/jitsym_unload.3 docs/man/jitsym_unwind_region.3 \
	docs/man/jitsym_unwind_region_for.3 docs/man/jitsym_unwind_region_with.3 \
	docs/man/jitsym_where.3 docs/man/libjitsym.7
