# Run `make package` first. This file has not been tested.
FROM debian:12-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/*
ADD build/labport-*.tar.gz /opt/
RUN ln -s /opt/labport-*/bin/labport /usr/local/bin/labport
USER nobody
EXPOSE 3010
ENTRYPOINT ["labport"]
CMD ["serve", "--data", "/data", "--http", "0.0.0.0:3010"]
