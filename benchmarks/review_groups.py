"""Measure how well the review groups unknown logos: true boxes, with their brands withheld.

A pair of logos is right if it is in one group and of one brand. One logo a photo is used.
"""

import json

import numpy as np

import logocli
from common import make_parser, print_table
from review import ask


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--method", default="deep", help="whose bundled model describes the crops")
    arguments = parser.parse_args()
    folder = (arguments.data / "flickr32" / "val").resolve()
    examples = [
        example for example in logocli.read_dataset([folder]).examples[::3] if len(example.truth)
    ]
    brands = np.array([example.truth.labels[0] for example in examples])
    boxes = [example.truth.boxes[0].tolist() for example in examples]
    document = {
        "images": [
            {
                "id": number,
                "file_name": example.name,
                "width": example.width,
                "height": example.height,
            }
            for number, example in enumerate(examples)
        ],
        "categories": [{"id": 1, "name": logocli.UNKNOWN}],
        "annotations": [
            {"image_id": number, "category_id": 1, "bbox": [x, y, right - x, bottom - y]}
            for number, (x, y, right, bottom) in enumerate(boxes)
        ],
    }
    arguments.work.mkdir(parents=True, exist_ok=True)
    results = arguments.work / "unknown.json"
    results.write_text(json.dumps({"info": {"root": str(folder)}, **document}))
    model = logocli.Registry.installed().method(arguments.method).model
    groups = np.zeros(len(boxes), int)
    with logocli.review(results, model=model) as app:
        for number, card in enumerate(ask(f"{app.url}cards?limit={len(boxes)}")["cards"]):
            tiles = ask(f"{app.url}cards/{card['key']}?limit={len(boxes)}")["tiles"]
            groups[[tile["picture"] for tile in tiles]] = number
    same_group, same_brand = (np.triu(values[:, None] == values, 1) for values in (groups, brands))
    right = (same_group & same_brand).sum()
    shares = f"{right / same_group.sum():.0%}", f"{right / same_brand.sum():.0%}"
    rows = [(f"The `{arguments.method}` model", *shares)]
    headers = ["Described by", "Pairs in a group that are of one brand", "Pairs of a brand joined"]
    print_table(f"{len(examples)} logos of {len(set(brands))} brands", headers, rows)


if __name__ == "__main__":
    main()
