"""Reads the library's state from the process, and gives gdb what it lacks of that."""
