package main

import (
	"fmt"
	"time"

	"github.com/runner/runner/tests/lab"
)

const oneOfMany = `{ apiVersion = "v1", kind = "ConfigMap", metadata = { name = "${role_name}-${count}-${item}", namespace = "default" } }`

// objects times a role with very many, in one manifest and in a loop.
func (b *bench) objects() {
	b.write("roles/listed/main.hcl", "task \"t\" {\nkube { manifest = [for item in range(count) : "+oneOfMany+"] }\n}\n")
	b.write("roles/looped/main.hcl", "task \"t\" {\nloop = range(count)\nkube { manifest = "+oneOfMany+" }\n}\n")
	cluster := must(lab.StartCluster(b.path("objects")))
	defer cluster.Stop()
	for role, how := range map[string]string{"listed": "one manifest", "looped": "a loop"} {
		b.write("objects.hcl", fmt.Sprintf("play \"p\" {\nhosts = \"all\"\nrole %q { id = count }\n}\n", role))
		var first, again [2]time.Duration
		for i, count := range []int{300, 3000} {
			args := []string{"-i", "localhost,", "-c", "local", "objects.hcl", "--kubeconfig", cluster.Kubeconfig, "-e", fmt.Sprintf(`{"count": %d}`, count)}
			first[i], again[i] = b.run(b.runner, args...).wall, b.converged(3, args...)
		}
		b.within("3,000 objects from "+how+", first run", first[1], "itself, 300 objects", first[0], 12)
		b.within("the same, converged", again[1], "itself, 300 objects", again[0], 12)
	}
}
