"""libjitsym's helper for gdb, which `jitsym gdb` loads. helper.py puts its parts together.

    process/      reads the library's state from the process, and gives gdb what it lacks of that
    breakpoints/  keeps breakpoints exact, while gdb hears only of the blocks that hold one
    guest/        shows the guest's frames and variables, by asking a second gdb
    commands/     the `jitsym` commands, `guest` and `$guest()`

The helper never calls into the process, which would disturb a system call, a signal or a full
stack. Every gdb command stays gdb's own.
"""
