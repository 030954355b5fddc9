# The tests that compare `jitsym debug` with QEMU's stub and with what the guests' sources say

debug_oracle_tests = gdb-tests/test_debug_commands.py gdb-tests/test_debug_oracle.py

EXTRA_DIST += tests/support/examples.py tests/support/guests/hot_loop.c \
	tests/support/guests/library_user.cc tests/support/guests/mips_watched.c \
	tests/support/guests/mishaps.c tests/support/guests/riscv_start.S tests/support/guests/tour.c
