"""`python -m hardattn`, for when the `hardattn` command is not on the PATH."""

from hardattn.runs.command import main

if __name__ == "__main__":
    main()
