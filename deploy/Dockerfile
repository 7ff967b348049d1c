# From the repository's root: docker build --file deploy/Dockerfile --tag facedown:0.3.0 .
ARG PYTHON_VERSION=3.14

FROM python:${PYTHON_VERSION}-slim AS build
COPY . /src
RUN python -m venv --without-pip /opt/facedown \
 && python -m pip --python /opt/facedown/bin/python install --no-cache-dir --requirement /src/deploy/requirements.txt \
 && python -m pip --python /opt/facedown/bin/python install --no-cache-dir --no-deps /src

FROM python:${PYTHON_VERSION}-slim
COPY --from=build /opt/facedown /opt/facedown
RUN install --directory --owner 10001 --group 10001 /data
# Without Redis, the embedded store lands under /data.
ENV PATH=/opt/facedown/bin:$PATH \
    FACEDOWN_HOST=0.0.0.0 \
    XDG_DATA_HOME=/data
USER 10001:10001
EXPOSE 8080 50051
ENTRYPOINT ["facedown"]
CMD ["serve"]
