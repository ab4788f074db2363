//go:build live

package live

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"

	"github.com/runner/runner/tests/lab"
)

// images lists what cluster.hcl needs, with the variables as they are now.
func (c *cluster) images() []string {
	c.T.Helper()
	cmd := c.Command("runner", "images", "-i", "inventory", clusterPlaybook())
	cmd.Stderr = c.T.Output()
	out, err := cmd.Output()
	require.NoError(c.T, err)
	return strings.Fields(string(out))
}

// archive returns a file that holds the image: from LIVE_IMAGES, or else pulled. The nodes themselves reach no public registry.
func (c *cluster) archive(image string) string {
	c.T.Helper()
	file := strings.NewReplacer("/", "_", ":", "_").Replace(image) + ".tar"
	if dir := os.Getenv("LIVE_IMAGES"); dir != "" {
		require.FileExists(c.T, filepath.Join(dir, file), "LIVE_IMAGES lacks %s", image)
		return filepath.Join(dir, file)
	}
	if _, err := os.Stat(c.Path(file)); err == nil {
		return c.Path(file)
	}
	for _, step := range [][]string{{"pull", image}, {"push", image, "docker-archive:" + c.Path(file) + ":" + image}} {
		_, err := lab.ImageStore(c.Path("store")).Buildah(step...)
		require.NoError(c.T, err, "Where nothing can be pulled, set LIVE_IMAGES to a folder that holds %s.", file)
	}
	return c.Path(file)
}

// fullName is an image's name as containerd keeps it.
func (c *cluster) fullName(image string) string {
	reference, err := name.ParseReference(image)
	require.NoError(c.T, err)
	return strings.TrimPrefix(reference.Name(), "index.")
}

// loadImages gives each node those that it lacks.
func (c *cluster) loadImages(images ...string) {
	c.T.Helper()
	for _, node := range c.nodes {
		present := strings.Fields(c.On(node, "ctr -n k8s.io images list -q"))
		for _, image := range images {
			if !slices.Contains(present, c.fullName(image)) {
				require.NoError(c.T, node.Import(c.archive(image)))
			}
		}
	}
}

// tag gives an image on each node further names.
func (c *cluster) tag(image string, names ...string) {
	c.T.Helper()
	for _, node := range c.nodes {
		for _, other := range names {
			c.On(node, "ctr -n k8s.io images tag --force "+c.fullName(image)+" "+c.fullName(other))
		}
	}
}

// standIn has BusyBox, which only sleeps, take the place of images whose work is no concern of a test.
func (c *cluster) standIn(images ...string) { c.tag(lab.BusyBoxImage, images...) }

// idleCommand is for a container with such an image. Unlike a bare sleep, it does not sit out the pod's grace period.
const idleCommand = `command: [sh, -c, "trap exit TERM; sleep 1d & wait"]`

// tagEdited gives the needed images with this word in their names the tag "edited" too.
func (c *cluster) tagEdited(word string) {
	c.T.Helper()
	for _, image := range c.images() {
		repository, _, _ := strings.Cut(image, ":")
		if strings.Contains(repository, word) {
			c.tag(image, repository+":edited")
		}
	}
}

// The neighbor's registry has no TLS.
const (
	registry         = neighborAddress + ":5000"
	registryUser     = "robot"
	registryPassword = "lab-password"
)

// mirrorOf returns the variable that has nodes ask the neighbor's registry for the images of that host.
func mirrorOf(host string) string {
	return fmt.Sprintf("containerd_registries_mirrors: [{prefix: %q, mirrors: [{host: \"http://%s\"}]}]\n", host, registry)
}

const startRegistry = `echo '{version: 0.1, storage: {filesystem: {rootdirectory: /var/lib/docker-registry}}, http: {addr: ":5000"}, %s}' \
  >/etc/docker/registry/config.yml
systemctl restart docker-registry`

func (c *cluster) startOpenRegistry() {
	c.On(c.neighbor, fmt.Sprintf(startRegistry, ""))
	c.AwaitOn(c.neighbor, "200 OK", "curl -sI "+registry+"/v2/")
}

func (c *cluster) startPrivateRegistry() {
	hash, err := bcrypt.GenerateFromPassword([]byte(registryPassword), bcrypt.MinCost)
	require.NoError(c.T, err)
	c.On(c.neighbor, fmt.Sprintf("echo '%s:%s' >/etc/docker/registry/users", registryUser, hash))
	c.On(c.neighbor, fmt.Sprintf(startRegistry, "auth: {htpasswd: {realm: lab, path: /etc/docker/registry/users}}"))
	c.AwaitOn(c.neighbor, "401 Unauthorized", "curl -sI "+registry+"/v2/")
}

// push puts an image into the neighbor's registry, under its own tag and further ones.
func (c *cluster) push(image string, moreTags ...string) {
	c.T.Helper()
	require.NoError(c.T, c.neighbor.Import(c.archive(image)))
	_, path, _ := strings.Cut(image, "/")
	repository, ownTag, _ := strings.Cut(path, ":")
	for _, tag := range append(moreTags, ownTag) {
		c.On(c.neighbor, fmt.Sprintf("ctr -n k8s.io images push --plain-http --user %s:%s %s/%s:%s %s",
			registryUser, registryPassword, registry, repository, tag, image))
	}
}
