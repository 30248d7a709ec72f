"""ONNX sessions, devices, the pretrained networks and model bundles."""
