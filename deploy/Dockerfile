# From the repository's root: docker build -f deploy/Dockerfile -t snapfind .

FROM python:3.11-slim-bookworm AS base
# Numba keys its cache by CPU. Naming a common one lets every node use the builder's kernels.
ENV PATH=/opt/snapfind/venv/bin:$PATH \
    NUMBA_CPU_FEATURES=""

FROM base AS base-amd64
ENV NUMBA_CPU_NAME=x86-64-v3

FROM base AS base-arm64
ENV NUMBA_CPU_NAME=generic

FROM base-${TARGETARCH} AS build
RUN pip install --no-cache-dir uv==0.14.0
ENV UV_PROJECT_ENVIRONMENT=/opt/snapfind/venv \
    UV_COMPILE_BYTECODE=1 \
    UV_LINK_MODE=copy \
    UV_PYTHON_DOWNLOADS=never
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN --mount=type=cache,target=/root/.cache/uv \
    uv sync --locked --no-dev --no-install-project
COPY LICENSE README.md ./
COPY libs libs
COPY services services
# uv would reuse its cached wheel of the project as long as pyproject.toml is unchanged.
RUN --mount=type=cache,target=/root/.cache/uv \
    uv sync --locked --no-dev --no-editable --reinstall-package snapfind
RUN --mount=type=cache,target=/downloads \
    HF_HOME=/downloads NUMBA_CACHE_DIR=/opt/snapfind/kernels snapfind prepare \
    && mkdir /opt/snapfind/models \
    && cp -a /downloads/hub /opt/snapfind/models/ \
    && chmod -R a+rX /opt/snapfind/models /opt/snapfind/kernels

FROM base-${TARGETARCH}
RUN useradd --uid 10001 --user-group --no-create-home snapfind
# The cache is also keyed by each source file's folder, so the environment keeps its path.
COPY --from=build /opt/snapfind/models /opt/snapfind/models
COPY --from=build /opt/snapfind/venv /opt/snapfind/venv
COPY --from=build /opt/snapfind/kernels /opt/snapfind/kernels
COPY --chmod=755 deploy/entrypoint.sh /opt/snapfind/entrypoint.sh
ENV HF_HOME=/opt/snapfind/models \
    HF_HUB_OFFLINE=1 \
    COMPILED_KERNELS=/opt/snapfind/kernels \
    NUMBA_CACHE_DIR=/tmp/kernels \
    PYTHONUNBUFFERED=1
USER 10001:10001
EXPOSE 8080 8081 9090
ENTRYPOINT ["/opt/snapfind/entrypoint.sh"]
CMD ["--help"]
