package images

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/runner/runner/internal/source"
)

// nameAnnotation holds an image's source name, so that one archive can be loaded into any registry.
const nameAnnotation = "org.opencontainers.image.ref.name"

// Save writes the images to a tar file in the OCI layout, whole or not at all.
func (m *Mover) Save(ctx context.Context, images []Image, file string) error {
	dir, err := os.MkdirTemp(filepath.Dir(file), ".runner-images-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	store, err := layout.Write(dir, empty.Index)
	if err != nil {
		return err
	}
	err = m.each(ctx, images, func(image Image, _ func(done, size int64)) error {
		found, err := m.get(ctx, image.Source)
		if err != nil {
			return err
		}
		named := layout.WithAnnotations(map[string]string{nameAnnotation: image.Source})
		if found.MediaType.IsIndex() {
			index, err := found.ImageIndex()
			if err != nil {
				return err
			}
			return store.AppendIndex(index, named)
		}
		single, err := found.Image()
		if err != nil {
			return err
		}
		return store.AppendImage(single, named)
	})
	if err != nil {
		return err
	}
	return source.WriteFile(file, 0o644, func(w io.Writer) error {
		archive := tar.NewWriter(w)
		return errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close())
	})
}

// Load pushes the images from a file that Save wrote. It pushes nothing if one of them is missing there.
func (m *Mover) Load(ctx context.Context, images []Image, file string) error {
	dir, err := os.MkdirTemp("", "runner-images-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	index, manifest, err := openArchive(file, dir)
	if err != nil {
		return fmt.Errorf("cannot read %s as an OCI archive: %w", file, err)
	}
	saved := map[string]v1.Descriptor{}
	for _, entry := range manifest.Manifests {
		saved[entry.Annotations[nameAnnotation]] = entry
	}
	for _, image := range images {
		if _, ok := saved[image.Source]; !ok {
			err = errors.Join(err, fmt.Errorf("%s is not in %s. Save it again with this inventory", image.Source, file))
		}
	}
	if err != nil {
		return err
	}
	return m.each(ctx, images, func(image Image, progress func(done, size int64)) (err error) {
		var content remote.Taggable
		if entry := saved[image.Source]; entry.MediaType.IsIndex() {
			content, err = index.ImageIndex(entry.Digest)
		} else {
			content, err = index.Image(entry.Digest)
		}
		if err != nil {
			return err
		}
		return m.push(ctx, image.Target, content, progress)
	})
}

// openArchive unpacks an archive into an empty folder.
func openArchive(file, dir string) (v1.ImageIndex, *v1.IndexManifest, error) {
	if err := unpack(file, dir); err != nil {
		return nil, nil, err
	}
	index, err := layout.ImageIndexFromPath(dir)
	if err != nil {
		return nil, nil, err
	}
	manifest, err := index.IndexManifest()
	return index, manifest, err
}

func unpack(file, dir string) error {
	archive, err := os.Open(file)
	if err != nil {
		return err
	}
	defer archive.Close()
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	reader := tar.NewReader(archive)
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && header.Typeflag == tar.TypeReg {
			err = create(root, header.Name, reader)
		}
		if err != nil {
			return err
		}
	}
}

func create(root *os.Root, name string, content io.Reader) error {
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	out, err := root.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, content)
	return errors.Join(err, out.Close())
}
