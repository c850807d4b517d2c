FROM python:3.12-slim

COPY . /src
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git openssh-client \
    && rm -r /var/lib/apt/lists/* \
    && pip install --no-cache-dir -c /src/constraints.txt "/src[github,meaning,opensearch]" \
    && rm -r /src \
    && useradd --system --uid 10001 --home-dir /data archive \
    && install -d -o archive -m 700 /data

USER archive
ENV ARCHIVE_DATA_DIR=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["gitbox-archive"]
CMD ["serve", "--bind", "0.0.0.0:8000"]
