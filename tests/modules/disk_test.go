package modules

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

// A real full disk, and a read-only mount, need a VM. Here, a limit on file size and a folder's mode stand in for them.
func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	t.Parallel()
	for want, fault := range map[string]string{"(?i)file too large|may be full": "ulimit -f 1; trap '' XFSZ",
		"Permission denied": "chmod 555 target"} {
		for _, size := range []int{5000, 300_000} {
			p := labtest.NewProject(t)
			p.Write("target/f", "old")
			p.Write("new", strings.Repeat("x", size))
			p.Write("site.hcl", labtest.PlayOf([]labtest.ContractCase{{Name: "copy", Module: `copy { src = "new" ; dest = "target/f" }`}}, ""))
			p.Must("cp", labtest.Runner(), ".")
			cmd := p.Command("sh", "-c", fault+"; ./runner -i h, -c local site.hcl; chmod 755 target")
			if os.Geteuid() == 0 {
				const nobody = 65534
				p.Must("sh", "-c", fmt.Sprintf("chmod 755 .. && chown -R %d .", nobody))
				cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
			}
			out, err := cmd.CombinedOutput()
			require.NoError(t, err)
			require.Contains(t, string(out), "cannot change target/f: ")
			require.Regexp(t, want, string(out))
			require.Equal(t, map[string]string{"f": "-rw-r--r-- old"}, p.Tree("target"))
		}
	}
}
