# From the repository's root: docker build -f deploy/Dockerfile -t tidemark .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /tidemark ./cmd/tidemark && mkdir -p /root-fs/var/lib/tidemark

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /root-fs/var /var
COPY --from=build /tidemark /usr/local/bin/tidemark
USER 65532:65532
WORKDIR /var/lib/tidemark
VOLUME /var/lib/tidemark
EXPOSE 7480 7481 7481/udp 7482 7483 7484
ENTRYPOINT ["/usr/local/bin/tidemark"]
CMD ["--help"]
