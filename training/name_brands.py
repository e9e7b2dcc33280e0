"""Give a model that learned from the data sets the brands' real names, in place of their labels."""

import argparse
from dataclasses import replace
from pathlib import Path

import logocli
from bundled_brands import usual_spelling


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="the file to edit")
    path = parser.parse_args().model
    model = logocli.load_model(path)
    names = {label: usual_spelling(label) for label in model.brands}
    thresholds = {
        names.get(label, label): threshold for label, threshold in model.thresholds.items()
    }
    others = {name: [label] for label, name in names.items() if label.casefold() != name.casefold()}
    logocli.save_model(replace(model, thresholds=thresholds, other_names=others), path)


if __name__ == "__main__":
    main()
