# Only `./dev test --all` runs these, since they need a newer Python, and compilers for other hosts.
EXTRA_DIST += gdb-tests/test_cpython.py gdb-tests/test_hosts.py

python_tests += \
	gdb-tests/test_architectures.py gdb-tests/test_attach.py gdb-tests/test_changes.py \
	gdb-tests/test_console_stops.py gdb-tests/test_debug_clients.py gdb-tests/test_debug_commands.py \
	gdb-tests/test_debug_cores.py gdb-tests/test_debug_emulators.py \
	gdb-tests/test_debug_libraries.py gdb-tests/test_debug_names.py \
	gdb-tests/test_debug_oracle.py gdb-tests/test_debug_overlays.py \
	gdb-tests/test_debug_safety.py gdb-tests/test_debug_terminal.py gdb-tests/test_elflint.py \
	gdb-tests/test_every_instruction.py gdb-tests/test_gdbs_own_commands.py \
	gdb-tests/test_guest.py gdb-tests/test_guest_child.py gdb-tests/test_guest_command.py \
	gdb-tests/test_guest_cores.py gdb-tests/test_guest_stack.py gdb-tests/test_helper.py \
	gdb-tests/test_languages.py gdb-tests/test_lldb.py gdb-tests/test_many_guests.py \
	gdb-tests/test_mid_change.py gdb-tests/test_misses.py gdb-tests/test_names.py \
	gdb-tests/test_objects.py gdb-tests/test_oracle_breakpoints.py \
	gdb-tests/test_oracle_stacks.py gdb-tests/test_other_emulators.py \
	gdb-tests/test_patches.py gdb-tests/test_real_runtimes.py gdb-tests/test_records.py \
	gdb-tests/test_retranslation.py gdb-tests/test_runtime_breakpoints.py \
	gdb-tests/test_runtime_files.py gdb-tests/test_runtime_frames.py gdb-tests/test_shapes.py \
	gdb-tests/test_stops.py gdb-tests/test_undescribed_frames.py
test_files += \
	gdb-tests/conftest.py
