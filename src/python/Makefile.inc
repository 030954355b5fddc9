# What runs inside gdb. In a build tree, configure links the two scripts to their sources.

dist_pkgdata_DATA = src/python/jitsym-gdb.py src/python/jitsym-debug.py

helper_modules = \
	src/python/jitsym/__init__.py src/python/jitsym/breakpoints/__init__.py \
	src/python/jitsym/breakpoints/guard.py src/python/jitsym/breakpoints/library_code.py \
	src/python/jitsym/breakpoints/patterns.py src/python/jitsym/breakpoints/pruner.py \
	src/python/jitsym/breakpoints/replacements.py src/python/jitsym/breakpoints/reviver.py \
	src/python/jitsym/breakpoints/session.py src/python/jitsym/breakpoints/sites.py \
	src/python/jitsym/breakpoints/stale_stop.py src/python/jitsym/breakpoints/table.py \
	src/python/jitsym/commands/__init__.py src/python/jitsym/commands/base.py \
	src/python/jitsym/commands/generated_code.py src/python/jitsym/commands/guest.py \
	src/python/jitsym/commands/symbol.py src/python/jitsym/elf_writer.py \
	src/python/jitsym/events.py src/python/jitsym/guest/__init__.py \
	src/python/jitsym/guest/backtrace.py src/python/jitsym/guest/child.py \
	src/python/jitsym/guest/debugger.py src/python/jitsym/guest/host_place.py \
	src/python/jitsym/guest/in_child.py src/python/jitsym/guest/protections.py \
	src/python/jitsym/guest/server.py src/python/jitsym/guest/shown_frames.py \
	src/python/jitsym/helper.py src/python/jitsym/hooks.py src/python/jitsym/language.py \
	src/python/jitsym/process/__init__.py src/python/jitsym/process/blocks.py \
	src/python/jitsym/process/contexts.py src/python/jitsym/process/copies.py \
	src/python/jitsym/process/frames.py src/python/jitsym/process/guest_symbols.py \
	src/python/jitsym/process/instructions.py src/python/jitsym/process/library.py \
	src/python/jitsym/process/mirrors.py src/python/jitsym/process/sources.py \
	src/python/jitsym/process/stripped.py src/python/jitsym/process/undescribed_frames.py \
	src/python/jitsym/process/unwinder.py src/python/jitsym/process/x86_frames.py \
	src/python/jitsym/record_files.py src/python/jitsym/runtimes/__init__.py \
	src/python/jitsym/runtimes/aarch64_callers.py src/python/jitsym/runtimes/address_space.py \
	src/python/jitsym/runtimes/breakpoints.py src/python/jitsym/runtimes/frames.py \
	src/python/jitsym/runtimes/search.py src/python/jitsym/runtimes/session.py \
	src/python/jitsym/runtimes/spanned_frames.py src/python/jitsym/runtimes/symbols.py \
	src/python/jitsym/runtimes/x86_callers.py src/python/jitsym/symbol_files.py \
	src/python/jitsym/terminal.py
EXTRA_DIST += $(helper_modules)

# nobase_ would keep src/python/ in the installed names.
install-data-local:
	for module in $(helper_modules); do \
		to='$(DESTDIR)$(pkgdatadir)'/$${module#src/python/}; \
		$(MKDIR_P) "$${to%/*}" && $(INSTALL_DATA) '$(srcdir)'/$$module "$$to" || exit 1; \
	done

uninstall-local:
	rm -rf '$(DESTDIR)$(pkgdatadir)/jitsym'
