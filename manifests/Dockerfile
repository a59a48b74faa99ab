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
# A container's own loopback cannot be published. Keep it to the host's: docker run -p 127.0.0.1:8340:8340 …
ENV WHENBOT_WEB=0.0.0.0:8340
EXPOSE 8340
HEALTHCHECK --interval=15s --timeout=10s --start-period=30s CMD ["python", "-c", \
    "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8340); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
USER whenbot
WORKDIR /data
VOLUME /data
ENTRYPOINT ["whenbot"]
CMD ["serve"]
