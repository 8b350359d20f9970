# docker build --tag clonesmith .
FROM debian:12-slim
COPY pyproject.toml setup.py README.md LICENSE containers/install.sh /opt/source/
COPY src /opt/source/src
RUN sh /opt/source/install.sh
ENV PATH=/opt/clonesmith/bin:$PATH
