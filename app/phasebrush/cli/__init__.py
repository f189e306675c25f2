"""The command line: one module per subcommand, imported only when chosen."""
