"""Time `rules` and its relatives on a training set, and list its commonest inflection classes."""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from hardattn import (
    Transducer,
    inflection_classes,
    load_corpus,
    make_settings,
    rules,
    write_grammar,
)

_CLASSES = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default="german-nouns")
    parser.add_argument("--effort", default="standard")
    parser.add_argument("--epochs", type=int, help="the times do not depend on this")
    args = parser.parse_args()
    corpus = load_corpus(args.corpus)
    data = corpus.train
    settings = make_settings(effort=args.effort, epochs=args.epochs, verbose=False)
    model = Transducer(settings).fit(data, corpus.dev)

    lemmas = inflection_classes(model, data)
    decided = lemmas[lemmas["class"] != "undecided"]
    commonest = decided.value_counts(["class", "rules"]).head(_CLASSES)
    print("| class | lemmas | rules |\n|---|---|---|")
    for (name, description), count in zip(commonest.index, commonest, strict=True):
        print(f"| {name} | {count} | {description.replace(' |', ';')} |")
    shares = commonest.sum() / len(lemmas), 1 - len(decided) / len(lemmas)
    print(f"\nThese have {shares[0]:.1%} of {len(lemmas):,} lemmas; {shares[1]:.1%} are undecided.")

    print(f"\n| {len(data):,} rows | CPU seconds |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        calls: dict[str, Callable[[], object]] = {
            "rules": lambda: rules(model, data),
            "inflection_classes": lambda: inflection_classes(model, data),
            "write_grammar": lambda: write_grammar(model, data, Path(folder, "sketch.xlsx")),
        }
        for name, call in calls.items():
            started = time.process_time()
            call()
            print(f"| `{name}` | {time.process_time() - started:.1f} |")


if __name__ == "__main__":
    main()
