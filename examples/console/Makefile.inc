# The console example, and its game

if HAVE_BACK_END
noinst_PROGRAMS += examples/console/console
endif
examples_console_console_SOURCES = \
	examples/console/bios.c examples/console/bios.h examples/console/cache.c \
	examples/console/cache.h examples/console/chain.c examples/console/chain.h \
	examples/console/cpu.h examples/console/helpers.c \
	examples/console/helpers.h examples/console/host.h examples/console/instructions.c \
	examples/console/instructions.h examples/console/loader.c examples/console/loader.h \
	examples/console/main.c examples/console/memory.c examples/console/memory.h \
	examples/console/symbols.c examples/console/symbols.h examples/console/translate.c \
	examples/console/translate.h examples/console/aarch64.c examples/console/x86_64.c
examples_console_console_CFLAGS = $(AM_CFLAGS) -fno-omit-frame-pointer -fno-optimize-sibling-calls
examples_console_console_LDADD = libinternal.la

game_sources = \
	examples/console/guest/bios.c examples/console/guest/bios.h \
	examples/console/guest/bios_calls.h examples/console/guest/cave.c \
	examples/console/guest/forest.c examples/console/guest/game.c examples/console/guest/game.h \
	examples/console/guest/game.ld examples/console/guest/start.S
game_files = \
	examples/console/guest/game.elf examples/console/guest/game.disc \
	examples/console/guest/game.bin examples/console/guest/game.sym
EXTRA_DIST += $(game_sources) examples/console/README.md
CLEANFILES += $(game_files)
if HAVE_MIPS_CC
all-local: $(game_files)
endif

game_folder = '$(abs_srcdir)'/examples/console/guest
mips_objcopy = "$$($(MIPS_CC) -print-prog-name=objcopy)"
mips_nm = "$$($(MIPS_CC) -print-prog-name=nm)"

examples/console/guest/game.elf: $(game_sources)
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(MIPS_CC) -march=mips32r2 -msoft-float -mno-abicalls -fno-pic \
		-G0 -ffreestanding -nostdlib -static -g -O2 -Wall -Wextra $(WERROR) -Wl,--build-id=none \
		-T $(game_folder)/game.ld -o $@ $(game_folder)/start.S $(game_folder)/*.c

examples/console/guest/game.disc: examples/console/guest/game.elf
	$(AM_V_GEN)$(mips_objcopy) -O binary -j .forest -j .cave $(@D)/game.elf $@

examples/console/guest/game.bin: examples/console/guest/game.elf
	$(AM_V_GEN)$(mips_objcopy) -O binary -R .forest -R .cave $(@D)/game.elf $@

# A list has no bytes to tell overlays apart by, so it leaves the levels' names out.
examples/console/guest/game.sym: examples/console/guest/game.elf
	$(AM_V_GEN)$(mips_nm) -n -S $(@D)/game.elf | grep -v -e ' forest_' -e ' cave_' >$@.tmp && mv $@.tmp $@
