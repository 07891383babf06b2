"""Checks that a profile's parts add up, and prints its rows and findings, for FileCheck."""

import json
import sys
from pathlib import Path

for process in json.loads(Path(sys.argv[1]).read_text())["processes"]:
    parts = process["parts_ns"].values()
    assert sum(parts) == process["wall_ns"], process["parts_ns"]
    assert min(parts) >= 0, process["parts_ns"]
    for row in process["rows"]:
        details = {key: row[key] for key in ("variable", "bytes", "teams", "mode") if key in row}
        print(row["construct"], row["place"], row["count"], *details.values())
    for finding in process["findings"]:
        print(f"finding: {finding['topic']} at {finding['place']}: {finding['advice']}")
