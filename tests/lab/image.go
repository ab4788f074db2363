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

// Buildah returns what the command printed on standard output.
func (s ImageStore) Buildah(args ...string) (string, error) {
	var stderr strings.Builder
	store := []string{"--root", filepath.Join(string(s), "storage"), "--runroot", filepath.Join(string(s), "run"), "--storage-driver", "vfs"}
	cmd := exec.Command("buildah", slices.Concat(store, args)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "HOME="+string(s), "BUILDAH_ISOLATION=chroot"), &stderr
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		err = fmt.Errorf("%w. Install buildah from your distribution", err)
	} else if err != nil {
		err = fmt.Errorf("buildah %s: %w\n%s%s", args, err, out, &stderr)
	}
	return strings.TrimSpace(string(out)), err
}

// BuildRunner builds the project's Dockerfile. Both base images are stand-ins, with nothing but BusyBox as sh.
func (s ImageStore) BuildRunner(tag string) error {
	busybox, err := Tool("busybox")
	if err != nil {
		return err
	}
	out, err := exec.Command("go", "env", "GOROOT", "GOMODCACHE", "GOCACHE").Output()
	if err := errors.Join(err, os.MkdirAll(filepath.Join(string(s), "empty/tmp"), 0o755)); err != nil {
		return err
	}
	dirs := strings.Split(strings.TrimSpace(string(out)), "\n")
	build := []string{"build", "--pull-never", "--build-arg", "GO_IMAGE=stand-in", "--build-arg", "BASE_IMAGE=stand-in", "-t", tag}
	// The same paths inside as outside let the build use this machine's Go caches.
	for _, dir := range dirs {
		build = append(build, "-v", dir+":"+dir)
	}
	for _, step := range [][]string{
		{"from", "--name", "base", "scratch"},
		{"copy", "base", filepath.Join(string(s), "empty"), "/"},
		{"copy", "base", busybox, "/bin/sh"},
		{
			"config", "--env", "GOPROXY=off", "--env", "GOFLAGS=-mod=mod", "--env", "PATH=/bin:" + dirs[0] + "/bin",
			"--env", "GOROOT=" + dirs[0], "--env", "GOMODCACHE=" + dirs[1], "--env", "GOCACHE=" + dirs[2], "base",
		},
		{"commit", "base", "stand-in"},
		append(build, Root()),
	} {
		if _, err := s.Buildah(step...); err != nil {
			return err
		}
	}
	return nil
}
