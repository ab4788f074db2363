package controlplane

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/runner/runner/internal/kube/etcd"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

func backupModule() *module.Module {
	return &module.Module{
		Name: "etcd_backup",
		Summary: "Saves a verified snapshot of etcd, with the host's PKI and the keys that encrypt Secrets, " +
			"in a private file on the control machine. It never replaces a file.",
		Args: hostArgs(module.Path("dest",
			`The file, from the working folder. In a folder, or a name that ends in "/", it is named after the time.`).AsRequired()),
		Results:    []string{"dest", "revision"},
		WritesHere: true,
		Check:      func(c *module.Call) error { _, err := backupName(c.Args.String("dest"), time.Now()); return err },
		Plan:       planBackup,
	}
}

func backupName(dest string, now time.Time) (string, error) {
	info, err := os.Stat(dest)
	switch {
	case err == nil && info.IsDir(), errors.Is(err, fs.ErrNotExist) && strings.HasSuffix(dest, "/"):
		return filepath.Join(dest, now.UTC().Format("etcd-20060102-150405.000Z.tar.gz")), nil
	case err == nil:
		return "", fmt.Errorf("%s exists, and a backup replaces nothing. Name another file, or a folder", dest)
	case errors.Is(err, fs.ErrNotExist):
		return dest, nil
	}
	return "", err
}

func planBackup(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	h, err := readControlPlane(ctx, c)
	if err != nil {
		return plan, err
	}
	now := time.Now()
	b := etcd.Backup{Description: etcd.Description{
		Created: now.UTC().Truncate(time.Second), Host: c.Hostname, KubernetesVersion: h.pods[apiServer].Version(),
	}}
	dest, errDest := backupName(c.Args.String("dest"), now)
	client, errClient := h.etcd(ctx)
	b.Keys, err = h.readKeys(ctx)
	if err := errors.Join(errDest, errClient, err); err != nil {
		return plan, err
	}
	plan.Changed, plan.Msg = true, dest
	plan.SetText("dest", dest)
	plan.InCheckMode = func(context.Context) error { return nil }
	plan.Act = func(ctx context.Context, result *module.Result) error {
		if err := save(ctx, client, &b, dest); err != nil {
			result.Changed = false
			return fmt.Errorf("no backup was made: %w", err)
		}
		result.Set("revision", value.Int(b.Revision))
		return nil
	}
	return plan, nil
}

func save(ctx context.Context, client *etcd.Client, b *etcd.Backup, dest string) error {
	dir := filepath.Dir(dest)
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		// Inventories are often kept in git, and a backup holds every key of the cluster.
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o644)); err != nil {
			return err
		}
	}
	spool, err := fileplan.Spool()
	if err != nil {
		return err
	}
	defer spool.Close()
	origin, err := client.Snapshot(ctx, spool)
	if err != nil {
		return err
	}
	b.EtcdVersion, b.Revision = origin.Version, origin.Revision
	size, err := spool.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	return b.Write(dest, io.NewSectionReader(spool, 0, size))
}

// readKeys returns the PKI and the configuration of encryption, by their names in a backup.
func (h host) readKeys(ctx context.Context) (keys map[string][]byte, err error) {
	keys = map[string][]byte{}
	if file := h.flag("encryption-provider-config"); file != "" {
		keys[etcd.Encryption], err = h.Host.ReadPrivileged(ctx, file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	dir, err := fileplan.Locate(ctx, h.Call, h.pki(""), true)
	if err != nil {
		return nil, err
	}
	err = fileplan.Walk(ctx, h.Call, dir, true, func(entry fileplan.Target) (bool, error) {
		target, err := fileplan.Locate(ctx, h.Call, entry.Path, true)
		if err == nil && target.Exists && target.IsRegular() {
			keys[etcd.PKI+strings.TrimPrefix(entry.Path, dir.Path+"/")], err = h.Host.ReadPrivileged(ctx, entry.Path)
		}
		return true, err
	})
	if err == nil && keys[etcd.PKI+"sa.key"] == nil {
		err = fmt.Errorf("%s has no sa.key, so it is not the cluster's PKI", dir.Path)
	}
	return keys, err
}
