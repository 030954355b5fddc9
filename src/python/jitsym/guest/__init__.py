"""Shows the guest inside the emulator's gdb, by asking a child gdb that debugs the guest.

    this gdb  --  commands  -->  child gdb  --  remote protocol  -->  server (`jitsym serve`)
        ^                                                               |
        +----------------------  reads of the emulator's memory  -------+

The server turns the emulator's state into the guest's, as it does for `jitsym debug`. Here it has
no ptrace of its own, so this gdb answers its reads while it waits for the child. debugger.py is
the way in, and backtrace.py joins the two stacks.
"""
