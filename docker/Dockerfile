# From the repository's root:
#   docker build -f docker/Dockerfile -t tocsin .
#   docker build -f docker/Dockerfile -t tocsin:cuda --target cuda .
FROM python:3.14-slim AS base
RUN useradd --uid 10001 --create-home tocsin && install -d -o tocsin /models /data
ENV PIP_NO_CACHE_DIR=1 TOCSIN_CACHE_DIR=/models
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY services services
RUN pip install --constraint constraints.txt .

# The encoder is converted here, so a container needs no internet. With no MODEL, a new stream gets
# the shipped one, and `fast` is at hand for a stream that was begun with it.
ARG MODEL=""
ENV TOCSIN_MODEL=$MODEL
USER 10001
WORKDIR /home/tocsin
RUN HF_HOME=/tmp/hub tocsin models fetch --model "${TOCSIN_MODEL:-fast}" && rm -rf /tmp/hub
ENTRYPOINT ["tocsin"]

FROM base AS cuda
USER 0
RUN pip install --constraint /source/constraints.txt "/source[cuda]"
ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility TOCSIN_DEVICE=cuda
USER 10001
RUN HF_HOME=/tmp/hub tocsin models fetch --model "${TOCSIN_MODEL:-fast}" && rm -rf /tmp/hub

FROM base AS cpu
