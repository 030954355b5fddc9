debug_client_tests = gdb-tests/test_debug_clients.py gdb-tests/test_debug_safety.py \
	gdb-tests/test_debug_terminal.py

EXTRA_DIST += docs/ide.md tests/support/conversations.py tests/support/guests/errands.c
