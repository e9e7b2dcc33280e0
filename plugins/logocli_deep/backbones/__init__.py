"""The pretrained networks: their files, their ONNX graphs, and the feature that runs them."""
