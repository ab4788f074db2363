package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// start wants runner to get through its checks, and through a first task on the host or the control machine.
func (j judge) start(p project) (err error) {
	if err := os.MkdirAll(j.logs(p), 0o755); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(j.logs(p), "start.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	s, err := j.bootSite(p)
	if err != nil {
		return err
	}
	cmd := s.command(runner)
	cmd.Stderr = log
	output, err := cmd.StdoutPipe()
	if err != nil {
		return errors.Join(err, s.stop())
	}
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return errors.Join(err, s.stop())
	}
	first, err := firstTask(io.TeeReader(output, log))
	took := time.Since(began)
	stopErr := s.stop()
	_ = cmd.Wait() // It has ended with its host.
	if err != nil {
		return errors.Join(fmt.Errorf("%w. See %s", err, log.Name()), stopErr)
	}
	fmt.Printf("  started in %.1f s: %s, %s\n", took.Seconds(), first.name(), first.Status)
	return stopErr
}

func firstTask(events io.Reader) (task, error) {
	reader := bufio.NewReader(events)
	for {
		line, err := reader.ReadString('\n')
		if err != nil {
			return task{}, errors.New("no task ran")
		}
		tasks, err := parseTasks(line)
		if err != nil {
			return task{}, err
		}
		if len(tasks) == 0 || tasks[0].Status == "skipped" {
			continue
		}
		if status := tasks[0].Status; status == "failed" || status == "unreachable" {
			return task{}, fmt.Errorf("the first task, %q, is %s", strings.TrimSpace(tasks[0].name()), status)
		}
		return tasks[0], nil
	}
}
