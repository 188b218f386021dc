"""The `hardattn` command. Each subcommand has a module with a function `run`."""
