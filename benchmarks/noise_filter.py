"""How the noise filter treats sentences from issue trackers that people labelled.

Usage: noise_filter.py RATIONALE.jsonl.gz

Prints the share that is kept of each label. Decisions and arguments (`pro`, `con`) should stay and
`irrelevant` sentences go. Open questions (`issue`) and `alternative`s are settled nowhere, so the
filter means to drop them too. `marked` is the share whose wording also shows a rule or a reason,
which the extractors ask for on top of the filter.
"""

import gzip
import json
import sys
from collections import defaultdict
from statistics import mean

from omni_memory.pipeline.mining.cues import insight
from omni_memory.pipeline.noise import rejection


def measure(path: str) -> dict[str, dict[str, float]]:
    texts = defaultdict(list)
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            texts[row["label"]].append(row["text"])
    return {
        label: {
            "sentences": len(own),
            "kept": round(mean(not rejection(text) for text in own), 3),
            "marked": round(mean(not rejection(text) and insight(text) >= 2 for text in own), 3),
        }
        for label, own in sorted(texts.items())
    }


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1])))
