"""Whether two commits give the same results, entry for entry. It checks a change of structure."""

import json

import logocli
from checkouts import Checkout
from common import make_parser, print_table

_COMPARED = "images", "annotations", "candidates", "totals"


def _are_kept(before: list[dict[str, object]], after: list[dict[str, object]]) -> bool:
    """An entry may gain keys, but must keep every value that it had."""
    pairs = zip(before, after, strict=False)
    return len(before) == len(after) and all(old.items() <= new.items() for old, new in pairs)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("before", help="a commit")
    parser.add_argument("after", nargs="?", help="a commit, or else the working tree")
    parser.add_argument(
        "--only", nargs="*", help="some of the files in the table, such as mser.json"
    )
    arguments = parser.parse_args()
    data = arguments.data.resolve()
    squash = data / "squash/test"
    brands = ",".join(
        name for name in logocli.read_dataset([squash]).brands if name != logocli.UNKNOWN
    )
    quarter = sorted((data / "flickr32/val").glob("*.jpg"))[3::4]
    commands: dict[str, list[object]] = {
        "name.json": ["detect", squash, "--brands", brands],
        "squash.model": ["train", data / "squash/train"],
        "trained.json": ["detect", squash, "--model", "squash.model"],
        "mser.json": ["detect", data / "shoes/test", "--proposer", "mser"],
        "ess.json": ["detect", *quarter, "--proposer", "ess"],
    }
    checkouts = [Checkout(arguments.work, name) for name in (arguments.before, arguments.after)]
    rows: list[list[object]] = []
    for output in arguments.only or commands:
        command = commands[output]
        files = [checkout.folder / output for checkout in checkouts]
        for checkout, file in zip(checkouts, files, strict=True):
            if not file.exists():
                checkout.run(*command, "-o", output)
        if command[0] == "detect":
            before, after = (json.loads(file.read_bytes()) for file in files)
            differing = [key for key in _COMPARED if not _are_kept(before[key], after[key])]
            rows.append([output, len(after["annotations"]), ", ".join(differing) or "Nothing"])
    print_table("Results", ["File", "Detections", "What differs"], rows)
    rows = [[side.title, side.count_statements("logocli", "plugins")] for side in checkouts]
    print_table("Source", ["Commit", "Statements"], rows)


if __name__ == "__main__":
    main()
