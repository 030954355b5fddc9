#include "tool/serve/protocol/listener.h"

#include "tool/common/tool.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    BACKLOG = 16,
    SOCKET_TYPE = SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK,
    STATE_ESTABLISHED = 1
};

static struct listener open_port(const char *digits)
{
    unsigned long port = strtoul(digits, NULL, 10);
    if (port > UINT16_MAX)
        die(EXIT_USAGE, "%s is no port; for a socket of that name, write ./%s", digits, digits);
    struct sockaddr_in address = {AF_INET, htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCKET_TYPE, 0);
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(fd, (struct sockaddr *)&address, size) != 0 || listen(fd, BACKLOG) != 0 ||
        getsockname(fd, (struct sockaddr *)&address, &size) != 0)
        die(EXIT_FAILURE, "cannot listen on port %s: %s", digits, strerror(errno));
    return (struct listener){fd, format_text("127.0.0.1:%u", ntohs(address.sin_port)),
                             .is_port = true};
}

/* False if the path is too long for a socket. */
static bool make_address(struct sockaddr_un *address, const char *path)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    return (size_t)snprintf(address->sun_path, sizeof address->sun_path, "%s", path) <
           sizeof address->sun_path;
}

void listener_remove_abandoned(const char *path)
{
    struct sockaddr_un address;
    struct stat status;
    if (!make_address(&address, path) || lstat(path, &status) != 0 || !S_ISSOCK(status.st_mode) ||
        status.st_uid != geteuid())
        return;
    int fd = socket(AF_UNIX, SOCKET_TYPE, 0);
    if (connect(fd, (struct sockaddr *)&address, sizeof address) != 0 && errno == ECONNREFUSED)
        unlink(path);
    close(fd);
}

/* -1 with errno on failure. */
static int listen_at(const char *path)
{
    struct sockaddr_un address;
    if (!make_address(&address, path))
        die(EXIT_USAGE, "the path of a socket can have %zu bytes, and %s has more",
            sizeof address.sun_path - 1, path);
    listener_remove_abandoned(path);
    int fd = socket(AF_UNIX, SOCKET_TYPE, 0);
    mode_t mask = umask(S_IXUSR | S_IRWXG | S_IRWXO);
    bool is_bound = bind(fd, (struct sockaddr *)&address, sizeof address) == 0;
    umask(mask);
    return is_bound && listen(fd, BACKLOG) == 0 ? fd : -1;
}

struct listener listener_open(const char *where)
{
    if (!*where)
        die(EXIT_USAGE, "--listen needs a path or a port");
    if (!where[strspn(where, "0123456789")])
        return open_port(where);
    const char *colon = strrchr(where, ':');
    if (colon && !strchr(where, '/'))
        die(EXIT_USAGE,
            "--listen takes a path, or a port alone, which is opened on the loopback only; not %s",
            where);
    int fd = listen_at(where);
    if (fd < 0)
        die(EXIT_FAILURE, "cannot listen at %s: %s", where,
            errno == EADDRINUSE ? "a file or another server is there already" : strerror(errno));
    return (struct listener){fd, format_text("%s", where), .has_file = true};
}

/* A socket can be reached through a descriptor of its file, also once that has no name any more. */
struct listener listener_open_private(void)
{
    char *folder = format_text("%s/jitsym-socket-XXXXXX", temporary_folder());
    int folder_fd = mkdtemp(folder) ? open(folder, O_PATH | O_CLOEXEC) : -1;
    char *path = format_text("/proc/self/fd/%d/socket", folder_fd);
    int fd = folder_fd < 0 ? -1 : listen_at(path);
    int file_fd = fd < 0 ? -1 : open(path, O_PATH | O_CLOEXEC);
    int error = errno;
    unlink(path);
    rmdir(folder);
    if (file_fd < 0)
        die(EXIT_FAILURE, "cannot make a socket in %s: %s; set TMPDIR", temporary_folder(),
            strerror(error));
    close(folder_fd);
    free(folder);
    free(path);
    return (struct listener){fd, .address = format_text("/proc/%d/fd/%d", getpid(), file_fd)};
}

/* Whether the table has a connected socket of ours from the one end to the other. */
static bool lists_own_socket(const char *table, const char *prefix, struct sockaddr_in from,
                             struct sockaddr_in to)
{
    char *wanted = format_text(" %s%08X:%04X %s%08X:%04X %02X ", prefix, from.sin_addr.s_addr,
                               ntohs(from.sin_port), prefix, to.sin_addr.s_addr, ntohs(to.sin_port),
                               STATE_ESTABLISHED);
    FILE *file = fopen(table, "re");
    char *line = NULL;
    bool is_ours = false;
    for (size_t room = 0; file && getline(&line, &room, file) > 0;) {
        const char *found = strstr(line, wanted);
        unsigned user;
        if (found && sscanf(found + strlen(wanted), "%*s %*s %*s %u", &user) == 1)
            is_ours = user == geteuid();
    }
    if (file)
        fclose(file);
    free(line);
    free(wanted);
    return is_ours;
}

/* TCP says nothing of its peer, but on the loopback the kernel lists that socket too. */
static bool is_own_port_client(int fd)
{
    struct sockaddr_in ours = {0};
    struct sockaddr_in theirs = {0};
    char ipv4_in_ipv6[32]; /* Java's sockets are of IPv6, whatever they connect to */
    snprintf(ipv4_in_ipv6, sizeof ipv4_in_ipv6, "%016d%08X", 0, htonl(0xffff));
    return getsockname(fd, (struct sockaddr *)&ours, &(socklen_t){sizeof ours}) == 0 &&
           getpeername(fd, (struct sockaddr *)&theirs, &(socklen_t){sizeof theirs}) == 0 &&
           (lists_own_socket("/proc/net/tcp", "", theirs, ours) ||
            lists_own_socket("/proc/net/tcp6", ipv4_in_ipv6, theirs, ours));
}

static bool is_own_socket_client(int fd)
{
    struct ucred peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
           peer.uid == geteuid();
}

int listener_accept(const struct listener *listener)
{
    int fd = accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC);
    if (fd < 0)
        return -1;
    if (listener->is_port ? is_own_port_client(fd) : is_own_socket_client(fd)) {
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        return fd;
    }
    say("refused a connection that is not from a running program of this user");
    close(fd);
    return -1;
}

void listener_close(struct listener *listener)
{
    if (!listener->address)
        return;
    close(listener->fd);
    if (listener->has_file)
        unlink(listener->address);
    free(listener->address);
    *listener = (struct listener){.fd = -1};
}
