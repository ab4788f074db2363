ARG GO_IMAGE=golang:1.26
# BusyBox gives the sh that local tasks and ProxyCommand need.
ARG BASE_IMAGE=busybox:1.37-musl

FROM ${GO_IMAGE} AS build
ARG VERSION=devel
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -buildvcs=false -ldflags "-s -w -X main.version=${VERSION}" -o /out/runner ./cmd/runner

FROM ${BASE_IMAGE}
COPY --from=build /out/runner /runner
COPY *.hcl /playbooks/
WORKDIR /playbooks
USER 65532:65532
ENTRYPOINT ["/runner"]
