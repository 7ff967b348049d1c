# `buf generate`, run here, writes the Go stubs. For another language copy this
# file and change its plugins: docs/clients.md lists them.
version: v2
inputs:
  - directory: .
    paths: [facedown]
plugins:
  - local: protoc-gen-go
    out: ../clients/go
    opt: module=facedown
  - local: protoc-gen-go-grpc
    out: ../clients/go
    opt: module=facedown
