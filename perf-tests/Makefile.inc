python_tests += \
	perf-tests/test_call_targets.py perf-tests/test_diagnosis.py perf-tests/test_flamegraph.py \
	perf-tests/test_gdb_objects.py perf-tests/test_guest_stacks.py perf-tests/test_image.py \
	perf-tests/test_inject.py perf-tests/test_language_profiles.py perf-tests/test_listing.py \
	perf-tests/test_modules.py perf-tests/test_object_profiles.py \
	perf-tests/test_other_tools.py perf-tests/test_record.py perf-tests/test_report.py \
	perf-tests/test_report_inputs.py perf-tests/test_stock_perf.py
test_files += \
	perf-tests/conftest.py
