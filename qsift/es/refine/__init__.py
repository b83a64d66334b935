"""The local searches that refine parents. Each works on the unit box and returns where it ended."""
