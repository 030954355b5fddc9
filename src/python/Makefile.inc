# What runs inside gdb. In a build tree, configure links the two scripts to their sources.

dist_pkgdata_DATA = src/python/jitsym-gdb.py src/python/jitsym-debug.py

helper_modules = \
	src/python/jitsym/__init__.py src/python/jitsym/blocks.py src/python/jitsym/breakpoints.py \
	src/python/jitsym/commands.py src/python/jitsym/conditions.py src/python/jitsym/copies.py \
	src/python/jitsym/elf.py src/python/jitsym/frames.py src/python/jitsym/guard.py \
	src/python/jitsym/guest_commands.py src/python/jitsym/guest_symbols.py \
	src/python/jitsym/guests.py src/python/jitsym/helper.py src/python/jitsym/hooks.py \
	src/python/jitsym/host_frames.py src/python/jitsym/install.py \
	src/python/jitsym/instructions.py src/python/jitsym/language.py \
	src/python/jitsym/library.py src/python/jitsym/library_code.py \
	src/python/jitsym/listener.py src/python/jitsym/machine.py src/python/jitsym/markers.py \
	src/python/jitsym/mirrors.py src/python/jitsym/motion.py src/python/jitsym/names.py \
	src/python/jitsym/patterns.py src/python/jitsym/plan.py src/python/jitsym/pruner.py \
	src/python/jitsym/replacements.py src/python/jitsym/results.py \
	src/python/jitsym/reviver.py src/python/jitsym/runner.py src/python/jitsym/session.py \
	src/python/jitsym/shadow.py src/python/jitsym/shadows.py src/python/jitsym/sites.py \
	src/python/jitsym/sources.py src/python/jitsym/spots.py src/python/jitsym/stale_stop.py \
	src/python/jitsym/step_commands.py src/python/jitsym/stepping.py \
	src/python/jitsym/stripped.py src/python/jitsym/symbol_files.py \
	src/python/jitsym/terminal.py src/python/jitsym/traps.py \
	src/python/jitsym/undescribed_frames.py src/python/jitsym/unwinder.py \
	src/python/jitsym/version.py src/python/jitsym/x86_frames.py
EXTRA_DIST += $(helper_modules)

# nobase_ would keep src/python/ in the installed names.
install-data-local:
	for module in $(helper_modules); do \
		to='$(DESTDIR)$(pkgdatadir)'/$${module#src/python/}; \
		$(MKDIR_P) "$${to%/*}" && $(INSTALL_DATA) '$(srcdir)'/$$module "$$to" || exit 1; \
	done

uninstall-local:
	rm -rf '$(DESTDIR)$(pkgdatadir)/jitsym'
