package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// Kustomizer builds kustomizations one at a time, since the library keeps its schema in a global. The zero value is ready.
type Kustomizer struct{ building sync.Mutex }

// Build does what kubectl kustomize does: no plug-ins, and no files from outside a kustomization's folder.
func (k *Kustomizer) Build(files Files, dir string) (Text, error) {
	k.building.Lock()
	defer k.building.Unlock()
	disk := &decryptingDisk{FileSystem: filesys.MakeFsOnDisk(), files: files}
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(disk, dir)
	if err != nil {
		return Text{}, fmt.Errorf("cannot build the kustomization in %s: %w", dir, cmp.Or(disk.err, err))
	}
	text := Text{Origin: dir}
	for _, resource := range resources.Resources() {
		data, err := resource.MarshalJSON()
		if err != nil {
			return Text{}, fmt.Errorf("%s in %s: %w", resource.CurId(), dir, err)
		}
		text.Data = fmt.Appendf(text.Data, "---\n%s\n", data)
	}
	return text, nil
}

// decryptingDisk reads files as everything else on the control machine is read.
type decryptingDisk struct {
	filesys.FileSystem
	files Files
	// err is the first file that is there and cannot be read. kustomize would report it as missing.
	err error
}

func (d *decryptingDisk) ReadFile(name string) ([]byte, error) {
	data, err := d.files.Read(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !d.IsDir(name) {
		d.err = cmp.Or(d.err, err)
	}
	return data, err
}
