version: v2
managed:
  enabled: true
  override:
    - file_option: go_package
      value: github.com/tidemark/tidemark/proto/pb
plugins:
  - local: [go, tool, protoc-gen-go]
    out: .
    opt: module=github.com/tidemark/tidemark
  - local: [go, tool, protoc-gen-connect-go]
    out: .
    opt: module=github.com/tidemark/tidemark
