# From the repository's root: docker build -f manifests/Dockerfile -t whenbot .
FROM python:3.13-slim AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY pyproject.toml uv.lock README.md ./
COPY src src
COPY adapters adapters
COPY manifests manifests
RUN UV_PROJECT_ENVIRONMENT=/opt/whenbot uv sync --locked --no-dev --no-editable --compile-bytecode

FROM python:3.13-slim
COPY --from=build /opt/whenbot /opt/whenbot
RUN useradd --system whenbot && install -d -o whenbot -m 700 /data
ENV PATH=/opt/whenbot/bin:$PATH WHENBOT_HOME=/data
USER whenbot
WORKDIR /data
VOLUME /data
ENTRYPOINT ["whenbot"]
CMD ["serve"]
