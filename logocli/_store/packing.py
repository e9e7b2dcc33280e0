"""Named arrays as bytes, exactly and compactly. Nothing in them is code."""

import json
import math
from collections.abc import Mapping

import numpy as np
import zstandard

from logocli._base import Array, Regions


def pack(arrays: Mapping[str, Array]) -> bytes:
    header = json.dumps([[name, array.dtype.str, array.shape] for name, array in arrays.items()])
    compressor = zstandard.ZstdCompressor(1).compressobj()
    parts = [compressor.compress(f"{header}\n".encode())]
    for array in arrays.values():
        # The first bytes of all the values, then the second and so on, compress far better apart.
        planes = (
            np.ascontiguousarray(array)
            .reshape(-1)
            .view(np.uint8)
            .reshape(-1, _width(array.dtype))
            .T
        )
        for plane in planes:
            parts += (
                compressor.compress(plane.tobytes()),
                compressor.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK),
            )
    return b"".join([*parts, compressor.flush()])


def unpack(packed: bytes) -> dict[str, Array]:
    content = zstandard.ZstdDecompressor().decompressobj().decompress(packed)
    arrays, start = {}, content.index(b"\n") + 1
    for name, kind, shape in json.loads(content[:start]):
        dtype = np.dtype(kind)
        size = math.prod(shape) * dtype.itemsize
        planes = np.frombuffer(content, np.uint8, size, start).reshape(_width(dtype), -1)
        arrays[name] = np.stack(list(planes), axis=1).reshape(-1).view(dtype).reshape(shape)
        start += size
    return arrays


def regions_as_arrays(regions: Regions) -> dict[str, Array]:
    columns = {f".{name}": column for name, column in regions.data.items()}
    return {"boxes": regions.boxes, "scores": regions.scores, "labels": regions.labels, **columns}


def regions_from_arrays(arrays: Mapping[str, Array]) -> Regions:
    columns = {name[1:]: column for name, column in arrays.items() if name.startswith(".")}
    return Regions(arrays["boxes"], arrays["scores"], arrays["labels"], columns)


def _width(dtype: np.dtype) -> int:
    return dtype.itemsize if dtype.kind == "f" else 1
