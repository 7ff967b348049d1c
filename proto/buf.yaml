version: v2
modules:
  - path: .
    excludes: [gen]
lint:
  use: [STANDARD]
  # `make proto/google` copies these in from the googleapis-common-protos package.
  ignore: [google]
breaking:
  use: [FILE]
  ignore: [google]
