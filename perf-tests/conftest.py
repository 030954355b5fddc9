from support.fixtures import helper, scratch_folder  # noqa: F401
