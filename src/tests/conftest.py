from testlib.fixtures import helper, scratch_folder  # noqa: F401
