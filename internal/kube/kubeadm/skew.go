package kubeadm

import (
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// A kubelet may be this many minor versions behind the API servers.
const kubeletSkew = 3

// release reads a version or an image's tag, and leaves out what a distribution has added.
func release(text string) (*semver.Version, error) {
	core, _, _ := strings.Cut(strings.NewReplacer("_", "-", "+", "-").Replace(text), "-")
	version, err := semver.NewVersion(core)
	if err != nil {
		return nil, fmt.Errorf("%q is not a version", text)
	}
	return version, nil
}

func sameRelease(text string, target *semver.Version) bool {
	version, err := release(text)
	return err == nil && version.Equal(target)
}

// checkSkew says why something at a version cannot be taken to target, if it may be maxMinors behind.
func checkSkew(what, have string, target *semver.Version, maxMinors uint64) string {
	version, err := release(have)
	switch {
	case err != nil:
		return fmt.Sprintf("The version of %s is not known: %v.", what, err)
	case version.GreaterThan(target):
		return fmt.Sprintf("%s runs %s, which is newer than kube_version (%s). Kubernetes cannot be taken back.", what, have, target)
	case target.Minor() > version.Minor()+maxMinors:
		return fmt.Sprintf("%s runs %s, too far behind kube_version (%s). Upgrade one minor version at a time, to %d.%d first.",
			what, have, target, version.Major(), version.Minor()+1)
	}
	return ""
}

// CheckRestore says why an API server might not read the data that one of another version wrote.
func CheckRestore(saved, running string) error {
	from, errSaved := release(saved)
	to, errRunning := release(running)
	if errSaved != nil || errRunning != nil || from.Minor() > to.Minor() || from.Minor()+1 < to.Minor() {
		return fmt.Errorf("the backup is of Kubernetes %s, and this host runs %s. It can be restored on that minor version, or on the next",
			saved, running)
	}
	return nil
}
