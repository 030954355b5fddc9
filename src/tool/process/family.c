#include "tool/process/family.h"

#include "tool/common/tool.h"

#include <elf.h>
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LAST_STOP_PATIENCE_MS = 2000
};

/* A thread's owner_data. */
typedef VECTOR(struct tripwire) tripwire_vector;

static tripwire_vector *wires_of(struct thread *thread)
{
    return traced(thread)->owner_data;
}

static struct member *member_of_thread(const struct family *family, pid_t id)
{
    return (struct member *)(uintptr_t)jitsym__map_get(&family->by_thread, id);
}

static struct member *find_member(const struct family *family, pid_t id)
{
    FOR_EACH (member, &family->members) {
        if ((*member)->tracee->process.id == id)
            return *member;
    }
    return NULL;
}

char *family_find_obstacle(void)
{
    struct tripwire wire;
    if (!host_cpu)
        return format_text("it does not work on this kind of processor");
    if (tripwire_set(&wire, getpid(), (uintptr_t)family_leave)) {
        tripwire_remove(&wire);
        return NULL;
    }
    return format_text("the kernel gives no hardware breakpoint: %s%s", strerror(errno),
                       errno == EACCES || errno == EPERM
                           ? "; run as root, or allow it with `sysctl kernel.perf_event_paranoid=2`"
                           : "");
}

/* ESRCH is no failure: the thread is ending. */
static void complain(struct member *member, int error)
{
    if (error == ESRCH || member->has_complained)
        return;
    say("process %d is not watched in full, so some of its code may stay unnamed: %s",
        member->tracee->process.id,
        error == ENOSPC ? "the processor has too few hardware breakpoints" : strerror(error));
    member->has_complained = true;
}

static void set_wire(struct member *member, struct thread *thread, uint64_t address)
{
    struct tripwire wire;
    member->has_waker = member->has_waker || waker_set(&member->waker, member->tracee->process.id);
    if (member->has_waker && tripwire_set(&wire, thread->id, address))
        append(wires_of(thread), wire);
    else
        complain(member, errno);
}

void family_watch(struct member *member, uint64_t address)
{
    append(&member->addresses, address);
    FOR_EACH (thread, &member->tracee->process.threads)
        set_wire(member, *thread, address);
}

void family_unwatch(struct member *member, uint64_t address)
{
    for (size_t i = member->addresses.count; i--;) {
        if (member->addresses.items[i] == address)
            vector_remove(&member->addresses, i);
    }
    FOR_EACH (thread, &member->tracee->process.threads) {
        tripwire_vector *wires = wires_of(*thread);
        for (size_t i = wires->count; i--;) {
            if (wires->items[i].address != address)
                continue;
            tripwire_remove(&wires->items[i]);
            vector_remove(wires, i);
        }
    }
}

static void follow_thread(struct family *family, struct member *member, struct thread *thread)
{
    traced(thread)->owner_data = allocate(1, sizeof(tripwire_vector));
    require_memory(jitsym__map_set(&family->by_thread, thread->id, (uintptr_t)member));
    FOR_EACH (address, &member->addresses)
        set_wire(member, thread, *address);
}

static void drop_thread(struct family *family, struct thread *thread)
{
    FOR_EACH (wire, wires_of(thread))
        tripwire_remove(wire);
    vector_free(wires_of(thread));
    jitsym__map_remove(&family->by_thread, thread->id);
}

static struct member *start_member(struct family *family, struct tracee *tracee,
                                   const struct member *parent)
{
    struct member *member = allocate(1, sizeof *member);
    member->tracee = tracee;
    append(&family->members, member);
    FOR_EACH (thread, &tracee->process.threads)
        follow_thread(family, member, *thread);
    tracee_open_memory(tracee);
    family->on_start(member, parent);
    return member;
}

static void start_lone_thread(struct family *family, pid_t id, const struct member *parent)
{
    struct tracee *tracee = tracee_new(id);
    tracee_add_thread(tracee, id);
    start_member(family, tracee, parent);
}

static void end_member(struct family *family, struct member *member)
{
    family->on_end(member);
    FOR_EACH (thread, &member->tracee->process.threads)
        drop_thread(family, *thread);
    if (member->has_waker)
        waker_remove(&member->waker);
    for (size_t i = family->members.count; i--;) {
        if (family->members.items[i] == member)
            vector_remove(&family->members, i);
    }
    tracee_free(member->tracee);
    vector_free(&member->addresses);
    free(member);
}

static void end_thread(struct family *family, pid_t id)
{
    struct member *member = member_of_thread(family, id);
    if (!member)
        return;
    struct tracee *tracee = member->tracee;
    drop_thread(family, process_thread(&tracee->process, id));
    tracee_forget_thread(tracee, id);
    tracee_free_ended_threads(tracee);
    if (!tracee->process.threads.count)
        end_member(family, member);
}

/* All zero for a thread that has gone. */
struct kin {
    pid_t process, parent, tracer;
};

static struct kin read_kin(pid_t thread)
{
    struct kin kin = {0};
    char *path = format_text("/proc/%d/status", thread);
    FILE *status = fopen(path, "re");
    char line[256];
    while (status && fgets(line, sizeof line, status) &&
           sscanf(line, "TracerPid: %d", &kin.tracer) != 1) {
        if (sscanf(line, "Tgid: %d", &kin.process) != 1)
            sscanf(line, "PPid: %d", &kin.parent);
    }
    if (status)
        fclose(status);
    free(path);
    return kin;
}

/* Its own first stop and its parent's report come in either order, and it may end between them. */
static void adopt(struct family *family, pid_t id)
{
    const struct kin kin = member_of_thread(family, id) ? (struct kin){0} : read_kin(id);
    if (kin.tracer != getpid())
        return;
    struct member *member = find_member(family, kin.process);
    if (member)
        follow_thread(family, member, &tracee_add_thread(member->tracee, id)->thread);
    else if (kin.process == id)
        start_lone_thread(family, id, find_member(family, kin.parent));
}

struct member *family_attach(struct family *family, pid_t id, char **cause)
{
    pid_t process = read_kin(id).process;
    struct member *member = find_member(family, process);
    if (member)
        return member;
    struct tracee *tracee = tracee_seize(process ? process : id, cause);
    return tracee ? start_member(family, tracee, NULL) : NULL;
}

/*
 * The counts are asked, and not the signal, since a SIGCONT cancels a waiting SIGSTOP. The thread
 * then stops for that. The owner may change the tripwires, so only the first hit is told.
 */
static void report_arrival(struct family *family, pid_t id)
{
    struct member *member = member_of_thread(family, id);
    if (!member)
        return;
    FOR_EACH (wire, wires_of(process_thread(&member->tracee->process, id))) {
        if (tripwire_take_hit(wire)) {
            process_forget_memory(&member->tracee->process);
            family->on_arrival(member, wire->address);
            return;
        }
    }
}

static bool is_at_wire(struct thread *thread)
{
    struct iovec words = {&thread->registers, host_cpu->word_count * sizeof(uint64_t)};
    bool is_read = ptrace(PTRACE_GETREGSET, thread->id, NT_PRSTATUS, &words) == 0;
    FOR_EACH (wire, wires_of(thread)) {
        if (is_read && wire->address == thread_pc(thread))
            return true;
    }
    return false;
}

static struct thread *find_thread(const struct family *family, pid_t id)
{
    const struct member *member = member_of_thread(family, id);
    return member ? process_thread(&member->tracee->process, id) : NULL;
}

/*
 * Some kernels switch a thread's breakpoints off at a hit, and on again after a step of their own.
 * That step must still come, and it raises no signal. It may first lead into a signal handler.
 */
static void go_on(struct thread *thread, pid_t id, int number, bool enters_handler)
{
    bool steps =
        thread && host_cpu->steps_past_breakpoints && (enters_handler || is_at_wire(thread));
    if (thread)
        traced(thread)->motion = steps ? MOTION_STEP : MOTION_CONTINUE;
    ptrace(steps ? PTRACE_SINGLESTEP : PTRACE_CONT, id, 0, (long)number);
}

static void pass_signal(struct family *family, pid_t id, int number)
{
    siginfo_t signal = {0};
    if (number == SIGSTOP || number == SIGTRAP)
        ptrace(PTRACE_GETSIGINFO, id, 0, &signal);
    if (number == SIGSTOP)
        report_arrival(family, id);
    struct thread *thread = find_thread(family, id);
    bool is_ours = thread && number == SIGTRAP && traced(thread)->motion == MOTION_STEP;
    bool enters_handler = is_ours && signal.si_code == SIGTRAP; /* as ptrace reports that */
    bool ends_step = is_ours && signal.si_code == TRAP_TRACE;
    go_on(thread, id, is_from_tripwire(&signal) || enters_handler || ends_step ? 0 : number,
          enters_handler);
}

static void warn_of_withheld_privileges(pid_t id)
{
    char *path = format_text("/proc/%d/exe", id);
    struct stat program;
    if (geteuid() && stat(path, &program) == 0 && program.st_mode & (S_ISUID | S_ISGID))
        say("process %d runs a set-user-ID or set-group-ID program, which gets no privileges while "
            "it is traced",
            id);
    free(path);
}

/* Whichever thread has called it now has the process's id, and the others have gone. */
static void note_exec(struct family *family, pid_t id)
{
    struct member *before = find_member(family, id);
    if (before)
        end_member(family, before);
    warn_of_withheld_privileges(id);
    start_lone_thread(family, id, NULL);
}

static void note_event(struct family *family, pid_t id, int kind, int number)
{
    unsigned long child;
    if (kind == PTRACE_EVENT_STOP) {
        adopt(family, id);
        report_arrival(family, id);
    } else if (kind == PTRACE_EVENT_EXEC) {
        note_exec(family, id);
    } else if (kind == PTRACE_EVENT_EXIT) {
        end_thread(family, id);
    } else if (kind != PTRACE_EVENT_VFORK_DONE && ptrace(PTRACE_GETEVENTMSG, id, 0, &child) == 0) {
        adopt(family, (pid_t)child);
    }
    /* After PTRACE_LISTEN, a process that job control has stopped stays so until SIGCONT. */
    if (kind == PTRACE_EVENT_STOP && number != SIGTRAP)
        ptrace(PTRACE_LISTEN, id, 0, 0);
    else
        go_on(find_thread(family, id), id, 0, false);
}

struct report {
    pid_t id;
    int status;
};

static void note_report(struct family *family, struct report report)
{
    if (!WIFSTOPPED(report.status))
        end_thread(family, report.id);
    else if (report.status >> 16)
        note_event(family, report.id, report.status >> 16, WSTOPSIG(report.status));
    else
        pass_signal(family, report.id, WSTOPSIG(report.status));
}

/*
 * All are taken before any thread goes on. waitpid() has favourites, so a thread that stops again
 * at once could keep the others waiting for ever.
 */
static void take_reports(struct family *family)
{
    VECTOR(struct report) reports = {0};
    tracee_clear_descriptor();
    for (struct report report; (report.id = waitpid(-1, &report.status, __WALL | WNOHANG)) > 0;)
        append(&reports, report);
    FOR_EACH (report, &reports)
        note_report(family, *report);
    vector_free(&reports);
}

void family_follow(struct family *family, int fd)
{
    struct pollfd news[] = {{fd, POLLIN, 0}, {tracee_descriptor(), POLLIN, 0}};
    while (!news[0].revents) {
        take_reports(family);
        poll(news, COUNT_OF(news), -1);
    }
}

/* Returns whether a thread has run into one, and is still to stop for it. */
static bool switch_wires_off(const struct family *family)
{
    bool has_hit = false;
    FOR_EACH (member, &family->members) {
        FOR_EACH (thread, &(*member)->tracee->process.threads) {
            FOR_EACH (wire, wires_of(*thread)) {
                tripwire_switch_off(wire);
                has_hit |= tripwire_has_hit(wire);
            }
        }
    }
    return has_hit;
}

void family_leave(struct family *family)
{
    struct pollfd news = {tracee_descriptor(), POLLIN, 0};
    while (switch_wires_off(family) && poll(&news, 1, LAST_STOP_PATIENCE_MS) > 0)
        take_reports(family);
    while (family->members.count)
        end_member(family, vector_last(&family->members));
    vector_free(&family->members);
    jitsym__map_free(&family->by_thread);
}
