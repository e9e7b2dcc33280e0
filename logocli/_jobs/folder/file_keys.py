"""The cache keys of a file's pictures, by which an unchanged file need not be read again."""

import cv2
import PIL

from logocli._formats.media.discovery import File
from logocli._formats.storage import Location, canonical_name, locate, shown
from logocli._jobs.folder.tasks import PageTask, Task
from logocli._plugins import CORE_CACHE_VERSION, hashed


class FileKeys:
    """A key changes with the file's place and version, and with the libraries that decode it."""

    def __init__(self, root: Location) -> None:
        self.root = root
        self._decoders = hashed(str(CORE_CACHE_VERSION), PIL.__version__, cv2.__version__)
        # A file has one key, whichever of the folders above it was given.
        self._before, _, self._after = shown(locate(root, "\0")).partition("\0")

    def of(self, file: File, part: object = "") -> bytes:
        """Return the key of a file's one photo or, given any value that names it, of a `part`."""
        place = f"{self._before}{file.name}{self._after}"
        return hashed(self._decoders, f"{place}\0{file.size}\0{file.stamp}\0{part}")

    def of_task(self, task: Task) -> bytes:
        """Return the key of the picture that a task searches."""
        return self.of(task.file, task.page if isinstance(task, PageTask) else "")

    def source_of(self, task: Task) -> str:
        """Return the name by which the store lists, and forgets, the entries of a task's file."""
        return canonical_name(task.file.location(self.root))
