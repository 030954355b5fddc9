symbol_file_sources = src/tool/serve/symbol_files/symbol_files.h
symbol_file_tests =
