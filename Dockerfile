FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
      -ldflags "-s -w -X dossier/cmd/internal/app.version=$VERSION" -o /out/dossier ./cmd/dossier \
 && mkdir /out/data

# The binary is static, so all it needs is the certificates of the services that it calls.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/dossier /dossier
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
ENV DOSSIER_DATA_DIR=/data TMPDIR=/data DOSSIER_HTTP_ADDR=:9090
VOLUME /data
EXPOSE 9090
ENTRYPOINT ["/dossier"]
CMD ["serve"]
