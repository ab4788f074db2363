package lab

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// mirrorAddress is where hosts find what they would download.
const mirrorAddress = "192.0.2.254:8000"

// Serve offers a folder to the hosts over HTTP, for as long as the network lasts. It returns the folder's URL.
func (n *Network) Serve(dir string) (string, error) {
	// httpd listens before it goes to the background.
	if err := n.inside(`busybox httpd -p "$1" -h "$2"`, mirrorAddress, dir).Run(); err != nil {
		return "", fmt.Errorf("cannot serve %s with busybox httpd: %w", dir, err)
	}
	return "http://" + mirrorAddress, nil
}

// downloadPackages takes the hosts' root, the folder to fill, and the packages.
const downloadPackages = `root=$1 dir=$2
shift 2
mkdir -p "$dir/partial"
apt-get -qq -y --download-only --no-install-recommends -o Dir::State::status="$root/var/lib/dpkg/status" \
  -o Dir::Cache::Archives="$dir" -o Dir::Cache::pkgcache= -o APT::Sandbox::User=root install "$@"
cd "$dir"
apt-ftparchive packages . >Packages.new
mv Packages.new Packages`

// DebianRepository returns a folder with the packages, and with all that they need beyond the hosts' root.
// The apt of this machine, which must be that of Debian 12, downloads them once. It installs nothing.
func DebianRepository(root string, packages []string) (string, error) {
	digest := sha256.Sum256(fmt.Append(nil, filepath.Base(filepath.Dir(root)), packages))
	dir := filepath.Join(Root(), ".lab", "packages", fmt.Sprintf("%.4x", digest))
	if _, err := os.Stat(filepath.Join(dir, "Packages")); err == nil {
		return dir, nil
	}
	out, err := exec.Command("sh", append([]string{"-ec", downloadPackages, "sh", root, dir}, packages...)...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("cannot download %s: %w: %s", strings.Join(packages, " "), err, out)
	}
	return dir, nil
}

// UseRepository has the host's apt take packages from the URL of a DebianRepository too.
func (b *Box) UseRepository(url string) error {
	_, err := b.Run(`echo 'deb [trusted=yes] ` + url + ` ./' >>/etc/apt/sources.list
echo 'APT::Install-Recommends "false";' >/etc/apt/apt.conf.d/50recommends
apt-get -qq update`)
	return err
}
