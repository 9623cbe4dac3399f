"""Timed and checked copies of one table between the benchmark's servers."""
import argparse
import subprocess
import sys
from pathlib import Path
from statistics import median

from processes import Cost, measure

BENCH = Path(__file__).resolve().parent
SERVERS = str(BENCH / "servers")
TOOLS = BENCH / "tools"
FULL_ROWS = 3_000_000

ROW = """md5(concat_ws('|', id, l_orderkey, l_partkey, l_suppkey, l_linenumber, l_quantity,
    l_extendedprice, l_discount, l_tax, l_returnflag, l_linestatus, l_shipdate, l_commitdate,
    l_receiptdate, l_shipinstruct, l_shipmode, l_comment))"""
ROW_HASH = {
    "pg": f"('x' || left({ROW}, 8))::bit(32)::bigint",
    "maria": f"cast(conv(left({ROW}, 8), 16, 10) AS unsigned)",
}
PID_FILES = {"pg": "data/pg/postmaster.pid", "maria": "data/maria.pid"}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def spread(values: list[float]) -> str:
    return f"{median(values):.2f} ({min(values):.2f}–{max(values):.2f})"


def servers(*arguments: str) -> str:
    return subprocess.check_output([SERVERS, *arguments], text=True).strip()


def checksum(server: str, database: str, table: str) -> str:
    """'ROWS SUM' over every column; equal data gives the same text on both servers."""
    return servers("sql", server, database, f"SELECT concat(count(*), ' ', sum({ROW_HASH[server]})) FROM {table}")


class Copies:
    def __init__(self, route: str, table: str) -> None:
        self.route, self.table = route, table
        source, self.target = route.split("-")
        self.work = Path(servers("work"))
        self.server_pids = [int((self.work / PID_FILES[s]).read_text().split()[0]) for s in {source, self.target}]
        self.expected = checksum(source, "src", table)
        self.rows = self.expected.split()[0]

    def run(self, tool: str) -> Cost:
        """Has a file of tools/ copy the table into a target that lacks it. Exits unless the copy is exact."""
        servers("sql", self.target, "dst", f"DROP TABLE IF EXISTS {self.table}")
        servers("sql", "pg", "dst", "CHECKPOINT")
        log = self.work / f"{tool}.log"
        command = [SERVERS, "exec", str(TOOLS / tool), self.route, self.table, self.rows]
        try:
            cost = measure(command, log, self.server_pids)
        except subprocess.CalledProcessError:
            sys.exit(f"{tool} failed: see {log}")
        found = checksum(self.target, "dst", self.table)
        if found != self.expected:
            sys.exit(f"{tool} left the count and checksum '{found}', not '{self.expected}': see {log}")
        if not self.has_primary_key():
            sys.exit(f"{tool} built no primary key: see {log}")
        return cost

    def has_primary_key(self) -> bool:
        return "1" == servers("sql", self.target, "dst", f"""
            SELECT count(*) FROM information_schema.table_constraints WHERE constraint_type = 'PRIMARY KEY'
            AND table_schema IN ('public', 'dst') AND table_name = '{self.table}'""")
