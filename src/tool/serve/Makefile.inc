include src/tool/serve/architectures/Makefile.inc
include src/tool/serve/symbol_files/Makefile.inc

serve_sources = $(architecture_sources) $(symbol_file_sources)
serve_tests = $(architecture_tests) $(symbol_file_tests)
