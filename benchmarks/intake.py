"""CPU time and peak memory of reading a large class, in each layout.

Usage: python benchmarks/intake.py [STUDENTS]
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from grader.intake.download import open_class
from grader.intake.roster import read_roster

WORK = b"def double(x):\n    return 2 * x\n" * 1600  # 51 kB, like a notebook without plots.
# The name of a student's file, then the header and a row of the roster.
LAYOUTS = {
    "folder": ("s{n}/hw1.py", "id,name", "s{n},First{n} Last"),
    "zip": ("class/s{n}_hw1.py", "id,name", "s{n},First{n} Last"),
    "canvas": ("lastfirst{n}_{n}_9{n}_hw1.py", "Student,ID,Section", '"Last, First{n}",{n},A'),
    "moodle": (
        "First{n} Last_{n}_assignsubmission_file/hw1.py",
        "Identifier,Full name,Last modified (submission),Last modified (grade)",
        'Participant {n},First{n} Last,"Monday, 14 September 2026, 9:07 PM",-',
    ),
    "blackboard": ("HW 1_s{n}_attempt_2026-09-14-21-07-33_hw1.py", "Username,HW 1 |77", "s{n},"),
    "brightspace": (
        "{n}-88 - First{n} Last - Sep 14, 2026 907 PM/hw1.py",
        "OrgDefinedId,First Name,Last Name",
        "#{n},First{n},Last",
    ),
}


def build(folder: Path, layout: str, students: int) -> Path:
    name, header, row = LAYOUTS[layout]
    numbers = range(100_000, 100_000 + students)
    (folder / "roster.csv").write_text("\n".join([header, *(row.format(n=n) for n in numbers)]))
    if layout == "folder":
        for n in numbers:
            path = folder / "class" / name.format(n=n)
            path.parent.mkdir(parents=True)
            path.write_bytes(WORK)
        return folder / "class"
    with ZipFile(folder / "class.zip", "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for n in numbers:
            archive.writestr(name.format(n=n), WORK)
    return folder / "class.zip"


def measure(path: Path) -> None:
    with open_class(path, read_roster(path.with_name("roster.csv")), "UTC") as download:
        listed = time.process_time()
        size = sum(len(content) for entry in download.entries for content in entry.load().files.values())
    peak_kb = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    print(
        f"{len(download.entries)} students, {size / 1e6:.0f} MB of work: matched in {listed:.1f} s, "
        f"read in {time.process_time() - listed:.1f} s more, peak {peak_kb / 1000:.0f} MB"
    )


def main(students: int) -> None:
    for layout in LAYOUTS:
        with TemporaryDirectory() as folder:
            path = build(Path(folder), layout, students)
            print(f"{layout:12}", end="", flush=True)
            # A process of its own, so that the peak is this layout's alone.
            subprocess.run([sys.executable, __file__, "--measure", path], check=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(Path(sys.argv[2]))
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
