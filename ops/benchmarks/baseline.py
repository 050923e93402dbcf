"""Release 0.1.0, installed beside the checkout, so that one run can time both."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from ghostroom_shared.errors import Problem

COMMIT = "537e5e8"
PROJECT = Path(__file__).parents[2]
VENV = PROJECT / ".tools" / f"baseline-{COMMIT}"
# With that release's own names.
STORE_YEARS = """
import asyncio, pathlib, sys
from ghostroom_ops.benchmarks.long_past import play_a_year, store_years
from ghostroom_ops.demo.showing import give_pin
folder, (games_a_year, years, seed) = pathlib.Path(sys.argv[1]), map(int, sys.argv[2:])
store_years(play_a_year(games_a_year, seed), {folder: years})
asyncio.run(give_pin(folder))
"""


def command() -> tuple[str, ...]:
    """What runs that release's `ghostroom`. The first call installs it, with the versions that it pinned."""
    if not (VENV / "bin" / "ghostroom").exists():
        try:
            _install()
        except (OSError, subprocess.CalledProcessError) as error:
            raise Problem(f"The baseline needs git, commit {COMMIT} and a package index: {error}") from None
    return (str(VENV / "bin" / "python"), "-P", "-m", "ghostroom_ops")


def demo_room(folder: Path, games_a_year: int, years: int, seed: int) -> tuple[str, ...]:
    """Gives the folder a history and the demo's PIN, as that release stores them, and returns its command."""
    python, *_ = ghostroom = command()
    sizes = map(str, (games_a_year, years, seed))
    subprocess.run((python, "-P", "-c", STORE_YEARS, folder, *sizes), check=True)
    return ghostroom


def _install() -> None:
    print(f"Installing {COMMIT}…", file=sys.stderr)
    with TemporaryDirectory() as source:
        archive = subprocess.check_output(("git", "archive", COMMIT), cwd=PROJECT)
        subprocess.run(("tar", "-x"), input=archive, cwd=source, check=True)
        subprocess.run((sys.executable, "-m", "venv", VENV), check=True)
        install = (VENV / "bin" / "pip", "install", "--quiet", "--constraint", "ops/constraints.txt", ".")
        subprocess.run(install, cwd=source, check=True)
