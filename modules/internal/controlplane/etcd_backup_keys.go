package controlplane

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/kube/etcd"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

func keysModule() *module.Module {
	return &module.Module{
		Name: "etcd_backup_keys",
		Summary: "Gives a new host the authorities and keys of a backup, so that the cluster which kubeadm then creates there " +
			"can take the backup's data. It replaces no key.",
		Args: []module.Arg{
			sourceArg(),
			module.Path("pki_dir", "The folder for the authorities.").WithDefault("/etc/kubernetes/pki"),
			module.Path("encryption_file", "The file for the keys that encrypt Secrets.").AsRequired(),
		},
		Results: []string{"kubernetes_version", "encrypted"},
		Check:   func(c *module.Call) error { _, err := etcd.ReadBackup(c.Args.String("src"), io.Discard); return err },
		Plan:    planKeys,
	}
}

func planKeys(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	b, err := etcd.ReadBackup(c.Args.String("src"), io.Discard)
	if err != nil {
		return plan, err
	}
	plan.SetText("kubernetes_version", b.KubernetesVersion)
	plan.Set("encrypted", value.Bool(b.Keys[etcd.Encryption] != nil))
	files := map[string][]byte{c.Args.String("encryption_file"): b.Keys[etcd.Encryption]}
	for _, name := range etcd.Authorities() {
		files[path.Join(c.Args.String("pki_dir"), name)] = b.Keys[etcd.PKI+name]
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		have, err := host{Call: c}.optional(ctx, file)
		switch want := files[file]; {
		case err != nil:
			return plan, err
		case want == nil || bytes.Equal(have, want):
		case have != nil:
			return plan, fmt.Errorf("%s is there, and is not the backup's. Move it away first", file)
		default:
			plan.Changed = true
			plan.Files = append(plan.Files,
				module.FileChange{Op: transport.MakeDir, Path: path.Dir(file), Mode: 0o755, HasMode: true},
				module.FileChange{Op: transport.Write, Path: file, Mode: 0o600, HasMode: true, Content: want, SHA256: fileplan.ContentOf(want).SHA256})
		}
	}
	return plan, nil
}
