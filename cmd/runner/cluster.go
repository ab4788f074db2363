package main

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/runner/runner/cmd/runner/internal/report"
	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/kube/status"
	"github.com/runner/runner/internal/run/event"
)

// addAsking gives a command that only asks the hosts those flags of a run that say how to log in, and the others named.
func (f *flags) addAsking(cmd *cobra.Command, others ...string) {
	f.addInventory(cmd)
	all := pflag.NewFlagSet("", pflag.ContinueOnError)
	f.addRun(all)
	for _, name := range append(others, "ssh-common-args", "ssh-extra-args",
		"user", "private-key", "ask-pass", "ask-become-pass", "timeout", "known-hosts", "host-key-checking") {
		cmd.Flags().AddFlag(all.Lookup(name))
	}
}

// ask runs a built-in playbook that changes nothing, and returns how its tasks ended.
func (f *flags) ask(ctx context.Context, playbook string) (ended []event.Event, err error) {
	recap, err := f.execute(ctx, playbook, func(e event.Event) {
		if e.Kind == event.TaskEnded {
			ended = append(ended, e)
		}
	})
	if err == nil && recap.Interrupted {
		err = exitCode(exitInterrupted)
	}
	return ended, err
}

func isUnreachable(e event.Event) bool { return e.Status == event.Unreachable }

// statusTimeout is shorter than a run's, since status is what people ask for when a host is dead.
const statusTimeout = "4s"

func statusCommand() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "status -i INVENTORY",
		Short: "Show the cluster's nodes, versions, etcd members, certificates and roles",
		Long:  "Show the cluster's nodes, versions, etcd members, certificates and roles. Exit with 2 if any has a problem.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.checkOutput(); err != nil {
				return err
			}
			f.timeout = cmp.Or(f.timeout, statusTimeout)
			events, err := f.ask(cmd.Context(), "builtin:status.hcl")
			if err != nil {
				return err
			}
			s := status.Of(events)
			if f.output == "json" {
				err = json.NewEncoder(cmd.OutOrStdout()).Encode(s)
			} else {
				report.Status(cmd.OutOrStdout(), s)
			}
			switch {
			case slices.ContainsFunc(events, isUnreachable):
				return exitCode(exitUnreachable)
			case !s.Healthy:
				return exitCode(exitFailed)
			}
			return err
		},
	}
	f.addAsking(cmd, "output")
	cmd.Flags().StringVar(&f.Kubeconfig, "kubeconfig", "", "kubeconfig `file`")
	cmd.Flags().StringVar(&f.Context, "context", "", "kubeconfig context")
	return cmd
}

func kubeconfigCommand() *cobra.Command {
	var f flags
	var server string
	cmd := &cobra.Command{
		Use:     "kubeconfig -i INVENTORY",
		Short:   "Print an admin kubeconfig that works from this machine",
		Example: "  (umask 077; runner kubeconfig -i inventory >admin.conf)",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			events, err := f.ask(cmd.Context(), "builtin:kubeconfig.hcl")
			if err != nil {
				return err
			}
			text, code, err := adminKubeconfig(cmd.Context(), events, server)
			if err != nil {
				fmt.Fprintln(cmd.ErrOrStderr(), "Error:", report.Safe(err.Error()))
				return code
			}
			_, err = cmd.OutOrStdout().Write(text)
			return err
		},
	}
	f.addAsking(cmd)
	cmd.Flags().StringVar(&server, "server", "", "the API's `address` as seen from here, instead of trying the cluster's and its hosts'")
	return cmd
}

// adminKubeconfig takes the file of the first host, by name, that has one.
func adminKubeconfig(ctx context.Context, events []event.Event, server string) ([]byte, exitCode, error) {
	slices.SortStableFunc(events, func(a, b event.Event) int { return strings.Compare(a.Host, b.Host) })
	failures := []error{errors.New("no host of the group kube_control_plane gave its admin.conf")}
	var addresses []string
	var found []event.Event
	for _, e := range events {
		switch {
		case e.Status != event.OK:
			failures = append(failures, fmt.Errorf("  %s: %s", e.Host, e.Msg))
		case e.Result.Field("content").IsString():
			found = append(found, e)
		default:
			addresses = append(addresses, strings.Fields(e.Msg)...)
		}
	}
	if len(found) == 0 && slices.ContainsFunc(events, isUnreachable) {
		return nil, exitUnreachable, errors.Join(failures...)
	}
	if len(found) == 0 {
		return nil, exitFailed, errors.Join(failures...)
	}
	text, err := base64.StdEncoding.DecodeString(found[0].Result.Field("content").AsString())
	if err == nil {
		text, err = client.KubeconfigForThisMachine(ctx, text, addresses, server)
	}
	if err != nil {
		return nil, exitFailed, fmt.Errorf("admin.conf of %s: %w", found[0].Host, err)
	}
	return text, 0, nil
}
