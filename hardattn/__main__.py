"""`python -m hardattn`, for when the `hardattn` command is not on the PATH."""

from hardattn.lab.cli import main

if __name__ == "__main__":
    main()
