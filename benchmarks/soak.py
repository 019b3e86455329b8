"""One server under a steady, mixed load of ever new threads and users. Run it from the repository's root.

python -m benchmarks.soak [--minutes 20] [--users-a-second 20] [--sqlite]
"""

import argparse
import asyncio
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from tests.cluster.soaking import Window, soak
from tests.postgres import Postgres


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--users-a-second", type=float, default=20)
    parser.add_argument("--sqlite", action="store_true", help="instead of a PostgreSQL that is started for the run")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        state = (
            str(folder / "state")
            if options.sqlite
            else stack.enter_context(closing(Postgres(fsync=True))).new_database()
        )
        print(*(f"{name:>12}" for name in Window._fields))
        async for window in soak(folder, state, options.minutes * 60, options.users_a_second):
            print(*(f"{round(value, 2):>12}" for value in window), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
