package tests

import (
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

func (p *project) registry(t *testing.T, dir string) string {
	port, err := lab.FreePort()
	require.NoError(t, err)
	address := fmt.Sprintf("127.0.0.1:%d", port)
	p.write(dir+"/config.yml",
		fmt.Sprintf("version: 0.1\nstorage: {filesystem: {rootdirectory: %s}}\nhttp: {addr: %q}\n", p.path(dir), address))
	stop, err := lab.Serve(port, p.path(dir+"/log"), "docker-registry", "serve", p.path(dir+"/config.yml"))
	require.NoError(t, err)
	t.Cleanup(stop)
	return address
}

func TestImagesAreMirroredAndCarried(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	from, to := p.registry(t, "from"), p.registry(t, "to")
	parse := func(text string) name.Reference {
		ref, err := name.ParseReference(text)
		require.NoError(t, err)
		return ref
	}
	single, _ := random.Image(1024, 2)
	multi, _ := random.Index(1024, 1, 2)
	require.NoError(t, errors.Join(remote.Push(parse(from+"/metallb/controller:v0.16.1"), single),
		remote.Push(parse(from+"/metallb/speaker:v0.16.1"), multi)))
	p.write("inventory/hosts", "[kube_control_plane]\nlocalhost metallb_enabled=true quay_image_repo="+from+"\n")
	images := func(more ...string) []string { return append([]string{"images"}, playbookArgs(more...)...) }

	p.must("runner", images("-e", "image_registry="+to+"/direct", "--mirror")...)
	p.must("runner", images("--save", "all.tar")...)
	p.must("runner", images("-e", "image_registry="+to+"/carried", "--load", "all.tar")...)
	for _, image := range []string{"/metallb/controller:v0.16.1", "/metallb/speaker:v0.16.1"} {
		original, err := remote.Get(parse(from + image))
		require.NoError(t, err)
		for _, prefix := range []string{"/direct", "/carried"} {
			copied, err := remote.Get(parse(to + prefix + image))
			require.NoError(t, err)
			require.Equal(t, original.Digest, copied.Digest)
		}
	}
	out, err := p.command("runner", images("-e", "metallb_image_tag=missing", "--save", "other.tar")...).CombinedOutput()
	require.Error(t, err)
	require.Contains(t, string(out), "speaker:missing")
	require.NoFileExists(t, p.path("other.tar"))
}
