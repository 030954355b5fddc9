/* The numbers of the BIOS calls, which the emulator and its guests share. */
#ifndef CONSOLE_BIOS_CALLS_H
#define CONSOLE_BIOS_CALLS_H

enum {
    /* These are Linux's o32 system calls, so that a guest also runs under qemu-mips. */
    BIOS_EXIT = 4001,
    BIOS_READ = 4003,
    BIOS_WRITE = 4004,
    BIOS_OPEN = 4005,
    BIOS_SEEK = 4019,
    BIOS_FLUSH_CODE = 4147,
    /* These fail on Linux. */
    BIOS_HAS_MIRRORS = 4900,
    BIOS_COUNT_TICKS = 4901
};

#endif
