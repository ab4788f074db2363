package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/funcs"
	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/source"
)

// Job is a Kubernetes Indexed Job that runs each shard of a playbook in a pod.
type Job struct {
	Name, Namespace, Image string
	Shards                 int
	// Secret holds the files flat, as kubectl create secret makes it. With Claim, a volume holds them as they are.
	Secret, Claim string
	// SSHSecret holds the keys "key" and "known_hosts".
	SSHSecret   string
	Inventories []string
	Playbook    string
	// Args is the flags to pass on.
	Args []string
}

const (
	workDir = "/work"
	sshDir  = "/ssh"
)

var notInKey = regexp.MustCompile(`[^-._a-zA-Z0-9]`)

// Manifest returns the Job as YAML, after comments that say how to make the Secrets that it mounts.
func (j Job) Manifest() ([]byte, error) {
	files, args, err := j.layout()
	if err != nil {
		return nil, err
	}
	work := map[string]any{"name": "work", "persistentVolumeClaim": map[string]any{"claimName": j.Claim, "readOnly": true}}
	create := "# kubectl create secret generic "
	if j.Namespace != "" {
		create += "-n " + j.Namespace + " "
	}
	header := "# The volume " + j.Claim + " must hold: " + strings.Join(slices.Sorted(maps.Keys(files)), " ")
	if j.Claim == "" {
		var items []any
		header = create + j.Secret
		for i, name := range slices.Sorted(maps.Keys(files)) {
			key := fmt.Sprintf("%d-%s", i, notInKey.ReplaceAllString(path.Base(name), "_"))
			item := map[string]any{"key": key, "path": name}
			if source.IsProgram(files[name]) {
				item["mode"] = int64(0o555)
			}
			items = append(items, item)
			header = header + " " + funcs.ShellQuote("--from-file="+key+"="+files[name])
		}
		work = map[string]any{"name": "work", "secret": map[string]any{"secretName": j.Secret, "items": items}}
	}
	header = strings.ReplaceAll(header, "\n", " ") + "\n" + create + j.SSHSecret +
		" --from-file=key=KEY --from-file=known_hosts=KNOWN_HOSTS\n"
	text, err := kube.Marshal(j.object(work, args))
	return append([]byte(header), text...), err
}

// layout maps each file's place in the pod to its place here, and returns the arguments that name them there.
func (j Job) layout() (files map[string]string, args []string, err error) {
	files = map[string]string{}
	add := func(from, to string) {
		err = errors.Join(err, filepath.WalkDir(from, func(name string, entry fs.DirEntry, err error) error {
			if rest, _ := filepath.Rel(from, name); err == nil && !entry.IsDir() {
				files[path.Join(to, rest)] = name
			} else if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		}))
	}
	with := func(file, to string, beside ...string) string {
		add(file, path.Join(to, filepath.Base(file)))
		for _, name := range beside {
			add(filepath.Join(filepath.Dir(file), name), path.Join(to, name))
		}
		return path.Join(workDir, to, filepath.Base(file))
	}
	for i, name := range j.Inventories {
		to := strings.TrimSuffix(fmt.Sprintf("inventory-%d", i), "-0")
		if info, statErr := os.Stat(name); statErr == nil && info.IsDir() {
			add(name, to)
			name = path.Join(workDir, to)
		} else if statErr == nil {
			name = with(name, to, "group_vars", "host_vars")
		}
		args = append(args, "-i", name)
	}
	book := j.Playbook
	if !source.IsBuiltin(book) {
		beside := []string{"roles", "templates", "files", "group_vars", "host_vars"}
		entries, _ := os.ReadDir(filepath.Dir(book))
		for _, entry := range entries {
			if slices.Contains([]string{".hcl", ".j2", ".tpl"}, filepath.Ext(entry.Name())) {
				beside = append(beside, entry.Name())
			}
		}
		book = with(book, "playbook", beside...)
	}
	return files, slices.Concat(args, j.Args, []string{book}), err
}

func (j Job) object(work map[string]any, args []string) *kube.Object {
	all := []any{
		"--shard", fmt.Sprintf("$(JOB_COMPLETION_INDEX)/%d", j.Shards), "--private-key", sshDir + "/key",
		"--known-hosts", sshDir + "/known_hosts",
	}
	for _, arg := range args {
		all = append(all, strings.ReplaceAll(arg, "$", "$$"))
	}
	type object = map[string]any
	job := &kube.Object{Object: object{
		"apiVersion": "batch/v1", "kind": "Job", "metadata": object{"name": j.Name},
		"spec": object{
			// A failed shard is not tried again, since its commands may have run, and it does not stop the others.
			"completionMode": "Indexed", "completions": int64(j.Shards), "parallelism": int64(j.Shards), "backoffLimitPerIndex": int64(0),
			// One whose pod was evicted or preempted has not failed, and gets a new pod once the old one has stopped.
			"podFailurePolicy": object{"rules": []any{object{
				"action": "Ignore", "onPodConditions": []any{object{"type": "DisruptionTarget", "status": "True"}},
			}}},
			"template": object{"spec": object{
				"restartPolicy": "Never",
				"securityContext": object{
					"runAsNonRoot": true, "runAsUser": int64(65532), "fsGroup": int64(65532),
					"seccompProfile": object{"type": "RuntimeDefault"},
				},
				"containers": []any{object{
					"name": "runner", "image": j.Image, "args": all,
					"env": []any{object{"name": "JOB_COMPLETION_INDEX", "valueFrom": object{
						"fieldRef": object{"fieldPath": "metadata.annotations['batch.kubernetes.io/job-completion-index']"},
					}}},
					"securityContext": object{
						"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": object{"drop": []any{"ALL"}},
					},
					"volumeMounts": []any{
						object{"name": "work", "mountPath": workDir, "readOnly": true}, object{
							"name": "ssh", "mountPath": sshDir, "readOnly": true,
						},
						object{"name": "tmp", "mountPath": "/tmp"},
					},
				}},
				"volumes": []any{
					work, object{"name": "ssh", "secret": object{"secretName": j.SSHSecret, "defaultMode": int64(0o440)}},
					object{"name": "tmp", "emptyDir": object{}},
				},
			}},
		},
	}}
	job.SetNamespace(j.Namespace)
	return job
}
