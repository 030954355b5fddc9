"""The commands and the function that the helper adds to gdb."""
