"""Where a network's published files come from: a folder, or the Hugging Face hub."""

import os
import sys
from pathlib import Path

from logocli import LogocliError

DINO = "facebook/dinov2-small"
SIGLIP = "google/siglip-base-patch16-224"
WEIGHTS_VARIABLE = "LOGOCLI_WEIGHTS"

# The bundled head and brand vectors fit exactly these versions.
_REVISIONS = {
    DINO: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    SIGLIP: "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
}
_MEGABYTES = {DINO: 88, SIGLIP: 813}


def local_folder(source: str) -> Path | None:
    """Return the folder that holds `source`'s files, or None if they come from the hub."""
    if root := os.environ.get(WEIGHTS_VARIABLE):
        for folder in (Path(root, source), Path(root, Path(source).name)):
            if folder.is_dir():
                return folder
    if Path(source).is_dir():
        return Path(source)
    if root:
        raise LogocliError(
            f"{WEIGHTS_VARIABLE} is set, but there is no folder {Path(root, Path(source).name)}. "
            f"Put the files of {source} there, or unset the variable to download them."
        )
    return None


def version(source: str) -> str:
    """Return text that changes whenever `source`'s weights do. Needs no network."""
    if local_folder(source) is None:
        return f"{source}@{_REVISIONS.get(source, 'main')}"
    file = fetch(source, "model.safetensors").resolve()
    return f"{file}@{file.stat().st_size}-{file.stat().st_mtime_ns}"


def fetch(source: str, name: str) -> Path:
    """Return the path of one of `source`'s files, downloading it if need be."""
    folder = local_folder(source)
    if folder is None:
        return _download(source, name)
    if not (folder / name).is_file():
        raise LogocliError(f"{folder} has no {name}. Copy it from the network's page on the hub.")
    return folder / name


def _download(source: str, name: str) -> Path:
    import huggingface_hub as hub

    revision = _REVISIONS.get(source)
    try:
        cached = hub.try_to_load_from_cache(source, name, revision=revision)
        if isinstance(cached, str):
            return Path(cached)
        if name == "model.safetensors":
            size = f" ({_MEGABYTES[source]} MB)" if source in _MEGABYTES else ""
            print(f"Downloading {source}{size} from the Hugging Face hub, once.", file=sys.stderr)
        # The hub's client locks each file, and names it only when it is whole.
        return Path(hub.hf_hub_download(source, name, revision=revision))
    except Exception as error:  # Its failures come from several libraries, with no common base.
        cause = str(error).strip().partition("\n")[0].partition(". ")[0] or type(error).__name__
        raise LogocliError(
            f"Cannot download {name} of {source}: {cause}. Check the name and the connection and "
            f"run again, or set {WEIGHTS_VARIABLE} to a folder that holds {Path(source).name}/."
        ) from error
