FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -tags nomsgpack -ldflags "-s -w" -o /venn ./cmd/venn

FROM alpine:3.22
RUN mkdir -m 700 /data && chown 10001:10001 /data
COPY --from=build /venn /usr/local/bin/venn
USER 10001:10001
ENV VENN_DATA=/data VENN_HTTP=0.0.0.0:8080 VENN_RESP=0.0.0.0:6380
VOLUME /data
WORKDIR /data
EXPOSE 8080 6380
HEALTHCHECK --interval=10s --start-period=5m CMD ["wget", "-q", "-O", "/dev/null", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["venn"]
CMD ["serve"]
