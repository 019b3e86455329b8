"""One module a command. Heavy imports go inside the command's function."""
