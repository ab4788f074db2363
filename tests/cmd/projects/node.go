package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/runner/runner/tests/lab"
)

func (j judge) keepNode(source string) (err error) {
	cluster, err := lab.StartKubespray(source)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()
	if err := cluster.AddNode(); err != nil {
		return err
	}
	cmd := cluster.Runner(j.runner, "cluster.yml", "-e", "kube_version="+lab.CurrentKubernetes)
	if _, err := record(filepath.Join(j.answers, "node"), runner, "first", cmd); err != nil {
		return err
	}
	fmt.Printf("Process %d keeps the node. To run Kubespray again:\n", os.Getpid())
	fmt.Printf("cd %s && env -i %s %s\n", words(cmd.Dir), words(cmd.Env...), words(cmd.Args...))
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	<-interrupted.Done()
	return nil
}
