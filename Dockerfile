# docker build --target cpu --tag jdrift .     (or --target cuda; see docs/container.md)

FROM python:3.11-slim-bookworm AS base
ENV JDRIFT_HOME=/data/jdrift HF_HOME=/data/hub PIP_NO_CACHE_DIR=1 HOME=/tmp
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --no-create-home jdrift \
    && install --directory --mode 1777 /data
WORKDIR /opt/jdrift
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY server server
COPY training training
COPY eval eval
VOLUME /data
ENTRYPOINT ["jdrift"]
CMD ["serve"]

FROM base AS cuda
# "train" adds torch.
ARG EXTRAS=""
# CUDA 13 and cuDNN come as Python packages. The host gives the driver, and is refused if it is older.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility NVIDIA_REQUIRE_CUDA="cuda>=13.0"
RUN pip install --constraint constraints.txt ".[cuda${EXTRAS:+,$EXTRAS}]"
USER jdrift

FROM base AS cpu
ARG EXTRAS=""
# On Linux, torch's default build brings gigabytes of CUDA. Name the index of its CPU build here.
ARG TORCH_INDEX=""
RUN if [ -n "$TORCH_INDEX" ]; then pip install --no-deps --constraint constraints.txt --index-url "$TORCH_INDEX" torch; fi \
    && pip install --constraint constraints.txt ".[cpu${EXTRAS:+,$EXTRAS}]"
USER jdrift
