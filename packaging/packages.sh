#!/bin/sh
# Adds an SBOM for each binary in a folder, and a .deb and an .rpm for each one for Linux.
#   packages.sh FOLDER VERSION
set -eu
root=$(cd "$(dirname "$0")/.." && pwd) dist=$(cd "$1" && pwd) version=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
umask 022

# A package's version starts with a digit and has no dash. A tilde sorts a release candidate before its release.
numbered=$(echo "${version#v}" | sed -E 's/-(alpha|beta|rc)/~\1/; s/-/+/; s/-/./g; /^[0-9]+\.[0-9]/!s/^/0.0.0+/')

own=$dist/runner-$(go env GOHOSTOS)-$(go env GOHOSTARCH)
if [ ! -x "$own" ]; then
  own=$work/own
  go build -C "$root" -o "$own" ./cmd/runner
fi

tree=$work/tree
mkdir -p "$tree/DEBIAN" "$tree/usr/bin" "$tree/usr/share" && cd "$tree/usr/share"
mkdir -p bash-completion/completions fish/vendor_completions.d zsh/vendor-completions man/man1 doc/runner
"$own" completion bash >bash-completion/completions/runner
"$own" completion fish >fish/vendor_completions.d/runner.fish
"$own" completion zsh >zsh/vendor-completions/_runner
"$own" doc --commands >"$work/commands.md"
sed 1,3d "$work/commands.md" | cat "$root/packaging/runner.1.md" - | go-md2man >man/man1/runner.1
gzip -9n man/man1/runner.1
install -m 644 "$root/LICENSE" doc/runner/copyright

cd "$dist"
for binary in runner-*; do
  SYFT_CHECK_FOR_APP_UPDATE=false syft scan -q "file:$binary" --source-name runner --source-version "$version" \
    -o "cyclonedx-json=$binary.cdx.json"
  case $binary in
    runner-linux-amd64) machine=x86_64 ;;
    runner-linux-arm64) machine=aarch64 ;;
    *) continue ;;
  esac
  install -m 755 "$binary" "$tree/usr/bin/runner"
  sed "s/@VERSION@/$numbered/; s/@ARCH@/${binary##*-}/; s/@SIZE@/$(du -sk "$tree/usr" | cut -f1)/
    s/@MAINTAINER@/${MAINTAINER:-The runner project}/" "$root/packaging/control" >"$tree/DEBIAN/control"
  dpkg-deb --root-owner-group -Zgzip -z6 --build "$tree" "$dist"
  rpmbuild --quiet -bb --target "$machine-linux" --define "version $numbered" --define "tree $tree" --define "_topdir $work/rpm" \
    --define "_rpmdir $dist" --define '_rpmfilename %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm' \
    --define '_binary_payload w6.gzdio' "$root/packaging/runner.spec"
done
