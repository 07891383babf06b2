"""Checks that a trace is well formed, and prints what is in it, for FileCheck."""

import gzip
import json
import sys
from collections import Counter, defaultdict
from decimal import Decimal
from pathlib import Path
from typing import Any

Event = dict[str, Any]

data = Path(sys.argv[1]).read_bytes()
text = (gzip.decompress(data) if sys.argv[1].endswith(".gz") else data).decode()
events: list[Event] = json.loads(text, parse_float=Decimal)["traceEvents"]
tracks: dict[tuple[int, int], list[Event]] = defaultdict(list)
names = {(e["pid"], e["tid"]): e["args"]["name"] for e in events if e["name"] == "thread_name"}
for event in events:
    if event["ph"] == "X":
        tracks[event["pid"], event["tid"]].append(event)


def require_nesting(spans: list[Event]) -> None:
    ends: list[Decimal] = []
    for span in sorted(spans, key=lambda s: (s["ts"], -s["dur"])):
        while ends and ends[-1] <= span["ts"]:
            ends.pop()
        assert not ends or span["ts"] + span["dur"] <= ends[-1], f"{span} overlaps another"
        ends.append(span["ts"] + span["dur"])


def span_at(point: Event) -> str:
    """Perfetto binds an arrow to the span that began last on its track, even if that has ended."""
    begun = [s for s in tracks[point["pid"], point["tid"]] if s["ts"] <= point["ts"]]
    return str(max(begun, key=lambda s: (s["ts"], -s["dur"]))["name"])


lines = [f"process: {e['args']['name']}" for e in events if e["name"] == "process_name"]
for key, spans in tracks.items():
    lines.append(f"track: {names[key]}")
    require_nesting(spans)
    for span in spans:
        where = "stream" if "stream" in names[key] else "span"
        details = json.dumps(span["args"], ensure_ascii=False, default=float)
        lines.append(f"{where}: {span['name']} {details}")
starts = {e["id"]: e for e in events if e["ph"] == "s"}
for end in (e for e in events if e["ph"] == "f"):
    assert starts[end["id"]]["ts"] <= end["ts"], f"{end} points back in time"
    lines.append(f"arrow: {span_at(starts[end['id']])} -> {span_at(end)}")
for line, count in sorted(Counter(lines).items()):
    print(f"{count} {line}")
