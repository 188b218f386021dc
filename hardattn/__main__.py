"""Run the command as `python -m hardattn`, which works even if it is not on the PATH."""

from hardattn.cli.main import main

if __name__ == "__main__":
    main()
