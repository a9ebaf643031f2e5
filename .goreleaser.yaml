version: 2
project_name: dossier

builds:
  - main: ./cmd/dossier
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X dossier/cmd/internal/app.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [README.md, LICENSE*, .env.example, docs/*]

checksum:
  name_template: checksums.txt

# Archives are built into dist/ and published by hand. Remove this to publish to the remote's releases.
release:
  disable: true
