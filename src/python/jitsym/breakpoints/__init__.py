"""Keeps breakpoints in generated code exact and cheap.

The overview of how they work, with the library's half, is in src/gdb/breakpoints/mailbox.h.
session.py drives the other modules of this package.
"""
