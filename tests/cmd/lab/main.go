// Command lab keeps the demo cluster: lab up DIR, lab down DIR, or lab with DIR COMMAND...
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/runner/runner/tests/lab"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: lab up|down|with DIR [COMMAND...]")
	}
	dir, err := filepath.Abs(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	verb := map[string]func(string) error{"up": up, "down": down, "with": with, "serve": serve}[os.Args[1]]
	if verb == nil {
		log.Fatal("unknown verb ", os.Args[1])
	}
	if err := verb(dir); err != nil {
		log.Fatal(err)
	}
}

// The server holds a lock on its pid file, so a stale file never names another process.
func running(dir string) (pid int) {
	file, err := os.Open(filepath.Join(dir, "pid"))
	if err != nil {
		return 0
	}
	defer file.Close()
	if syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) != nil {
		_, _ = fmt.Fscan(file, &pid)
	}
	return pid
}

func serve(dir string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	cluster, err := lab.StartCluster(dir)
	if err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(dir, "pid"))
	if err == nil {
		defer file.Close()
		_, _ = fmt.Fprintln(file, os.Getpid())
		err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX)
		if err == nil {
			fmt.Println("ready")
			<-ctx.Done()
		}
	}
	cluster.Stop()
	return errors.Join(err, os.Remove(cluster.Kubeconfig))
}

func up(dir string) error {
	if running(dir) == 0 {
		self, _ := os.Executable()
		server := exec.Command(self, "serve", dir)
		server.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		out, err := server.StdoutPipe()
		server.Stderr = server.Stdout
		if err != nil || server.Start() != nil {
			return fmt.Errorf("cannot start %s", self)
		}
		if line, _ := bufio.NewReader(out).ReadString('\n'); line != "ready\n" {
			return fmt.Errorf("the cluster did not start: %s", line)
		}
	}
	fmt.Printf("The demo cluster is up. Its kubeconfig is %s/kubeconfig.\n", dir)
	return nil
}

func down(dir string) error {
	pid := running(dir)
	if pid == 0 {
		return nil
	}
	err := syscall.Kill(pid, syscall.SIGTERM)
	for err == nil && running(dir) != 0 {
		time.Sleep(100 * time.Millisecond)
	}
	fmt.Println("The demo cluster is down.")
	return err
}

func with(dir string) (err error) {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	if running(dir) == 0 {
		defer func() { err = errors.Join(err, down(dir)) }()
	}
	if err := up(dir); err != nil {
		return err
	}
	cmd := exec.Command(os.Args[3], os.Args[4:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}
