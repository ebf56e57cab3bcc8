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
# CUDA and cuDNN come as Python packages. The host gives the driver.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
RUN pip install --constraint constraints.txt ".[cuda]"
USER jdrift

FROM base AS cpu
# On Linux, torch's default build brings gigabytes of CUDA. Name the index of its CPU build here.
ARG TORCH_INDEX=""
RUN pip install --no-deps --constraint constraints.txt ${TORCH_INDEX:+--index-url "$TORCH_INDEX"} torch \
    && pip install --constraint constraints.txt ".[cpu]"
USER jdrift
