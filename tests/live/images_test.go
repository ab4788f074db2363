//go:build live

package live

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

// images lists what cluster.hcl needs, with the variables as they are now.
func (p *project) images() []string {
	cmd := p.command(runnerProgram, "images", "-i", "inventory", "builtin:cluster.hcl")
	cmd.Stderr = p.t.Output()
	out, err := cmd.Output()
	require.NoError(p.t, err)
	return strings.Fields(string(out))
}

// archive returns a file that holds the image: from LIVE_IMAGES, or else pulled. The guests themselves reach no registry.
func (p *project) archive(image string) string {
	name := strings.NewReplacer("/", "_", ":", "_").Replace(image) + ".tar"
	if dir := os.Getenv("LIVE_IMAGES"); dir != "" {
		require.FileExists(p.t, filepath.Join(dir, name), "LIVE_IMAGES lacks %s", image)
		return filepath.Join(dir, name)
	}
	for _, step := range [][]string{{"pull", "--arch", "amd64", image}, {"push", image, "docker-archive:" + p.path(name) + ":" + image}} {
		_, err := lab.ImageStore(p.path("store")).Buildah(step...)
		require.NoError(p.t, err, "Where nothing can be pulled, set LIVE_IMAGES to a folder that holds %s.", name)
	}
	return p.path(name)
}

// loadImages gives the node those that it lacks.
func (c *cluster) loadImages(images ...string) { c.loadImagesInto(c.node, images...) }

func (c *cluster) loadImagesInto(guest *lab.Guest, images ...string) {
	present := strings.Fields(c.on(guest, "ctr -n k8s.io images list -q"))
	for _, image := range images {
		if !slices.Contains(present, image) {
			c.importArchive(guest, c.archive(image))
		}
	}
}

func (c *cluster) importArchive(guest *lab.Guest, archive string) {
	file, err := os.Open(archive)
	require.NoError(c.t, err)
	_, err = guest.Run("ctr -n k8s.io images import -", file)
	require.NoError(c.t, errors.Join(err, file.Close()))
}

// retag gives the needed images with this word in their names the tag "edited" too, and returns the setting that asks for it.
func (c *cluster) retag(variable, word string) string {
	for _, image := range c.images() {
		if repository, _, _ := strings.Cut(image, ":"); strings.Contains(repository, word) {
			c.on(c.node, "ctr -n k8s.io images tag --force "+image+" "+repository+":edited")
		}
	}
	return variable + ": edited\n"
}
