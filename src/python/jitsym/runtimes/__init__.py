"""Shows the code of runtimes that tell gdb nothing, but write a perf map or a jitdump.

Such a runtime never stops for us, so its files are read at each stop. `search.py` finds them, and
`symbols.py` has the jitsym command make symbol files of them. `frames.py` unwinds the code for
which they have no rules, and `breakpoints.py` keeps gdb's traps from harming code that is replaced.
"""
