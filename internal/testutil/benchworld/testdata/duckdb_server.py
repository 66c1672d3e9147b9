"""Runs SQL in DuckDB for BenchmarkDuckDB.

Each line of the input is one statement. For each, the program writes one line of JSON with the
time that the statement took, its number of rows, and the last value of its first row.
"""

import json
import sys
import time

import duckdb


def main() -> None:
    clock = time.process_time if "--cputime" in sys.argv else time.perf_counter
    connection = duckdb.connect(config={"threads": 1})
    for statement in sys.stdin:
        start = clock()
        rows = connection.execute(statement).fetchall()
        seconds = clock() - start
        value = rows[0][-1] if rows else 0
        print(json.dumps({"seconds": seconds, "rows": len(rows), "value": value}), flush=True)


if __name__ == "__main__":
    main()
