package faults

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

func startProxy(t *testing.T, port int, delay time.Duration) (*lab.Proxy, []string) {
	proxy, err := lab.StartProxy(port, delay)
	require.NoError(t, err)
	t.Cleanup(proxy.Close)
	return proxy, []string{"-e", fmt.Sprint("ansible_host=127.0.0.1 ansible_port=", proxy.Port), "--host-key-checking", "off"}
}

const dyingPlaybook = `play "site" {
  hosts = "fleet"
  task "files" {
    loop = { small = 100, large = 200000 }
    copy {
      content = format("%${item.value}s", version)
      dest    = "${root}/${item.key}"
    }
    notify = ["restart"]
  }
  role "app" {}
  handler "restart" {
    copy {
      src        = "${root}/small"
      dest       = "${root}/running"
      remote_src = true
    }
  }
}
`

// The run is killed, or its connection cut, after a seeded number of bytes to the host and the API server behind it.
func TestNothingIsLostWhenARunDies(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	server, cluster := p.Fleet(t, 1, nil), p.Cluster(t, "cluster")
	p.Write("sshd/home/.kube/config", p.Read("cluster/kubeconfig"))
	p.Write("site.hcl", dyingPlaybook)
	p.Write("roles/app/main.hcl", "task \"apply\" {\n kube { manifest = [for name in [\"kept\", \"v${version}\"] : "+
		"{ apiVersion = \"v1\", kind = \"ConfigMap\", metadata = { name = name }, data = { v = version } }] }\n}\n")
	proxy, flags := startProxy(t, server.Port, 0)
	args := func(version int) []string {
		return append([]string{"-i", "hosts", "site.hcl", "--prune", "-e", fmt.Sprint("version=", version)}, flags...)
	}
	p.Run(args(0)...)
	before := proxy.Bytes.Load()
	p.Run(args(1)...)
	total := proxy.Bytes.Load() - before
	points := 100
	died := 0
	random := rand.New(rand.NewPCG(1, 2))
	if os.Getenv("RUNNER_SOAK") != "" {
		points = 1000
	}
	for version := 2; version < 2+points; version++ {
		// Most bytes are the large file's, so most points are drawn from what comes before and after it.
		at := []int64{random.Int64N(total), random.Int64N(20_000), total - random.Int64N(total-200_000)}[version%3]
		cmd := p.Command("runner", args(version)...)
		start := proxy.Bytes.Load()
		if version%2 == 0 {
			proxy.CutAfter.Store(at + 1)
		}
		require.NoError(t, cmd.Start())
		ended := make(chan error)
		go func() { ended <- cmd.Wait() }()
		for waiting := true; waiting; {
			select {
			case err := <-ended:
				waiting = false
				if err != nil {
					died++
				}
			case <-time.After(200 * time.Microsecond):
				if version%2 == 1 && proxy.Bytes.Load()-start > at {
					_ = cmd.Process.Kill()
				}
			}
		}
		proxy.CutAfter.Store(0)
		for name, size := range map[string]int{"small": 100, "large": 200_000, "running": 100} {
			require.Len(t, p.Read("roots/node1/"+name), size, "%s is half-written", name)
		}
		p.Run(args(version)...)
		text := func(size int) string { return fmt.Sprintf("-rw-r--r-- %*d", size, version) }
		require.True(t, maps.Equal(map[string]string{"small": text(100), "large": text(200_000), "running": text(100)},
			p.Tree("roots/node1")), "at %d: %v", at, slices.Collect(maps.Keys(p.Tree("roots/node1"))))
		require.Empty(t, p.Tree("roots/state/handlers"))
		require.ElementsMatch(t, []string{fmt.Sprint("kept=", version), fmt.Sprintf("v%d=%d", version, version)}, labtest.ConfigMaps(t, cluster))
	}
	require.Greater(t, died, points/2)
}

func alive(pid string) bool {
	stat, err := os.ReadFile("/proc/" + strings.TrimSpace(pid) + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func TestInterruptAndSilence(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	proxy, flags := startProxy(t, p.Fleet(t, 2, nil).Port, 0)
	p.Write("site.hcl", labtest.PlayOf([]labtest.ContractCase{
		{Name: "slow", Module: `shell { cmd = "echo x >>${root}/runs; sleep ${pause} & echo $! >${root}/pid; wait" }`},
		{Name: "next", Module: `shell { cmd = "touch ${root}/next" }`},
	}, ""))
	start := func(args ...string) (*exec.Cmd, *strings.Builder) {
		p.Must("sh", "-c", "rm -f roots/node*/*")
		out := &strings.Builder{}
		cmd := p.Command("runner", append([]string{"-i", "hosts", "site.hcl"}, args...)...)
		cmd.Stdout = out
		require.NoError(t, cmd.Start())
		require.Eventually(t, func() bool { return p.Read("roots/node1/pid") != "" }, time.Minute, 10*time.Millisecond)
		return cmd, out
	}
	for _, connection := range []string{"ssh", "local"} {
		cmd, out := start("-e", "pause=100", "-c", connection)
		require.NoError(t, cmd.Process.Signal(os.Interrupt))
		require.EqualError(t, cmd.Wait(), "exit status 130")
		require.Contains(t, out.String(), "RECAP")
		require.False(t, alive(p.Read("roots/node1/pid")))
		require.NoFileExists(t, p.Path("roots/node1/next"))
	}

	p.Write("host_vars/node1.yml", fmt.Sprintf("{ansible_host: 127.0.0.1, ansible_port: %d, ansible_timeout: 2}", proxy.Port))
	cmd, out := start(append(flags[2:], "-e", "pause=1")...)
	proxy.Silent.Store(true)
	require.EqualError(t, cmd.Wait(), "exit status 4")
	require.Contains(t, out.String(), "may have run, and is not repeated")
	require.Equal(t, "x\n", p.Read("roots/node1/runs"))
	require.FileExists(t, p.Path("roots/node2/next"))
	require.Contains(t, p.Try("exec", "-i", "hosts", "node1", "--", "true").Output, "did not finish the SSH handshake")
}

func TestBacksOffWhenSSHDDropsConnections(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	p.Fleet(t, 40, []string{"MaxStartups 3"})
	require.Len(t, p.Run("exec", "-i", "hosts", "all", "--", "true").Tasks, 40)
	require.Contains(t, p.Read("sshd/sshd.log"), "MaxStartups")
}
