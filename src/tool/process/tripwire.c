#include "tool/process/tripwire.h"

#include "tool/process/host_cpu.h"

#include <fcntl.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* The kernel releases a dead process's files from the highest down. Wakers must be last. */
    LOWEST_TRIPWIRE_FD = 512
};

static bool send_signal_on_news(int fd, struct f_owner_ex receiver, int number)
{
    return fcntl(fd, F_SETOWN_EX, &receiver) == 0 && fcntl(fd, F_SETSIG, number) == 0 &&
           fcntl(fd, F_SETFL, O_ASYNC) == 0;
}

static int move_above_wakers(int fd)
{
    int higher = fcntl(fd, F_DUPFD_CLOEXEC, LOWEST_TRIPWIRE_FD);
    if (higher < 0)
        return fd;
    close(fd);
    return higher;
}

bool tripwire_set(struct tripwire *wire, pid_t thread, uint64_t address)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_BREAKPOINT,
                                   .size = sizeof attr,
                                   .bp_type = HW_BREAKPOINT_X,
                                   .bp_addr = address,
                                   .bp_len = host_cpu->breakpoint_length,
                                   .sample_period = 1,
                                   .disabled = true,
                                   .exclude_kernel = true,
                                   .exclude_hv = true};
    int fd = (int)syscall(SYS_perf_event_open, &attr, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return false;
    *wire = (struct tripwire){address, .fd = move_above_wakers(fd)};
    if (send_signal_on_news(wire->fd, (struct f_owner_ex){F_OWNER_TID, thread}, SIGSTOP) &&
        ioctl(wire->fd, PERF_EVENT_IOC_ENABLE, 0) == 0)
        return true;
    tripwire_remove(wire);
    return false;
}

void tripwire_remove(const struct tripwire *wire)
{
    close(wire->fd);
}

void tripwire_switch_off(const struct tripwire *wire)
{
    ioctl(wire->fd, PERF_EVENT_IOC_DISABLE, 0);
}

static uint64_t count_hits(const struct tripwire *wire)
{
    uint64_t count;
    return read(wire->fd, &count, sizeof count) == sizeof count ? count : wire->seen_hits;
}

bool tripwire_has_hit(const struct tripwire *wire)
{
    return count_hits(wire) != wire->seen_hits;
}

bool tripwire_take_hit(struct tripwire *wire)
{
    uint64_t before = wire->seen_hits;
    wire->seen_hits = count_hits(wire);
    return wire->seen_hits != before;
}

/* Whichever socket is closed first, that is news for the other. */
bool waker_set(struct waker *waker, pid_t process)
{
    const struct f_owner_ex receiver = {F_OWNER_PID, process};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, waker->sockets) != 0)
        return false;
    if (send_signal_on_news(waker->sockets[0], receiver, SIGCONT) &&
        send_signal_on_news(waker->sockets[1], receiver, SIGCONT))
        return true;
    waker_remove(waker);
    return false;
}

void waker_remove(const struct waker *waker)
{
    fcntl(waker->sockets[1], F_SETFL, 0);
    close(waker->sockets[0]);
    close(waker->sockets[1]);
}
