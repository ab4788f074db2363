package kube

import (
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

func startRegistry(p *labtest.Project, t *testing.T, dir string) string {
	port, err := lab.FreePort()
	require.NoError(t, err)
	address := fmt.Sprintf("127.0.0.1:%d", port)
	p.Write(dir+"/config.yml",
		fmt.Sprintf("version: 0.1\nstorage: {filesystem: {rootdirectory: %s}}\nhttp: {addr: %q}\n", p.Path(dir), address))
	stop, err := lab.Serve(port, p.Path(dir+"/log"), "docker-registry", "serve", p.Path(dir+"/config.yml"))
	require.NoError(t, err)
	t.Cleanup(stop)
	return address
}

func TestImagesAreMirroredAndCarried(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	from, to := startRegistry(p, t, "from"), startRegistry(p, t, "to")
	parse := func(text string) name.Reference {
		ref, err := name.ParseReference(text)
		require.NoError(t, err)
		return ref
	}
	single, _ := random.Image(1024, 2)
	multi, _ := random.Index(1024, 1, 2)
	require.NoError(t, errors.Join(remote.Push(parse(from+"/metallb/controller:v0.16.1"), single),
		remote.Push(parse(from+"/metallb/speaker:v0.16.1"), multi)))
	p.Write("inventory/hosts", "[kube_control_plane]\nlocalhost metallb_enabled=true quay_image_repo="+from+"\n")
	images := func(more ...string) []string { return append([]string{"images"}, labtest.PlaybookArgs(more...)...) }

	p.Must("runner", images("-e", "image_registry="+to+"/direct", "--mirror")...)
	p.Must("runner", images("--save", "all.tar")...)
	p.Must("runner", images("-e", "image_registry="+to+"/carried", "--load", "all.tar")...)
	for _, image := range []string{"/metallb/controller:v0.16.1", "/metallb/speaker:v0.16.1"} {
		original, err := remote.Get(parse(from + image))
		require.NoError(t, err)
		for _, prefix := range []string{"/direct", "/carried"} {
			copied, err := remote.Get(parse(to + prefix + image))
			require.NoError(t, err)
			require.Equal(t, original.Digest, copied.Digest)
		}
	}
	out, err := p.Command("runner", images("-e", "metallb_image_tag=missing", "--save", "other.tar")...).CombinedOutput()
	require.Error(t, err)
	require.Contains(t, string(out), "speaker:missing")
	require.NoFileExists(t, p.Path("other.tar"))
}
