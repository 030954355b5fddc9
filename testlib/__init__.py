"""What the tests in src/tests, gdb-tests and perf-tests share."""
