//go:build live

package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// podAddress is what every pod reports. No process can reach it.
const podAddress = "192.0.2.10"

// podProcess is a pod's first container: its image's files as the root, an unprivileged user, and a network of its own.
type podProcess struct {
	*network
	cmd  *exec.Cmd
	done chan struct{}
}

// start runs the command, arguments and environment of the pod's spec, with a token of its ServiceAccount.
func (k *processKubelet) start(ctx context.Context, pod *corev1.Pod) (*podProcess, error) {
	container, root := pod.Spec.Containers[0], k.cluster.path("pods/"+pod.Name)
	env, workDir, err := unpack(k.archives[container.Image], root)
	if err != nil {
		return nil, err
	}
	if err := k.mountSecrets(ctx, pod, root); err != nil {
		return nil, err
	}
	host, port, _ := net.SplitHostPort(k.reach[0])
	env = append(env, "KUBERNETES_SERVICE_HOST="+host, "KUBERNETES_SERVICE_PORT="+port)
	fields := map[string]string{
		"metadata.name": pod.Name, "metadata.namespace": pod.Namespace, "spec.nodeName": pod.Spec.NodeName, "status.podIP": podAddress,
	}
	for _, variable := range container.Env {
		if variable.ValueFrom != nil {
			variable.Value = fields[variable.ValueFrom.FieldRef.FieldPath]
		}
		env = append(env, variable.Name+"="+variable.Value)
	}
	log, err := os.OpenFile(root+".log", os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p := &podProcess{done: make(chan struct{}), cmd: &exec.Cmd{
		Path: findProgram(root, container.Command[0], env), Args: slices.Concat(container.Command, container.Args),
		Env: env, Dir: workDir, Stdout: log, Stderr: log,
		SysProcAttr: &syscall.SysProcAttr{Chroot: root, Credential: &syscall.Credential{Uid: 65532, Gid: 65532}, Pdeathsig: syscall.SIGKILL},
	}}
	p.network, err = newNetwork(k.reach)
	if err != nil {
		return nil, err
	}
	if err := p.inside(p.cmd.Start); err != nil {
		p.close()
		return nil, err
	}
	go func() { defer close(p.done); _ = p.cmd.Wait() }()
	return p, nil
}

func unpack(archive, root string) (env []string, workDir string, err error) {
	image, err := tarball.ImageFromPath(archive, nil)
	if err != nil {
		return nil, "", err
	}
	config, err := image.ConfigFile()
	if err := errors.Join(err, os.MkdirAll(root, 0o755)); err != nil {
		return nil, "", err
	}
	files := mutate.Extract(image)
	defer files.Close()
	tar := exec.Command("tar", "-x", "-C", root)
	tar.Stdin = files
	return config.Config.Env, cmp.Or(config.Config.WorkingDir, "/"), tar.Run()
}

func findProgram(root, name string, env []string) string {
	for _, variable := range env {
		if path, ok := strings.CutPrefix(variable, "PATH="); ok && !strings.Contains(name, "/") {
			for _, dir := range filepath.SplitList(path) {
				if _, err := os.Lstat(filepath.Join(root, dir, name)); err == nil {
					return filepath.Join(dir, name)
				}
			}
		}
	}
	return name
}

func (k *processKubelet) mountSecrets(ctx context.Context, pod *corev1.Pod, root string) error {
	core := k.cluster.client.CoreV1()
	token, err := core.ServiceAccounts(pod.Namespace).
		CreateToken(ctx, pod.Spec.ServiceAccountName, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	folders := map[string]map[string][]byte{"/var/run/secrets/kubernetes.io/serviceaccount": {
		"token": []byte(token.Status.Token), "ca.crt": k.cluster.server.Config.CAData, "namespace": []byte(pod.Namespace),
	}}
	for _, mount := range pod.Spec.Containers[0].VolumeMounts {
		i := slices.IndexFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool { return volume.Name == mount.Name })
		if pod.Spec.Volumes[i].Secret == nil {
			return fmt.Errorf("the volume %s is no Secret, and only those are mounted", mount.Name)
		}
		secret, err := core.Secrets(pod.Namespace).Get(ctx, pod.Spec.Volumes[i].Secret.SecretName, metav1.GetOptions{})
		if err != nil {
			return err
		}
		folders[mount.MountPath] = secret.Data
	}
	// Images link /var/run to /run, which from outside the root is this machine's.
	if err := os.RemoveAll(filepath.Join(root, "var/run")); err != nil {
		return err
	}
	confined, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer confined.Close()
	for folder, files := range folders {
		for name, data := range files {
			err = errors.Join(err, confined.MkdirAll("."+folder, 0o755), confined.WriteFile("."+folder+"/"+name, data, 0o644))
		}
	}
	return err
}

// ready takes a readiness probe for passed when its port is open.
func (p *podProcess) ready(container corev1.Container) bool {
	if container.ReadinessProbe == nil {
		return true
	}
	conn, err := p.dial(int(container.Ports[0].ContainerPort))
	return err == nil && conn.Close() == nil
}

func (p *podProcess) exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

func (p *podProcess) stop() {
	_ = p.cmd.Process.Kill()
	<-p.done
	p.close()
}
