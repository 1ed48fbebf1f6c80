"""The command line. Only this package, and plugins' commands, print."""
