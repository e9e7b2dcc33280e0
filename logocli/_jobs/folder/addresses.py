"""The names under which the store knows a file's pictures, so that they need not be read again."""

import hashlib
from collections.abc import Sequence

import cv2
import PIL

from logocli._formats.media import photos
from logocli._formats.media.discovery import File
from logocli._formats.storage import Location, locate, shown
from logocli._jobs.folder.tasks import LookTask, PageTask, Task
from logocli._store.identity import hashed, module_identity
from logocli._video import looks
from logocli._video.plan import Patch


class Addresses:
    """An address changes with the file's place and version, and with the code that decodes it."""

    def __init__(self, root: Location) -> None:
        self.root = root
        code = (module_identity(module.__name__) for module in (photos, looks))
        self._decoders = hashed(*code, PIL.__version__, cv2.__version__)
        # A file has one address, whichever of the folders above it was given.
        self._before, _, self._after = shown(locate(root, "\0")).partition("\0")

    def of(self, file: File, within: object = "") -> bytes:
        text = f"{self._before}{file.name}{self._after}\0{file.size}\0{file.stamp}\0{within}"
        return hashlib.sha256(self._decoders + text.encode(errors="surrogatepass")).digest()[:16]

    def of_frames(self, file: File, times: Sequence[float], patches: Sequence[Patch] = ()) -> bytes:
        return self.of(file, (list(times), [list(patch) for patch in patches]))

    def of_task(self, task: Task) -> bytes:
        if isinstance(task, LookTask):
            look = task.plan.looks[task.look]
            times = [task.plan.samples[sample].timestamp for sample in look.samples]
            return self.of_frames(task.file, times, look.patches)
        return self.of(task.file, task.page if isinstance(task, PageTask) else "")
