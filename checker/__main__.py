"""The entry point of `python -m checker` and of `ringcheck`."""

from checker.cli.lifetime import run_and_exit
from checker.collector import collect_seldom


def _command() -> int:
    collect_seldom()
    from checker.cli.main import run

    return run()


def main() -> None:
    run_and_exit(_command)


if __name__ == "__main__":
    main()
