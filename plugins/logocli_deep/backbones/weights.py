"""Where a network's published files come from: a folder, or the Hugging Face hub."""

import errno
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
DIGESTS = {
    DINO: "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    SIGLIP: "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
}
"""The SHA-256 of their `model.safetensors`."""
_MEGABYTES = {DINO: 88, SIGLIP: 813}
_REMEDIES = {
    401: "It refuses a network that is private or misspelt: check the name, and set HF_TOKEN",
    403: "It refuses access: check HF_TOKEN, and any proxy or HF_ENDPOINT",
    404: "It has no such file: check the name",
    429: "It refuses so many requests: wait, or set HF_TOKEN",
}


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
        raise LogocliError(
            f"Cannot download {name} of {source}: {_cause(error)}, or set {WEIGHTS_VARIABLE} to a "
            f"folder that holds {Path(source).name}/."
        ) from error


def _cause(error: BaseException) -> str:
    """Return why a download failed, and what to do about it."""
    from huggingface_hub import constants

    if constants.HF_HUB_OFFLINE:
        return "offline mode is on. Unset HF_HUB_OFFLINE and TRANSFORMERS_OFFLINE"
    while not hasattr(error, "response") and error.__cause__:
        error = error.__cause__
    if status := getattr(getattr(error, "response", None), "status_code", None):
        return f"the hub answered {status}. {_REMEDIES.get(status, 'Run again later')}"
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EACCES, errno.EROFS):
        return f"{error.strerror}. Set HF_HOME to a folder with room"
    summary = str(error).strip().partition("\n")[0].partition(". ")[0] or type(error).__name__
    if isinstance(error, ValueError):
        return f"{summary}. Give a name on the hub or a folder"
    return f"the hub cannot be reached ({summary}). Check the connection and any proxy"
