#!/usr/bin/env python3
"""Adds up the result files that `lit -o` wrote, and prints one line."""

import json
import sys
from collections import Counter
from pathlib import Path

codes = Counter(
    test["code"] for name in sys.argv[1:] for test in json.loads(Path(name).read_text())["tests"]
)
del codes["EXCLUDED"]
passed = codes["PASS"]
skipped = codes["BUILT"] + codes["UNSUPPORTED"] + codes["XFAIL"]
print(f"{passed} passed, {codes.total() - passed - skipped} failed, {skipped} skipped")
