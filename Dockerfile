# docker build --tag clonesmith .
FROM python:3.14-slim
COPY pyproject.toml setup.py README.md LICENSE bigwig-requirements.txt containers/install.sh /opt/source/
COPY src /opt/source/src
RUN sh /opt/source/install.sh
ENV PATH=/opt/clonesmith/bin:$PATH
