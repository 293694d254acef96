# Any Debian-like image with Python 3.11 or later will do.
ARG BASE=docker.io/library/python:3.11-slim

FROM $BASE AS build
RUN python3 -m venv /opt/venv
ENV PATH=/opt/venv/bin:$PATH
WORKDIR /source
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir -c requirements.txt ".[celery]" \
    && pip uninstall --yes pip setuptools \
    && cd /opt/venv/lib/python3*/site-packages \
    && find numba pandas scipy sklearn -type d -name tests -prune -exec rm -r {} +
# Compile the booster, and add the runs of the default views and every lesson to the package.
RUN NUMBA_CACHE_DIR=/opt/precomputed/kernels python scripts/ship_runs.py --lessons \
    && chmod -R a+rX /opt/precomputed

FROM $BASE
RUN useradd --uid 10001 --home-dir /data --no-create-home lmc && install -d -o lmc -g lmc /data
# The slim image has no bytecode for the standard library, and its user could not save any.
RUN python3 -m compileall -q -x '/(tests?|site-packages)/' "$(python3 -c 'import os; print(os.path.dirname(os.__file__))')"
COPY --from=build /opt /opt
ENV PATH=/opt/venv/bin:$PATH \
    LMC_HOME=/data \
    LMC_HOST=0.0.0.0 \
    LMC_PORT=8050 \
    LMC_ALLOWED_HOSTS=localhost \
    NUMBA_CACHE_DIR=/data/kernels
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8050
HEALTHCHECK --interval=30s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import os, urllib.request as r; r.build_opener(r.ProxyHandler({})).open(f\"http://127.0.0.1:{os.environ['LMC_PORT']}/healthz\")"]
# numba reads kernels only from a folder that it can write to. On another kind of CPU it adds its own there, once.
ENTRYPOINT ["sh", "-c", "cp -rnT /opt/precomputed/kernels \"$NUMBA_CACHE_DIR\"; exec lmc-dash \"$@\"", "lmc-dash"]
CMD ["serve"]
