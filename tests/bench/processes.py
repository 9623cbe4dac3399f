"""What processes cost, read from /proc."""
import os
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")
# Indexes into the fields of /proc/PID/stat that follow the command's name.
PARENT, CPU_TICKS, RESIDENT_PAGES = 1, slice(11, 15), 21


@dataclass(frozen=True)
class Cost:
    wall_seconds: float
    cpu_seconds: float
    server_cpu_seconds: float
    other_cpu_seconds: float
    peak_rss_mib: float


def tree(pid: int) -> list[list[str]]:
    """The stat fields of a process and its descendants."""
    stats: dict[int, list[str]] = {}
    for entry in filter(str.isdigit, os.listdir("/proc")):
        try:
            stats[int(entry)] = Path(f"/proc/{entry}/stat").read_text().rpartition(")")[2].split()
        except OSError:
            pass  # It ended meanwhile.
    members = [pid] if pid in stats else []
    for member in members:
        members += [child for child, stat in stats.items() if int(stat[PARENT]) == member]
    return [stats[member] for member in members]


def cpu_seconds(pids: list[int]) -> float:
    return sum(int(n) for pid in pids for stat in tree(pid) for n in stat[CPU_TICKS]) / TICKS_PER_SECOND


def machine_cpu_seconds() -> float:
    user, nice, system, _, _, irq, softirq, steal = map(int, Path("/proc/stat").read_text().split()[1:9])
    return (user + nice + system + irq + softirq + steal) / TICKS_PER_SECOND


def measure(command: list[str], log: Path, server_pids: list[int]) -> Cost:
    """Runs a command to its end. Raises CalledProcessError if it fails."""
    # The kernel reports the peak of the largest process; the sum over a tree has to be sampled.
    samples: list[int] = []
    done = threading.Event()

    def sample() -> None:
        while not done.wait(0.5):
            samples.append(sum(int(stat[RESIDENT_PAGES]) for stat in tree(process.pid)) * PAGE_BYTES)

    servers_before, machine_before = cpu_seconds(server_pids), machine_cpu_seconds()
    with log.open("w") as output:
        start = time.monotonic()
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, cwd=log.parent)
        threading.Thread(target=sample, daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.monotonic() - start
    done.set()
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    cpu = usage.ru_utime + usage.ru_stime
    servers = cpu_seconds(server_pids) - servers_before
    other = max(0.0, machine_cpu_seconds() - machine_before - cpu - servers)
    return Cost(wall, cpu, servers, other, max(samples + [usage.ru_maxrss * 1024]) / 2**20)
