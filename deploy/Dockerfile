# Build from the repository's root: docker build -f deploy/Dockerfile -t sayso .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION=devel
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
      -ldflags "-s -w -X github.com/sayso-gate/sayso/internal/version.release=$VERSION" -o /out/bin/ ./cmd/... \
    && mkdir -m 700 /out/data

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/bin/ /usr/local/bin/
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
VOLUME /data
EXPOSE 7471 7472
ENTRYPOINT ["/usr/local/bin/sayso"]
# Add --tls-cert and --tls-key, or --allow-plaintext: the server does not start without one of them.
CMD ["serve", "--grpc", "0.0.0.0:7471", "--http", "0.0.0.0:7472", "--data", "/data"]
