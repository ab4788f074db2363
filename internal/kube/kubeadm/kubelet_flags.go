package kubeadm

import (
	"regexp"
	"slices"
	"strings"
)

var flagInFile = regexp.MustCompile(`--[^\s"]+`)

// KubeletFlags is what the inventory wants of the file in which kubeadm keeps the kubelet's flags.
type KubeletFlags struct {
	// Flags has each as --name=value.
	Flags []string
	// Exclusive drops the flags that somebody else has added. Those of kubeadm always stay.
	Exclusive bool
	// Version is that of the kubelet which will read them.
	Version string
}

// Merge returns the file's new text. One that has the same flags in another order stays as it is.
func (k KubeletFlags) Merge(text string) (string, error) {
	version, err := release(k.Version)
	if err != nil {
		return "", err
	}
	old := flagInFile.FindAllString(text, -1)
	kept := slices.DeleteFunc(slices.Clone(old), func(flag string) bool { return !k.keeps(flagName(flag), version.Minor()) })
	merged := slices.Concat(kept, k.Flags)
	if slices.Equal(slices.Sorted(slices.Values(old)), slices.Sorted(slices.Values(merged))) {
		return text, nil
	}
	return `KUBELET_KUBEADM_ARGS="` + strings.Join(merged, " ") + "\"\n", nil
}

func (k KubeletFlags) keeps(name string, minor uint64) bool {
	if slices.ContainsFunc(k.Flags, func(flag string) bool { return flagName(flag) == name }) {
		return false
	}
	switch name {
	case "--pod-infra-container-image":
		// The kubelet has lost it in 1.35. Only that version's kubeadm removes it, and a worker may skip a version.
		return minor < 35
	case "--container-runtime-endpoint", "--hostname-override", "--register-with-taints":
		return true
	}
	return !k.Exclusive
}

func flagName(flag string) string {
	name, _, _ := strings.Cut(flag, "=")
	return name
}
