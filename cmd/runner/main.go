// Command runner brings hosts and Kubernetes clusters to the state that a playbook describes.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strconv"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	_ "golang.org/x/crypto/x509roots/fallback" // the container image has no certificate authorities of its own
	"k8s.io/klog/v2"

	_ "github.com/runner/runner/cmd/runner/internal/gc"
	"github.com/runner/runner/cmd/runner/internal/report"
	"github.com/runner/runner/internal/run/project"
)

// version is set by make dist.
var version string

// The exit codes.
const (
	exitRefused     = 1
	exitFailed      = 2
	exitChanged     = 3
	exitUnreachable = 4
	exitInterrupted = 130
)

// exitCode ends the program with nothing more to say.
type exitCode int

func (c exitCode) Error() string { return "exit " + strconv.Itoa(int(c)) }

func main() {
	klog.SetLogger(logr.Discard())
	log.SetOutput(io.Discard) // Helm logs values there, which may be secret
	// Output that nobody reads any more, as after "| head", must not end a run halfway.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// After the first signal, a second one ends the program at once.
	context.AfterFunc(ctx, stop)
	os.Exit(finish(ctx, rootCommand().ExecuteContext(ctx)))
}

func finish(ctx context.Context, err error) int {
	var code exitCode
	switch {
	case err == nil:
		return 0
	case errors.As(err, &code):
		return int(code)
	case ctx.Err() != nil:
		return exitInterrupted
	case errors.As(err, new(*project.Refusal)):
		fmt.Fprint(os.Stderr, report.Safe(err.Error()))
	default:
		fmt.Fprintln(os.Stderr, "Error:", report.Safe(err.Error()))
	}
	return exitRefused
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintf(cmd.OutOrStdout(), "runner %s %s/%s\n", currentVersion(), runtime.GOOS, runtime.GOARCH)
		},
	}
}

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
