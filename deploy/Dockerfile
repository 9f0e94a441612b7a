FROM python:3.11-slim-trixie

# pg_dump and psql, for `backup`, `restore` and `dbshell`. They must be as new as the server in compose.yaml.
RUN apt-get update && apt-get install -y --no-install-recommends postgresql-client-17 && rm -rf /var/lib/apt/lists/*
RUN --mount=target=/source pip install --no-cache-dir --constraint /source/requirements.txt "/source[buckets]"
RUN useradd --uid 10001 --create-home docpipe && install -d -o docpipe -g docpipe -m 700 /srv/docpipe

USER docpipe
WORKDIR /home/docpipe
ENV DOCPIPE_HOME=/srv/docpipe DOCPIPE_HOST=0.0.0.0 DOCPIPE_LOG_FORMAT=json DOCPIPE_LOG_LEVEL=info
ENTRYPOINT ["docpipe"]
CMD ["serve"]
