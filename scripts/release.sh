#!/usr/bin/env bash
# Builds static archives for Linux and macOS into dist/, and checks that Windows compiles.
#
#   scripts/release.sh VERSION [OS/ARCH...]
set -euo pipefail
cd "$(dirname "$0")/.."
export CGO_ENABLED=0

if [[ ! ${1:-} =~ ^v?[0-9]+\.[0-9]+\.[0-9]+([-+][0-9A-Za-z.-]+)?$ ]]; then
  echo "usage: $0 VERSION [OS/ARCH...], with a version such as 0.1.0" >&2
  exit 2
fi
version=${1#v}
shift
if [ $# = 0 ]; then
  GOOS=windows GOARCH=amd64 go build -trimpath -o /dev/null ./cmd/venn
  set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
fi

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p dist
for target; do
  name="venn_${version}_${target/\//_}"
  mkdir "$stage/$name"
  # nomsgpack leaves out a large codec that Gin bundles and Venn never uses.
  GOOS=${target%/*} GOARCH=${target#*/} go build -trimpath -tags nomsgpack \
    -ldflags "-s -w -X $(go list -m).Version=$version" -o "$stage/$name/" ./cmd/venn
  cp -R LICENSE README.md CHANGELOG.md docs "$stage/$name/"
  tar -czf "dist/$name.tar.gz" -C "$stage" "$name"
  echo "dist/$name.tar.gz"
done
cd dist
shasum -a 256 "venn_${version}_"*.tar.gz >"venn_${version}_SHA256SUMS"
