package lab

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// ImageStore is a folder in which buildah keeps images. It needs no container engine.
type ImageStore string

func (s ImageStore) path(name string) string { return filepath.Join(string(s), name) }

// Command prepares a run of buildah.
func (s ImageStore) Command(args ...string) *exec.Cmd {
	store := []string{"--root", s.path("storage"), "--runroot", s.path("run"), "--storage-driver", "vfs"}
	cmd := exec.Command("buildah", slices.Concat(store, args)...)
	cmd.Env = append(os.Environ(), "HOME="+string(s), "BUILDAH_ISOLATION=chroot")
	return cmd
}

// Buildah returns what the command printed on standard output.
func (s ImageStore) Buildah(args ...string) (string, error) {
	var stderr strings.Builder
	cmd := s.Command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", fmt.Errorf("%w. Install buildah from your distribution", err)
	}
	if err != nil {
		return "", fmt.Errorf("buildah %s: %w\n%s%s", args, err, out, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

// BuildRunner builds the project's Dockerfile. Both base images are stand-ins, with nothing but BusyBox as sh.
func (s ImageStore) BuildRunner(tag string) error {
	busybox, err := Tool("busybox")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.path("empty/tmp"), 0o755); err != nil {
		return err
	}
	out, err := exec.Command("go", "env", "GOROOT", "GOMODCACHE", "GOCACHE", "GOFLAGS").Output()
	if err != nil {
		return err
	}
	values := strings.Split(string(out), "\n")
	goRoot, modules, cache, flags := values[0], values[1], values[2], values[3]
	// With the same paths and flags inside as outside, the build uses this machine's Go caches.
	steps := [][]string{
		{"from", "--name", "base", "scratch"},
		{"copy", "base", s.path("empty"), "/"},
		{"copy", "base", busybox, "/bin/sh"},
		{
			"config", "--env", "GOPROXY=off", "--env", "GOFLAGS=-mod=mod " + flags, "--env", "PATH=/bin:" + goRoot + "/bin",
			"--env", "GOROOT=" + goRoot, "--env", "GOMODCACHE=" + modules, "--env", "GOCACHE=" + cache, "base",
		},
		{"commit", "base", "stand-in"},
		{
			"build", "--pull-never", "--build-arg", "GO_IMAGE=stand-in", "--build-arg", "BASE_IMAGE=stand-in", "-t", tag,
			"-v", goRoot + ":" + goRoot, "-v", modules + ":" + modules, "-v", cache + ":" + cache, Root(),
		},
	}
	for _, step := range steps {
		if _, err := s.Buildah(step...); err != nil {
			return err
		}
	}
	return nil
}
