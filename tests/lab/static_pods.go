package lab

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"sigs.k8s.io/yaml"
)

// RunStaticPods stands in for a kubelet: while a manifest is there, its command runs as a plain process, and is started
// again if it ends. Output goes to logDir. The function that it returns ends them all.
func RunStaticPods(logDir string, manifests ...string) (stop func()) {
	done := make(chan struct{})
	var pods sync.WaitGroup
	for _, manifest := range manifests {
		pods.Go(func() {
			for {
				runStaticPod(manifest, logDir, done)
				select {
				case <-done:
					return
				case <-time.After(100 * time.Millisecond):
				}
			}
		})
	}
	return func() { close(done); pods.Wait() }
}

func runStaticPod(manifest, logDir string, done <-chan struct{}) {
	var pod struct {
		Metadata struct{ Name string }
		Spec     struct{ Containers []struct{ Command []string } }
	}
	text, _ := os.ReadFile(manifest)
	if yaml.Unmarshal(text, &pod) != nil || len(pod.Spec.Containers) == 0 {
		return
	}
	command := pod.Spec.Containers[0].Command
	program, _ := Tool(command[0])
	log, err := os.OpenFile(filepath.Join(logDir, pod.Metadata.Name+".log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o644)
	if err != nil {
		return
	}
	defer log.Close()
	cmd := exec.Command(program, command[1:]...)
	cmd.Stdout, cmd.Stderr = log, log
	if cmd.Start() != nil {
		return
	}
	ended := make(chan struct{})
	go func() { _ = cmd.Wait(); close(ended) }()
	defer func() { _ = cmd.Process.Kill(); <-ended }()
	for {
		select {
		case <-ended:
			return
		case <-done:
			return
		case <-time.After(100 * time.Millisecond):
			if _, err := os.Stat(manifest); err != nil {
				return
			}
		}
	}
}
