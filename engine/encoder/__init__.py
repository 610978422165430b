"""The multilingual sentence encoder: finding its files, and one pass that gives vectors and token states."""

import os

# ONNX Runtime sends telemetry from the moment it is imported, unless this is already set.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
