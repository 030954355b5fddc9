#include "syscalls.h"

#include "loader.h"
#include "memory.h"
#include "symbols.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* RISC-V's numbers, which are those of Linux's asm-generic/unistd.h. */
enum {
    GUEST_FCNTL = 25,
    GUEST_IOCTL = 29,
    GUEST_READV = 65,
    GUEST_WRITEV = 66,
    GUEST_READLINKAT = 78,
    GUEST_FSTATAT = 79,
    GUEST_FSTAT = 80,
    GUEST_EXIT = 93,
    GUEST_EXIT_GROUP = 94,
    GUEST_SET_TID_ADDRESS = 96,
    GUEST_FUTEX = 98,
    GUEST_TGKILL = 131,
    GUEST_BRK = 214,
    GUEST_MUNMAP = 215,
    GUEST_MMAP = 222,
    GUEST_MPROTECT = 226,
    GUEST_FLUSH_ICACHE = 259
};

/*
 * Each is the host's call of that name, but for the pointers (p) among its arguments, a path that
 * may lead into the sysroot (s), and the flags of a file (f).
 */
static const struct {
    uint64_t guest;
    long host;
    const char *arguments;
} alike[] = {
    {17, SYS_getcwd, "p-"},
    {23, SYS_dup, "-"},
    {24, SYS_dup3, "---"},
    {32, SYS_flock, "--"},
    {34, SYS_mkdirat, "-p-"},
    {35, SYS_unlinkat, "-p-"},
    {36, SYS_symlinkat, "p-p"},
    {37, SYS_linkat, "-p-p-"},
    {45, SYS_truncate, "p-"},
    {46, SYS_ftruncate, "--"},
    {48, SYS_faccessat, "-s-"},
    {49, SYS_chdir, "p"},
    {50, SYS_fchdir, "-"},
    {52, SYS_fchmod, "--"},
    {53, SYS_fchmodat, "-p-"},
    {56, SYS_openat, "-sf-"},
    {57, SYS_close, "-"},
    {59, SYS_pipe2, "pf"},
    {61, SYS_getdents64, "-p-"},
    {62, SYS_lseek, "---"},
    {63, SYS_read, "-p-"},
    {64, SYS_write, "-p-"},
    {67, SYS_pread64, "-p--"},
    {68, SYS_pwrite64, "-p--"},
    {71, SYS_sendfile, "--p-"},
    {GUEST_READLINKAT, SYS_readlinkat, "-sp-"},
    {82, SYS_fsync, "-"},
    {83, SYS_fdatasync, "-"},
    {88, SYS_utimensat, "-pp-"},
    {101, SYS_nanosleep, "pp"},
    {113, SYS_clock_gettime, "-p"},
    {114, SYS_clock_getres, "-p"},
    {115, SYS_clock_nanosleep, "--pp"},
    {129, SYS_kill, "--"},
    {131, SYS_tgkill, "---"},
    {135, SYS_rt_sigprocmask, "-pp-"},
    {153, SYS_times, "p"},
    {165, SYS_getrusage, "-p"},
    {166, SYS_umask, "-"},
    {169, SYS_gettimeofday, "pp"},
    {172, SYS_getpid, ""},
    {173, SYS_getppid, ""},
    {174, SYS_getuid, ""},
    {175, SYS_geteuid, ""},
    {176, SYS_getgid, ""},
    {177, SYS_getegid, ""},
    {178, SYS_gettid, ""},
    {179, SYS_sysinfo, "p"},
    {261, SYS_prlimit64, "--pp"},
    {276, SYS_renameat2, "-p-p-"},
    {278, SYS_getrandom, "p--"},
    {291, SYS_statx, "-s--p"},
};

static int64_t result_of(long result)
{
    return result < 0 ? -errno : result;
}

/* Through the kernel, so that a bad address is an error for the guest and not a crash. */
static bool copy(const struct machine *machine, uint64_t address, void *bytes, size_t size,
                 bool to_guest)
{
    const struct iovec ours = {bytes, size};
    const struct iovec guests = {memory_at(machine, address), size};
    return (to_guest ? process_vm_writev : process_vm_readv)(getpid(), &ours, 1, &guests, 1, 0) ==
           (ssize_t)size;
}

/* The kernel reads the path first, so that a bad one is left for the real call to refuse. */
static const char *path_at(const struct machine *machine, uint64_t address, char buffer[PATH_MAX])
{
    const char *path = memory_at(machine, address);
    if (!machine->sysroot ||
        (access(path, F_OK) != 0 && (errno == EFAULT || errno == ENAMETOOLONG)))
        return path;
    return loader_find_file(machine, path, buffer);
}

/* AArch64 has these four bits in another order than RISC-V. */
static uint64_t convert_file_flags(uint64_t flags, bool to_guest)
{
    const uint64_t all = 0740000;
    /* The last is the kernel's O_LARGEFILE, which a 64-bit C library defines as 0. */
    const uint64_t hosts[] = {O_DIRECT, O_DIRECTORY, O_NOFOLLOW,
                              all & ~(uint64_t)(O_DIRECT | O_DIRECTORY | O_NOFOLLOW)};
    const uint64_t guests[] = {040000, 0200000, 0400000, 0100000};
    uint64_t converted = flags & ~all;
    for (size_t i = 0; i < sizeof hosts / sizeof *hosts; i++) {
        if (flags & (to_guest ? hosts : guests)[i])
            converted |= (to_guest ? guests : hosts)[i];
    }
    return converted;
}

/* A buffer that runs past the guest's memory ends in a page that is never mapped. */
static int64_t pass_on(const struct machine *machine, long number, const char *kinds)
{
    char path[PATH_MAX];
    uint64_t arguments[6] = {0};
    for (size_t i = 0; kinds[i]; i++) {
        uint64_t value = machine->x[REG_A0 + i];
        arguments[i] = kinds[i] == 'p' && value ? (uintptr_t)memory_at(machine, value) : value;
        if (kinds[i] == 's' && value)
            arguments[i] = (uintptr_t)path_at(machine, value, path);
        if (kinds[i] == 'f')
            arguments[i] = convert_file_flags(value, false);
    }
    return result_of(syscall(number, arguments[0], arguments[1], arguments[2], arguments[3],
                             arguments[4], arguments[5]));
}

static int64_t pass_on_alike(const struct machine *machine)
{
    for (size_t i = 0; i < sizeof alike / sizeof *alike; i++) {
        if (alike[i].guest == machine->x[REG_A7])
            return pass_on(machine, alike[i].host, alike[i].arguments);
    }
    return -ENOSYS;
}

static int64_t transfer_vector(const struct machine *machine, const uint64_t *a, bool is_write)
{
    static struct iovec parts[IOV_MAX];
    if (a[2] > IOV_MAX)
        return -EINVAL;
    if (!copy(machine, a[1], parts, a[2] * sizeof *parts, false))
        return -EFAULT;
    for (uint64_t i = 0; i < a[2]; i++)
        parts[i].iov_base = memory_at(machine, (uintptr_t)parts[i].iov_base);
    return result_of((is_write ? writev : readv)((int)a[0], parts, (int)a[2]));
}

/* Some hosts have a struct stat of their own. */
static int64_t stat_at(const struct machine *machine, int fd, const char *path, uint64_t address,
                       int flags)
{
    struct stat status;
    if (fstatat(fd, path, &status, flags) != 0)
        return -errno;
    struct {
        uint64_t device, inode;
        uint32_t mode, links, user, group;
        uint64_t special_device, unused, size, block_size, blocks;
        struct timespec accessed, modified, changed;
        uint64_t unused_end;
    } guest = {status.st_dev,
               status.st_ino,
               status.st_mode,
               status.st_nlink,
               status.st_uid,
               status.st_gid,
               status.st_rdev,
               0,
               status.st_size,
               status.st_blksize,
               status.st_blocks,
               status.st_atim,
               status.st_mtim,
               status.st_ctim,
               0};
    return copy(machine, address, &guest, sizeof guest, true) ? 0 : -EFAULT;
}

/* The guest's own file is not the emulator's. */
static int64_t read_link(const struct machine *machine, const uint64_t *a)
{
    static const char own_file[] = "/proc/self/exe";
    char path[PATH_MAX];
    if (!copy(machine, a[1], path, sizeof own_file, false) ||
        memcmp(path, own_file, sizeof own_file) != 0)
        return pass_on_alike(machine);
    if (!realpath(machine->path, path))
        return -errno;
    size_t size = strnlen(path, a[3]);
    return copy(machine, a[2], path, size, true) ? (int64_t)size : -EFAULT;
}

static int64_t control_file(const struct machine *machine, int command)
{
    bool is_lock = command == F_GETLK || command == F_SETLK || command == F_SETLKW;
    if (!is_lock && command > F_SETFL && command != F_DUPFD_CLOEXEC)
        return -EINVAL;
    const char *kinds = is_lock ? "--p" : command == F_SETFL ? "--f" : "---";
    int64_t result = pass_on(machine, SYS_fcntl, kinds);
    return command == F_GETFL && result > 0 ? (int64_t)convert_file_flags(result, true) : result;
}

/* The dynamic linker loads a library with this call, and unloads it with the next. */
static int64_t map(struct machine *machine, const uint64_t *a)
{
    int prot = (int)a[2], flags = (int)a[3], fd = (int)a[4];
    int64_t address = memory_mmap(machine, a[0], a[1], prot, flags, fd, (int64_t)a[5]);
    if (address >= 0 && flags & MAP_FIXED)
        symbols_remove_mapping(address, a[1]);
    if (address >= 0 && prot & PROT_EXEC && !(flags & MAP_ANONYMOUS))
        symbols_add_mapping(fd, address, a[1], a[5]);
    return address;
}

static int64_t unmap(struct machine *machine, uint64_t address, uint64_t size)
{
    int64_t result = memory_munmap(machine, address, size);
    if (result == 0)
        symbols_remove_mapping(address, size);
    return result;
}

static int64_t run(struct machine *machine, const uint64_t *a)
{
    char path[PATH_MAX];
    switch (machine->x[REG_A7]) {
    case GUEST_BRK:
        return (int64_t)memory_brk(machine, a[0]);
    case GUEST_MMAP:
        return map(machine, a);
    case GUEST_MUNMAP:
        return unmap(machine, a[0], a[1]);
    case GUEST_MPROTECT:
        return memory_mprotect(machine, a[0], a[1], (int)a[2]);
    case GUEST_FLUSH_ICACHE: /* the guest has written code of its own */
        machine->has_changed_code = true;
        return 0;
    case GUEST_READV:
    case GUEST_WRITEV:
        return transfer_vector(machine, a, machine->x[REG_A7] == GUEST_WRITEV);
    case GUEST_FSTAT:
        return stat_at(machine, (int)a[0], "", a[1], AT_EMPTY_PATH);
    case GUEST_FSTATAT:
        return stat_at(machine, (int)a[0], path_at(machine, a[1], path), a[2], (int)a[3]);
    case GUEST_READLINKAT:
        return read_link(machine, a);
    case GUEST_FCNTL:
        return control_file(machine, (int)a[1]);
    case GUEST_IOCTL:
        return a[1] == TCGETS || a[1] == TIOCGWINSZ ? pass_on(machine, SYS_ioctl, "--p") : -ENOTTY;
    case GUEST_SET_TID_ADDRESS:
        return gettid();
    case GUEST_FUTEX: /* one thread only ever wakes nobody, as pthread_once() does */
        return (a[1] & FUTEX_CMD_MASK) == FUTEX_WAKE ? 0 : -ENOSYS;
    default:
        return pass_on_alike(machine);
    }
}

/* As abort() does. The call ends first, so that a debugger finds the guest between instructions. */
static void raise_in_guest(struct machine *machine, int number)
{
    machine->x[REG_A0] = 0;
    machine->pc += 4;
    if (!symbols_debugger_withholds(number))
        raise(number);
}

int syscalls_run(struct machine *machine)
{
    if (machine->x[REG_A7] == GUEST_EXIT || machine->x[REG_A7] == GUEST_EXIT_GROUP)
        return (uint8_t)machine->x[REG_A0];
    const uint64_t *a = &machine->x[REG_A0];
    if (machine->x[REG_A7] == GUEST_TGKILL && (pid_t)a[0] == getpid() && (pid_t)a[1] == gettid() &&
        a[2] > 0 && a[2] < SIGSYS) {
        raise_in_guest(machine, (int)a[2]);
        return -1;
    }
    machine->x[REG_A0] = run(machine, a);
    machine->pc += 4;
    return -1;
}
