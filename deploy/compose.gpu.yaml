# Moves the networks to an NVIDIA GPU. They all run in the extractor; scoring and fusion take microseconds.
# The capability `video` brings NVDEC.
services:
  extractor:
    image: heroframe:cuda
    build:
      args: { RUNTIME: gpu }
    environment:
      HEROFRAME_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu, compute, utility, video] }]
