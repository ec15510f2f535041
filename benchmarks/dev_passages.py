"""Make the table by which `qaviz.data.halves` knows SQuAD dev's passages. It holds no text.

python -m benchmarks.dev_passages dev-v2.0.json dev-v1.1.json
"""

import sys
from collections import defaultdict

from qaviz.data.formats import read_examples
from qaviz.data.halves import PASSAGES_FILE, passage_checksum
from qaviz.files import write_json


def main(*paths: str) -> None:
    articles: dict[str, set[str]] = defaultdict(set)
    for path in paths:
        for example in read_examples(path):
            articles[example.title].add(passage_checksum(example.passage))
    table = {title: " ".join(sorted(articles[title])) for title in sorted(articles)}
    write_json(PASSAGES_FILE, table)


if __name__ == "__main__":
    main(*sys.argv[1:])
