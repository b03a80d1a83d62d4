FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY openapi.go openapi.yaml ./
COPY cmd cmd
COPY internal internal
# For `gridstake version`: docker compose build --build-arg COMMIT=$(git rev-parse HEAD)
ARG COMMIT=
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.commit=$COMMIT" -o /gridstake ./cmd/server && mkdir /data

FROM scratch
# The certificates are for --jwks-url, and for PostgreSQL over TLS.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /gridstake /gridstake
COPY --from=build --chown=65532:65532 /data /data
USER 65532:65532
WORKDIR /data
ENV GRIDSTAKE_ADDR=:8080 GRIDSTAKE_STORE=/data/gridstake.db
EXPOSE 8080
VOLUME /data
HEALTHCHECK --interval=5s --timeout=5s --start-period=60s CMD ["/gridstake", "healthcheck"]
ENTRYPOINT ["/gridstake"]
