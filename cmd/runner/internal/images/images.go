// Package images copies container images to a private registry, directly or through an OCI archive.
package images

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"

	"github.com/distribution/reference"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// Image is where an image comes from and where the run expects it.
type Image struct{ Source, Target string }

// Mover copies images. Sources use the Docker credentials of this machine.
type Mover struct {
	// Registry is image_registry; Username and Password, if set, are for it.
	Registry, Username, Password string
	// Insecure allows plain HTTP, which loopback and private addresses have anyway.
	Insecure bool
	// Progress hears of each image as it starts and, with its size, as it goes.
	Progress func(number, total int, image string, done, size int64)
}

func (m *Mover) parse(reference string) (name.Reference, error) {
	if m.Insecure {
		return name.ParseReference(reference, name.Insecure)
	}
	return name.ParseReference(reference)
}

func (m *Mover) options(ctx context.Context, ref name.Reference) []remote.Option {
	registry, _, _ := strings.Cut(m.Registry, "/")
	if m.Username != "" && ref.Context().RegistryStr() == registry {
		return []remote.Option{remote.WithContext(ctx), remote.WithAuth(&authn.Basic{Username: m.Username, Password: m.Password})}
	}
	return []remote.Option{remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)}
}

func (m *Mover) get(ctx context.Context, reference string) (*remote.Descriptor, error) {
	ref, err := m.parse(reference)
	if err != nil {
		return nil, err
	}
	return remote.Get(ref, m.options(ctx, ref)...)
}

// push keeps the digest, since the manifest goes byte for byte, and the tag, also of a name that has both.
func (m *Mover) push(ctx context.Context, target string, content remote.Taggable, progress func(done, size int64)) error {
	if tagged, _, pinned := strings.Cut(target, "@"); pinned && strings.Contains(path.Base(tagged), ":") {
		target = tagged
	}
	ref, err := m.parse(target)
	if err != nil {
		return err
	}
	updates := make(chan v1.Update, 16)
	finished := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		for {
			select {
			case update, open := <-updates:
				if !open {
					return
				}
				progress(update.Complete, update.Total)
			case <-finished:
				return
			}
		}
	})
	defer watching.Wait()
	defer close(finished)
	return remote.Push(ref, content, append(m.options(ctx, ref), remote.WithProgress(updates))...)
}

// each goes on after a failure, so that one missing image does not hide the next.
func (m *Mover) each(ctx context.Context, images []Image, move func(Image, func(done, size int64)) error) error {
	var errs []error
	for i, image := range images {
		progress := func(done, size int64) { m.Progress(i+1, len(images), image.Target, done, size) }
		progress(0, 0)
		err := move(image, progress)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", image.Source, err))
		}
	}
	return errors.Join(errs...)
}

// Retarget gives an image that its manifest does not pass through image() the name in the registry that it would have had.
// It reports whether it had to. Left as it is, the image would be pushed back to its source.
func (m *Mover) Retarget(image *Image) bool {
	prefix := strings.TrimRight(m.Registry, "/") + "/"
	if m.Registry == "" || strings.HasPrefix(image.Target, prefix) {
		return false
	}
	if named, err := reference.ParseNormalizedNamed(image.Target); err == nil {
		image.Target = strings.TrimPrefix(named.String(), reference.Domain(named)+"/")
	}
	image.Target = prefix + image.Target
	return true
}

// Mirror copies each image, with all its platforms, from its source to its target.
func (m *Mover) Mirror(ctx context.Context, images []Image) error {
	return m.each(ctx, images, func(image Image, progress func(done, size int64)) error {
		found, err := m.get(ctx, image.Source)
		if err != nil || image.Source == image.Target {
			return err
		}
		return m.push(ctx, image.Target, found, progress)
	})
}
