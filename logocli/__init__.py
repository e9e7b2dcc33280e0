"""Find and name brand logos in folders of photos.

The public names are listed in `__init__.pyi`, and each is imported on first use.
"""

import os

import lazy_loader

# ONNX Runtime reads this once, as it loads. Every process that runs a plugin comes here first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
