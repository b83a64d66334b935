"""The command line: parses, prints and shows progress. One file for each command."""
