"""`python -m taptone` is the `taptone` command."""

from taptone.cli import main

if __name__ == "__main__":
    main()
