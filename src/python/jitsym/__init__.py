"""libjitsym's helper for gdb. The build joins these files into jitsym-gdb.py: see join.sh."""
