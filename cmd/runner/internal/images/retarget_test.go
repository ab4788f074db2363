package images

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNoImageIsPushedOutsideTheRegistry(t *testing.T) {
	mover := &Mover{Registry: "r.example/site/"}
	for target, want := range map[string]string{
		"r.example/site/a:1": "r.example/site/a:1", "busybox": "r.example/site/library/busybox", "r.example/other:1": "r.example/site/other:1",
	} {
		image := Image{Source: target, Target: target}
		require.Equal(t, target != want, mover.Retarget(&image))
		require.Equal(t, Image{Source: target, Target: want}, image)
	}
}
