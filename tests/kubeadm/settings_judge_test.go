//go:build settings

package kubeadm

import (
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

func TestJudgeUpstreamNetworks(t *testing.T) {
	charts := os.Getenv("RUNNER_NETWORK_CHARTS")
	require.NotEmpty(t, charts, "set RUNNER_NETWORK_CHARTS to a folder with upstream's charts as flannel/, calico/ and cilium/")
	for plugin, subnets := range map[string]string{
		"flannel": "-n kube-flannel configmap/kube-flannel-cfg", "calico": "installation/default",
		"cilium": "-n kube-system configmap/cilium-config",
	} {
		t.Run(plugin, func(t *testing.T) {
			p := labtest.NewProject(t)
			cluster := p.Cluster(t, "cluster")
			p.Env = append(p.Env, "KUBECONFIG="+cluster.Kubeconfig)
			folderCluster(p, "[kube_control_plane]\ncp1 ip=192.0.2.1 ip6=2001:db8::1\n",
				fmt.Sprintf("{ipv6_stack: true, kube_network_plugin: %s, %[1]s_chart: '%s/%[1]s'}", plugin, charts))
			p.Run(labtest.PlaybookArgs()...)
			assert.Zero(t, p.Run(append(labtest.PlaybookArgs(), "--prune")...).Changed)
			assert.Zero(t, p.Run(append(withParts(p, `role "kubeadm/network" { vars = { _network_update = true } }`), "--prune")...).Changed)
			object := p.Must("kubectl", strings.Fields("get -o json "+subnets)...)
			assert.Contains(t, object, "10.233.64.0/18")
			assert.Contains(t, object, "fd85:ee78:d8a6:8607::1:0000/112")
		})
	}
}

func TestJudgeContainerd(t *testing.T) {
	p := labtest.NewProject(t)
	p.Write("inventory/hosts", "[kube_control_plane]\ncp1\n")
	p.Write("inventory/group_vars/all.yml", "kube_bootstrap: true\n"+registrySettings)
	p.Write("config.toml", renderedFiles(p.Offline("render",
		append(labtest.PlaybookArgs(), "--show-secrets")...))["/etc/containerd/config.toml"])
	dump := p.Must("containerd", "--config", "config.toml", "config", "dump")
	assert.Contains(t, dump, `config_path = "/etc/containerd/certs.d"`)
	assert.Regexp(t, `configs."registry.example:5000".auth\][^\[]*password = "quoted\\"-canary"\s*username = "robot"`, dump)
	assert.Contains(t, dump, "SystemdCgroup = true")
}

// The pod's own command runs the real nginx, and kubectl stands in for the kubelet, with the kubelet's own kubeconfig.
func TestJudgeBalancer(t *testing.T) {
	port, err := lab.FreePort()
	require.NoError(t, err)
	p := labtest.NewProject(t)
	hosts := func(lines string) {
		folderCluster(p, "[kube_node]\nw1\n[kube_control_plane]\n"+lines,
			fmt.Sprintf("{ip: 192.0.2.1, kube_apiserver_port: %d, loadbalancer_apiserver_localhost: true}", port))
	}
	hosts("cp1 access_ip=127.0.0.2\ncp2 access_ip=127.0.0.3\n")
	p.Run(append(withParts(p, `role "kubeadm/cluster/survey" {}`, `role "kubeadm/configure" {}`), "-l", "cp1")...)
	kubeadmPhases(p, "certs ca", "certs apiserver", "kubeconfig kubelet")
	p.Write("roots/w1/etc/kubelet.conf", p.Read("made/kubelet.conf"))
	p.Write("roots/w1/etc/manifests/.keep", "")
	pair, err := tls.LoadX509KeyPair(p.Path("made/apiserver.crt"), p.Path("made/apiserver.key"))
	require.NoError(t, err)
	servers := map[string]*http.Server{}
	for _, address := range []string{"127.0.0.2", "127.0.0.3", "127.0.0.4"} {
		listener, err := net.Listen("tcp", fmt.Sprint(address, ":", port))
		require.NoError(t, err)
		server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(address)) })}
		servers[address] = server
		go func() {
			_ = server.Serve(tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{pair}}))
		}()
		t.Cleanup(func() { _ = server.Close() })
	}
	args := append(withParts(p, `role "kubeadm/balancer" { vars = { kubeadm_kind = "" } }`), "-l", "w1", "--skip-tags", "restart-kubelet")
	assert.Contains(t, p.Try(append(args, "-e", "kube_wait_timeout=1s")...).Output, "The local balancer did not start")
	assert.Equal(t, p.Read("made/kubelet.conf"), p.Read("roots/w1/etc/kubelet.conf"))

	nginx, err := lab.Tool("nginx")
	require.NoError(t, err)
	// Debian's build has the stream module apart.
	p.Write("image/nginx", fmt.Sprintf("#!/bin/sh\nexec %s -e stderr $1 $2 $3 \"load_module %s; pid $PWD/nginx.pid; $4\"\n",
		nginx, strings.Replace(nginx, "sbin/nginx", "lib/nginx/modules/ngx_stream_module.so", 1)))
	p.Must("chmod", "+x", "image/nginx")
	script := labtest.Dig(labtest.Documents(t, p.Read("roots/w1/etc/manifests/nginx-proxy.yml"))[0], "spec", "containers").([]any)[0]
	pod := p.Command("sh", "-c", strings.ReplaceAll(labtest.Dig(script, "command").([]any)[2].(string), "$$", "$"))
	pod.Env = []string{"PATH=" + p.Path("image") + ":/usr/bin:/bin", "CONFIG=" + p.Path("roots/w1/etc/runner-balancer/nginx.conf")}
	pod.Dir, pod.SysProcAttr = p.Dir, &syscall.SysProcAttr{Setpgid: true}
	require.NoError(t, pod.Start())
	t.Cleanup(func() { _, _ = syscall.Kill(-pod.Process.Pid, syscall.SIGTERM), pod.Wait() })
	p.Run(args...)
	assert.Zero(t, p.Run(args...).Changed)
	ask := func() string {
		out, _ := p.Command("kubectl", "--kubeconfig", "roots/w1/etc/kubelet.conf", "get", "--raw", "/").CombinedOutput()
		return string(out)
	}
	assert.ElementsMatch(t, []string{"127.0.0.2", "127.0.0.3"}, []string{ask(), ask()})
	require.NoError(t, servers["127.0.0.2"].Close())
	assert.Equal(t, []string{"127.0.0.3", "127.0.0.3", "127.0.0.3"}, []string{ask(), ask(), ask()})

	hosts("cp3 access_ip=127.0.0.4\n")
	p.Run(args...)
	assert.Eventually(t, func() bool { return ask() == "127.0.0.4" }, time.Minute, 500*time.Millisecond)
}
