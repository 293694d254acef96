"""From a file or a data frame to a `Table`.

A library parses each format into a `RawTable`, and `columns.understand` then reads every column by one set of
rules. Whatever had to be guessed on the way is a `Guess` or a remark, and names the option that changes it.
"""
