"""Times Python's split and float() on just the numbers of a scene: split_numbers.py FILE."""

import json
import re
import sys
import time
from pathlib import Path

numbers = b" ".join(re.findall(rb"(?<=\s)-?\d[\d.e+-]*(?=[\s;])", Path(sys.argv[1]).read_bytes()))
times = []
for _ in range(3):
    start = time.perf_counter()
    values = list(map(float, numbers.split()))
    times.append(time.perf_counter() - start)
    del values
print(json.dumps({"seconds": min(times)}))
