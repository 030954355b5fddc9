from .install import install_helper


def install(_folder: str) -> None:
    install_helper()
