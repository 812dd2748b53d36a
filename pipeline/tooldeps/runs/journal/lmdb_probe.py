"""Reads all of an LMDB store. Run as a script, since a page that was cut off kills its reader."""

import os
import sys

if __name__ == "__main__":
    import lmdb

    with lmdb.open(sys.argv[1], readonly=True) as environment:
        with environment.begin() as transaction:
            for _ in transaction.cursor():
                pass
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            environment.copyfd(nowhere.fileno(), compact=True)  # reads the list of free pages too
