// Package job makes the Kubernetes Job that runner job prints.
package job

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/text/shlex"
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
	// FilesRead is what the playbook was seen to need, and Config the ansible.cfg among those.
	FilesRead []string
	Config    string
	// Args is the flags to pass on.
	Args []string
}

const (
	workDir = "/work"
	sshDir  = "/ssh"
)

var notInKey = regexp.MustCompile(`[^-._a-zA-Z0-9]`)

// Manifest returns the Job as YAML, after comments that say how to make the Secrets that it mounts.
// leftOut lists the files that the pods will not have.
func (j Job) Manifest() (text []byte, leftOut []string, err error) {
	pod := j.files()
	if pod.err != nil {
		return nil, nil, pod.err
	}
	files := pod.sources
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
			header = header + " " + shlex.Quote("--from-file="+key+"="+files[name])
		}
		work = map[string]any{"name": "work", "secret": map[string]any{"secretName": j.Secret, "items": items}}
	}
	header = strings.ReplaceAll(header, "\n", " ") + "\n" + create + j.SSHSecret +
		" --from-file=key=KEY --from-file=known_hosts=KNOWN_HOSTS\n"
	text, err = kube.Marshal(j.object(work, pod))
	return append([]byte(header), text...), pod.leftOut, err
}

func (j Job) object(work map[string]any, pod *podFiles) *kube.Object {
	all := []any{
		"--shard", fmt.Sprintf("$(JOB_COMPLETION_INDEX)/%d", j.Shards), "--private-key", sshDir + "/key",
		"--known-hosts", sshDir + "/known_hosts",
	}
	for _, arg := range slices.Concat(pod.args, j.Args, []string{pod.playbook}) {
		all = append(all, strings.ReplaceAll(arg, "$", "$$"))
	}
	type object = map[string]any
	env := []any{object{"name": "JOB_COMPLETION_INDEX", "valueFrom": object{
		"fieldRef": object{"fieldPath": "metadata.annotations['batch.kubernetes.io/job-completion-index']"},
	}}}
	if pod.config != "" {
		env = append(env, object{"name": "ANSIBLE_CONFIG", "value": strings.ReplaceAll(pod.config, "$", "$$")})
	}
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
					"name": "runner", "image": j.Image, "args": all, "env": env,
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
