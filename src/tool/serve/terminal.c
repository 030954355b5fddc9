#include "tool/serve/terminal.h"

#include "tool/common/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum {
    /* With a limit, a guest that never stops writing can still be interrupted. */
    DRAINED_AT_ONCE = 1 << 20,
    /* Nothing tells us when the emulator changes the modes, so we look this often. */
    LOOK_AT_MODES_NS = 100 * 1000 * 1000
};

/* A pseudo-terminal, since a guest would keep its lines back from a pipe. */
static void open_forwarding(struct terminal *terminal)
{
    int fd = terminal->forwarded = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
    const char *path = fd >= 0 && unlockpt(fd) == 0 ? ptsname(fd) : NULL;
    int other_end = terminal->forwarded_other_end =
        path ? open(path, O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
    struct termios modes;
    if (tcgetattr(other_end, &modes) != 0)
        die(EXIT_FAILURE, "cannot open a terminal for the emulator's output: %s", strerror(errno));
    cfmakeraw(&modes);
    tcsetattr(other_end, TCSANOW, &modes);
}

void terminal_open(struct terminal *terminal, bool forwards, bool is_shared)
{
    *terminal = (struct terminal){-1, -1, .is_shared = !forwards && is_shared, .timer = -1};
    if (forwards)
        open_forwarding(terminal);
    if (!terminal->is_shared)
        return;
    const struct timespec period = {.tv_nsec = LOOK_AT_MODES_NS};
    terminal->timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    timerfd_settime(terminal->timer, 0, &(struct itimerspec){period, period}, NULL);
}

bool terminal_open_streams(const struct terminal *terminal, const char *path, int streams[3])
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (path || (terminal->forwarded >= 0 && fd == STDIN_FILENO))
            streams[fd] = open(path ? path : "/dev/null", O_RDWR | O_NOCTTY | O_CLOEXEC);
        else
            streams[fd] = fcntl(terminal->forwarded >= 0 ? terminal->forwarded_other_end : fd,
                                F_DUPFD_CLOEXEC, 0);
        if (streams[fd] >= 0)
            continue;
        while (fd--)
            close(streams[fd]);
        return false;
    }
    return true;
}

void terminal_drain(struct terminal *terminal)
{
    char bytes[4096];
    ssize_t size;
    for (size_t total = 0; terminal->forwarded >= 0 && total < DRAINED_AT_ONCE &&
                           (size = read(terminal->forwarded, bytes, sizeof bytes)) > 0;
         total += size)
        append_bytes(&terminal->output, bytes, size);
}

void terminal_lend(struct terminal *terminal)
{
    terminal->is_lent =
        terminal->is_shared && tcgetattr(STDIN_FILENO, &terminal->debuggers_modes) == 0;
    if (terminal->is_lent && terminal->has_emulators_modes)
        tcsetattr(STDIN_FILENO, TCSANOW, &terminal->emulators_modes);
}

void terminal_take_back(struct terminal *terminal)
{
    struct termios *modes = &terminal->emulators_modes;
    const struct termios *own = &terminal->debuggers_modes;
    if (!terminal->is_lent || tcgetattr(STDIN_FILENO, modes) != 0)
        return;
    terminal->is_lent = false;
    terminal->has_emulators_modes =
        modes->c_iflag != own->c_iflag || modes->c_oflag != own->c_oflag ||
        modes->c_lflag != own->c_lflag || memcmp(modes->c_cc, own->c_cc, sizeof own->c_cc) != 0;
    if (terminal->has_emulators_modes)
        tcsetattr(STDIN_FILENO, TCSANOW, own);
}

void terminal_keep_ctrl_c(struct terminal *terminal)
{
    uint64_t periods;
    struct termios modes;
    if (terminal->timer < 0 || read(terminal->timer, &periods, sizeof periods) <= 0 ||
        !terminal->is_lent || tcgetattr(STDIN_FILENO, &modes) != 0 || modes.c_lflag & ISIG)
        return;
    /* The other keys that send signals stay the emulator's. */
    modes.c_lflag |= ISIG;
    modes.c_cc[VQUIT] = modes.c_cc[VSUSP] = _POSIX_VDISABLE;
    tcsetattr(STDIN_FILENO, TCSANOW, &modes);
}
