package kubeadm

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMergingTheKubeletsFlags(t *testing.T) {
	const pause = "--pod-infra-container-image=pause:3"
	file := func(flags string) string { return `KUBELET_KUBEADM_ARGS="` + flags + "\"\n" }
	for name, c := range map[string]struct {
		old, flags, version, want string
		exclusive                 bool
	}{
		"another order":        {old: "--v=2 --own=1", flags: "--v=2", version: "v1.34.3", want: "--v=2 --own=1"},
		"another value":        {old: "--v=2 --own=1", flags: "--v=4", version: "v1.34.3", want: "--own=1 --v=4"},
		"only the inventory's": {old: "--own=1 --hostname-override=n", version: "v1.34.3", exclusive: true, want: "--hostname-override=n"},
		"pause until 1.34":     {old: pause, version: "v1.34.3", exclusive: true, want: pause},
		"a version is skipped": {old: pause + " --own=1", version: "v1.36.1", want: "--own=1"},
	} {
		got, err := KubeletFlags{Flags: strings.Fields(c.flags), Exclusive: c.exclusive, Version: c.version}.Merge(file(c.old))
		require.NoError(t, err, name)
		assert.Equal(t, file(c.want), got, name)
	}
}
