"""Data sets: the record, the bundled catalogue, and users' own files."""
