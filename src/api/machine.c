/* The calls that say what the guest's processor and memory are like. */
#include "api/internal_calls.h"

#include "api/call.h"
#include "api/check.h"
#include "api/fields.h"
#include "output/server_notices.h"
#include "util/bounds.h"
#include "util/locks.h"

#include <elf.h>
#include <errno.h>

static uint16_t number_of_register(const struct jitsym_machine *machine, size_t index)
{
    size_t stride = machine->number_stride / sizeof *machine->numbers;
    return machine->numbers[index * (stride ? stride : 1)];
}

/* One pointer must lead to all that a machine uses, since jitsym_set_cpu() takes one. */
static int check_numbered_registers(const struct jitsym_machine *machine,
                                    const struct block_owner *owner, const struct logger *log)
{
    const struct jitsym_register *based =
        machine->pc && !(machine->pc->flags & JITSYM_REGISTER_ABSOLUTE) ? machine->pc : NULL;
    for (size_t i = 0; i < owner->register_count; i++) {
        const struct jitsym_register *reg = &owner->registers[i];
        uint16_t number = number_of_register(machine, i);
        if (number == JITSYM_NO_NUMBER)
            continue;
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (number_of_register(machine, earlier) == number)
                return INVALID(log, "machine.numbers has %u twice", number);
        }
        if (reg->flags & JITSYM_REGISTER_ABSOLUTE)
            continue;
        if (based && based->base != reg->base)
            return INVALID(log, "options.registers[%zu].base differs from the machine's others", i);
        based = reg;
    }
    return 0;
}

static int check_machine(const struct jitsym_machine *machine, const struct block_owner *owner,
                         const struct logger *log)
{
    if (machine->flags & ~(JITSYM_MACHINE_MMU | JITSYM_MACHINE_REPORTS_FAULTS) ||
        machine->reserved || machine->unused)
        return INVALID(log, "machine.flags, machine.reserved or machine.unused has unknown bits");
    if (machine->elf_class > ELFCLASS64)
        return INVALID(log, "machine.elf_class is neither 0, ELFCLASS32 nor ELFCLASS64");
    if (machine->elf_data > ELFDATA2MSB)
        return INVALID(log, "machine.elf_data is neither 0, ELFDATA2LSB nor ELFDATA2MSB");
    if (machine->leave && !machine->pc)
        return INVALID(log, "machine.leave needs machine.pc");
    if (machine->translate && !(machine->flags & JITSYM_MACHINE_MMU))
        return INVALID(log, "machine.translate needs JITSYM_MACHINE_MMU");
    if (machine->numbers && !owner->register_count)
        return INVALID(log, "machine.numbers needs options.registers");
    if (machine->number_stride % sizeof *machine->numbers)
        return INVALID(log, "machine.number_stride is odd");
    if (machine->pc && jitsym__check_register(machine->pc))
        return INVALID(log, "machine.pc->%s", jitsym__check_register(machine->pc));
    return machine->numbers ? check_numbered_registers(machine, owner, log) : 0;
}

static int copy_machine(struct guest_machine *copy, const struct jitsym_machine *machine,
                        size_t register_count)
{
    *copy = (struct guest_machine){.memory = machine->memory,
                                   .flags = machine->flags,
                                   .elf_data = machine->elf_data,
                                   .memory_size = machine->memory_size,
                                   .leave = machine->leave,
                                   .translate = machine->translate,
                                   .interrupt = machine->interrupt};
    if (machine->pc)
        copy->pc = *machine->pc;
    copy->pc.name = NULL;
    if (!machine->numbers)
        return 0;
    copy->numbers = calloc(register_count, sizeof *copy->numbers);
    for (size_t i = 0; copy->numbers && i < register_count; i++)
        copy->numbers[i] = number_of_register(machine, i);
    return copy->numbers ? 0 : -ENOMEM;
}

int jitsym__machine_set(struct jitsym *js, const struct jitsym_machine *given, const char *name)
{
    struct settings *settings = &js->settings;
    struct jitsym_machine machine = {0};
    struct guest_machine copy;
    int error = given ? jitsym__fields_take(&machine, sizeof machine, SMALLEST_MACHINE, given, name,
                                            &settings->log)
                      : 0;
    if (!error)
        error = check_machine(&machine, &settings->owner, &settings->log);
    if (!error)
        error = copy_machine(&copy, &machine, settings->owner.register_count);
    if (error)
        return error;

    jitsym__locks_take(LOCK_GUESTS_EXCLUSIVE);
    jitsym__locks_take(LOCK_OUTPUTS);
    uint16_t *old_numbers = settings->machine.numbers;
    copy.is_declared = given;
    copy.guests = &js->guests;
    settings->machine = copy;
    jitsym__locks_release(LOCK_OUTPUTS);
    bool has_memory = given && (machine.translate || !(machine.flags & JITSYM_MACHINE_MMU));
    jitsym__guest_set_declare(&js->guests,
                              (struct architecture){machine.elf_machine, 32 * machine.elf_class},
                              (struct guest_memory){has_memory, machine.memory, machine.translate});
    if (outputs_of(js))
        jitsym__context_tell_modules(js);
    jitsym__server_notices_give((struct notice){.kind = NOTICE_MACHINE});
    jitsym__locks_release(LOCK_GUESTS_EXCLUSIVE);
    free(old_numbers);
    return 0;
}

PUBLIC int jitsym_set_machine(struct jitsym *js, const struct jitsym_machine *machine)
{
    if (!js)
        return 0;
    struct call call = enter_call();
    int error = jitsym__machine_set(js, machine, "machine");
    if (error == -ENOMEM)
        jitsym__log(&js->settings.log, JITSYM_LOG_ERROR, "cannot set the machine: %s",
                    strerror(ENOMEM));
    jitsym__guest_calls_load_users(js);
    return leave_call(call, error);
}

static int add_mirror(struct jitsym *js, uint32_t space, uint64_t address, uint64_t size,
                      uint64_t original)
{
    const struct logger *log = &js->settings.log;
    if (!size || size - 1 > UINT64_MAX - address || size - 1 > UINT64_MAX - original)
        return INVALID(log, "jitsym_add_mirror: size is 0, or passes the end of the address space");
    jitsym__locks_take(LOCK_GUESTS_EXCLUSIVE);
    jitsym__locks_take(LOCK_OUTPUTS);
    int error = jitsym__mirrors_add(
        &js->guests.mirrors, (struct mirror){space, address, address + (size - 1), original});
    jitsym__server_notices_give((struct notice){.kind = NOTICE_MACHINE});
    jitsym__locks_release(LOCK_OUTPUTS);
    jitsym__locks_release(LOCK_GUESTS_EXCLUSIVE);
    if (error == -ELOOP)
        return INVALID(log, "jitsym_add_mirror: the original lies in the mirror itself, or in a "
                            "mirror of it");
    if (error == -E2BIG)
        return LOG_FAILURE(log, error,
                           "jitsym_add_mirror: the context is at the limit of %d mirrors",
                           LIMIT_MIRRORS);
    return error ? LOG_FAILURE(log, error, "cannot add a mirror: %s", strerror(-error)) : 0;
}

PUBLIC int jitsym_add_mirror(struct jitsym *js, uint32_t space, uint64_t address, uint64_t size,
                             uint64_t original)
{
    if (!js)
        return 0;
    struct call call = enter_call();
    return leave_call(call, add_mirror(js, space, address, size, original));
}

/* It must be async-signal-safe, so it leaves out enter_call(). Nothing here changes errno. */
PUBLIC int jitsym_report_signal(struct jitsym *js, int number)
{
    const struct notice notice = {.kind = NOTICE_SIGNAL, .answer = number};
    return outputs_of(js) && number > 0 ? jitsym__server_notices_give(notice) : number;
}
