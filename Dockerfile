FROM python:3.11-slim-bookworm

WORKDIR /opt/togaki
COPY . .
# For a machine without a GPU, name an index of CPU builds of PyTorch: the image is then several GB smaller.
ARG PIP_EXTRA_INDEX_URL=""
RUN pip install --no-cache-dir --constraint constraints.txt . \
    && python -m spacy download en_core_web_sm \
    && useradd --create-home --uid 1000 togaki \
    && install --directory --owner togaki /var/lib/togaki

USER togaki
WORKDIR /var/lib/togaki
ENV TOGAKI_HOME=/var/lib/togaki HF_HOME=/var/lib/togaki/huggingface PYTHONUNBUFFERED=1
VOLUME /var/lib/togaki
EXPOSE 8000
ENTRYPOINT ["togaki"]
CMD ["serve", "--host", "0.0.0.0"]
