FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION=dev
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.release=$VERSION" -o /sayso ./cmd/server

# It has CA certificates and nothing else, so it needs DATABASE_URL.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /sayso /usr/local/bin/sayso
USER 65532:65532
ENV SAYSO_LISTEN=0.0.0.0:8080 SAYSO_LOG_FORMAT=json
EXPOSE 8080
ENTRYPOINT ["sayso"]
CMD ["serve"]
