package lab

import (
	"fmt"
	"os"
	"path/filepath"
)

// These environment variables each name a folder whose files replace what the nodes' root was built with.
const (
	// containerdVariable's folder holds containerd, its shim and ctr, as bin of containerd's release archive does.
	containerdVariable = "LAB_CONTAINERD"
	// etcdVariable's folder holds an image archive for each tag of etcd that kubeadm asks for.
	etcdVariable = "LAB_ETCD_IMAGES"
)

// ownFiles returns nothing if the variable is not set. A folder without such files is an error, lest a test run on the root's own.
func ownFiles(variable, pattern string) ([]string, error) {
	dir := os.Getenv(variable)
	if dir == "" {
		return nil, nil
	}
	if !filepath.IsAbs(dir) {
		return nil, fmt.Errorf("%s must be an absolute path, but is %s", variable, dir)
	}
	files, err := filepath.Glob(filepath.Join(dir, pattern))
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s is %s, which holds no %s", variable, dir, pattern)
	}
	return files, nil
}

// importOwnEtcd needs a node that is up.
func (n *Node) importOwnEtcd() error {
	archives, err := ownFiles(etcdVariable, "*.tar")
	if err != nil {
		return err
	}
	for _, archive := range archives {
		if err := n.Import(archive); err != nil {
			return err
		}
	}
	return nil
}

// etcdSetting pins the root's etcd, which is not the one that kubeadm would choose. With a user's own images, kubeadm does choose.
func etcdSetting() (string, error) {
	if os.Getenv(etcdVariable) != "" {
		return "", nil
	}
	tag, err := os.ReadFile(NodeFile("etcd-tag"))
	if err != nil {
		return "", err
	}
	return "etcd_image_tag: " + string(tag), nil
}
