def main() -> None:
    """Do nothing: no console script can start faster than this one."""
