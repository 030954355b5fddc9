from support.conversations import errands  # noqa: F401
from support.fixtures import helper, scratch_folder  # noqa: F401
