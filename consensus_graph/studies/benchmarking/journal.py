"""The folder of a benchmark: its settings, and a line for each run as it ends."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...support.files import FilePath, atomic_write

_WAY_OUT = "Name another output folder, or delete this one to start again."


class Journal:
    """Runs are only ever appended, so a kill can spoil no more than the line that was being written."""

    def __init__(self, folder: FilePath) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self._settings_file, self._runs_file = self.folder / "benchmark.json", self.folder / "runs.jsonl"
        if self.folder.exists() and not self.folder.is_dir():
            raise ValueError(f"output={str(folder)!r} is a file. Name a folder.")
        self.settings = self._read_settings()

    def begin(self, settings: dict[str, Any]) -> None:
        """Claim the folder for these settings, or check that it has the same."""
        if not self.settings:
            self.folder.mkdir(parents=True, exist_ok=True)
            with atomic_write(self._settings_file) as file:
                file.write(json.dumps(settings, indent=1).encode())
        elif changes := [
            _change(name, self.settings.get(name), value)
            for name, value in settings.items()
            if self.settings.get(name) != value
        ]:
            raise ValueError(
                f"{self.folder} holds another benchmark: {'; '.join(changes)}. "
                f"Restore those settings to resume it. {_WAY_OUT}"
            )

    def finished(self) -> dict[tuple, dict[str, Any]]:
        """The runs that succeeded. One that failed is tried again, since its cause may have passed."""
        rows = {}
        for line in self._runs_file.read_bytes().splitlines() if self._runs_file.exists() else []:
            with suppress(ValueError, TypeError, KeyError):
                record = json.loads(line)
                if "error" not in record["row"]:
                    rows[tuple(record["run"])] = record["row"]
        return rows

    def add(self, run: tuple, row: dict[str, Any]) -> None:
        # The line break comes first, to part this line from one that a kill has cut short.
        with self._runs_file.open("a", encoding="utf-8") as file:
            file.write("\n" + json.dumps({"run": run, "row": row}, default=lambda number: number.item()))

    def _read_settings(self) -> dict[str, Any]:
        if not self._settings_file.exists() and not self._runs_file.exists():
            return {}
        with suppress(FileNotFoundError, ValueError):
            settings = json.loads(self._settings_file.read_bytes())
            if isinstance(settings, dict) and isinstance(settings.get("random_state"), int):
                return settings
        raise ValueError(f"{self._settings_file} is missing, or is not that of a benchmark. {_WAY_OUT}")


def _change(setting: str, old: Any, new: Any) -> str:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return f"{setting} was {old!r} and is now {new!r}"
    names = [name for name in old | new if old.get(name) != new.get(name)]
    return f"{setting} differ in {', '.join(map(repr, names[:5]))}{' and more' if names[5:] else ''}"
