package controlplane

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/kube/etcd"
	"github.com/runner/runner/internal/kube/kubeadm"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

func sourceArg() module.Arg {
	return module.Path("src", "A file of etcd_backup on the control machine, from the working folder.").AsRequired()
}

func restoreModule() *module.Module {
	return &module.Module{
		Name: "etcd_restore",
		Summary: "Makes a member's data from a backup, beside the data that the host's etcd runs on. It stops and replaces nothing. " +
			"It runs etcd's own tool from the pod's image, through containerd's ctr, or else the host's etcdutl.",
		Args: hostArgs(sourceArg(),
			module.Path("bin_dir", "Where to look for ctr and etcdutl first.").WithDefault("/usr/local/bin"),
			module.TextMap("members", "The peer URL of each member of the restored cluster, by name.").AsRequired(),
			module.Text("time", "When the restore began, as RFC 3339. It must be the same for all members.").AsRequired()),
		Results: []string{"dest", "created"},
		Plan:    planRestore,
	}
}

func planRestore(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	h, err := readControlPlane(ctx, c)
	if err != nil {
		return plan, err
	}
	if h.pods["etcd"] == nil {
		return plan, errors.New("this cluster's etcd is not kubeadm's own, so it cannot be restored from here. " +
			"Take snapshot.db out of the backup with tar, and restore it with etcdutl")
	}
	began, errTime := time.Parse(time.RFC3339, c.Args.String("time"))
	b, errBackup := etcd.ReadBackup(c.Args.String("src"), io.Discard)
	keys, err := h.readKeys(ctx)
	if err := errors.Join(errTime, errBackup, err); err != nil {
		return plan, err
	}
	if err := errors.Join(b.CheckKeys(keys), kubeadm.CheckRestore(b.KubernetesVersion, h.pods[apiServer].Version())); err != nil {
		return plan, err
	}
	work := path.Join(h.pods["etcd"].Member().DataDir, "runner-restore")
	plan.Changed, plan.Msg = true, fmt.Sprintf("the backup of %s, from %s", b.Created.Format(time.RFC3339), b.Host)
	plan.SetText("dest", work+"/data")
	plan.SetText("created", b.Created.Format(time.RFC3339))
	plan.Act = func(ctx context.Context, result *module.Result) error {
		err := h.upload(ctx, work)
		if err == nil {
			err = h.restore(ctx, result, work, began, began.Sub(b.Created))
		}
		if err != nil {
			return errors.Join(err, c.Host.Apply(ctx, module.FileChange{Op: transport.Remove, Path: work}))
		}
		return nil
	}
	return plan, nil
}

func (h host) upload(ctx context.Context, work string) error {
	spool, err := fileplan.Spool()
	if err != nil {
		return err
	}
	defer spool.Close()
	if _, err := etcd.ReadBackup(h.Args.String("src"), spool); err != nil {
		return err
	}
	size, errSize := spool.Seek(0, io.SeekCurrent)
	content, err := fileplan.Streamed(fileplan.Section(spool, 0, size))
	if err := errors.Join(errSize, err); err != nil {
		return err
	}
	return h.Host.Apply(ctx,
		module.FileChange{Op: transport.Remove, Path: work},
		module.FileChange{Op: transport.MakeDir, Path: work, Mode: 0o700, HasMode: true},
		module.FileChange{
			Op: transport.Write, Path: work + "/snapshot.db", Mode: 0o600, HasMode: true,
			Open: fileplan.Section(spool, 0, size), Size: size, SHA256: content.SHA256,
		})
}

// restoreTool is a way to run "snapshot restore", and what it has said of its flags.
type restoreTool struct {
	name, help string
	command    func(args ...string) module.Command
}

// findRestoreTool tries each tool, since etcd 3.4 has only etcdctl, that of 3.6 cannot restore, and some images of 3.6 lack etcdutl.
func (h host) findRestoreTool(ctx context.Context, work string, began time.Time) (restoreTool, error) {
	image, runs := h.pods["etcd"].Image, 0
	onHost := func(words ...string) module.Command {
		return module.Argv(slices.Concat([]string{"sh", "-c", `PATH=$0:$PATH; exec "$@"`, h.Args.String("bin_dir")}, words)...)
	}
	inImage := func(words ...string) module.Command {
		runs++
		return onHost(slices.Concat([]string{
			"ctr", "--namespace", "k8s.io", "run", "--rm", "--net-host", "--mount", "type=bind,options=rbind:rw,src=" + work + ",dst=" + work,
			image, fmt.Sprint("runner-restore-", began.Unix(), "-", runs),
		}, words)...)
	}
	var said []string
	for _, way := range []struct {
		name string
		run  func(...string) module.Command
	}{{"etcdutl", inImage}, {"etcdctl", inImage}, {"etcdutl", onHost}} {
		tool := restoreTool{name: way.name, command: func(args ...string) module.Command {
			return way.run(slices.Concat([]string{way.name, "snapshot", "restore"}, args)...)
		}}
		out, err := h.Host.Run(ctx, tool.command("--help"))
		if err != nil {
			return tool, err
		}
		tool.help = string(out.Stdout) + string(out.Stderr)
		canRestore := way.name == "etcdutl" || strings.Contains(tool.help, "--data-dir")
		if out.Status == 0 && canRestore {
			return tool, nil
		}
		said = append(said, strings.TrimSpace(string(out.Stderr)))
	}
	return restoreTool{}, fmt.Errorf("ctr can run no tool from %s that restores, and the host has no etcdutl. "+
		"Put etcdutl of that version in %s. ctr said: %s", image, h.Args.String("bin_dir"), said[0])
}

func (h host) restore(ctx context.Context, result *module.Result, work string, began time.Time, age time.Duration) error {
	pod := h.pods["etcd"]
	tool, err := h.findRestoreTool(ctx, work, began)
	if err != nil {
		return err
	}
	var peers []string
	members := h.Args.StringMap("members")
	for _, name := range slices.Sorted(maps.Keys(members)) {
		peers = append(peers, name+"="+members[name])
	}
	args := []string{
		work + "/snapshot.db", "--data-dir=" + work + "/data", "--name=" + pod.Member().Name,
		"--initial-advertise-peer-urls=" + pod.Member().PeerURL, "--initial-cluster=" + strings.Join(peers, ","),
		fmt.Sprint("--initial-cluster-token=runner-", began.Unix()),
	}
	if strings.Contains(tool.help, "--bump-revision") {
		// A controller that has seen a later revision would trust its cache. This is past any, also that of an earlier restore.
		args = append(args, "--mark-compacted", fmt.Sprint("--bump-revision=", 1_000_000_000+10_000*max(0, int64(age.Seconds()))))
	} else {
		result.Warnings = append(result.Warnings, "This etcd is too old to move its revision on after a restore, so a program that "+
			"watches the API may keep what it saw before. Restart kube-proxy, CoreDNS, the pod network and your operators.")
	}
	if err := h.RunAll(ctx, tool.command(args...)); err != nil {
		return fmt.Errorf("%s cannot restore the snapshot: %w", tool.name, err)
	}
	return nil
}
