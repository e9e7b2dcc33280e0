"""`logocli info`."""

from typing import Annotated

from typer import Argument

import logocli
from logocli._base.wording import plural
from logocli._cli.console import echo, installed_plugins, print_table


def info(
    model: Annotated[str, Argument(help="A model file, or a method's name for its bundled model.")],
) -> None:
    """Show a model's plugins, options, brands and thresholds."""
    loaded = logocli.info(model, registry=installed_plugins())
    print_crop_notice(loaded)
    print_training_summary(loaded)
    thresholds = [(brand, f"{threshold:.3f}") for brand, threshold in loaded.thresholds.items()]
    print_table(plural(len(loaded.brands), "brand"), ["Brand", "Threshold"], thresholds)
    sections = {**loaded.settings, "training": loaded.training.get("options", {})}
    rows = [
        (f"{section}.{name}", value)
        for section, values in sections.items()
        for name, value in values.items()
    ]
    print_table("Options", ["Option", "Value"], rows, text_columns=2)


def print_crop_notice(model: "logocli.Model") -> None:
    if count := model.count_pictures():
        echo(
            f"The model holds {plural(count, 'small crop')} of your pictures, cut at the boxes or "
            "given as artwork. Whoever gets the model can see them."
        )


def print_training_summary(model: "logocli.Model") -> None:
    echo(f"Method: {model.method} ({', '.join(part.name for part in model.parts)}).")
    record = model.training
    if "photos" in record and "logos" in record:
        logos, photos = plural(record["logos"], "logo"), plural(record["photos"], "photo")
        echo(f"Trained on {logos} in {photos}.")
    if record.get("calibrated") is False:
        echo("Too few logos were found in held-back photos to calibrate the scores. Label more.")
    echo("")
