package faults

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

// spyOnPrograms puts a script in front of each of BusyBox's programs, which runs before first. It returns the PATH for that.
func spyOnPrograms(p *labtest.Project, before string) string {
	dash, err := lab.Tool("dash")
	require.NoError(p.T, errors.Join(err, lab.BusyBox(p.Path("busybox")), os.Mkdir(p.Path("spies"), 0o755)))
	spy := fmt.Sprintf("#!%s\n(PATH=%s; %s) </dev/null >>%s 2>/dev/null\nexec %[2]s/${0##*/} \"$@\"\n",
		dash, p.Path("busybox"), before, p.Path("spied"))
	require.NoError(p.T, os.WriteFile(p.Path("spy"), []byte(spy), 0o755))
	programs, err := os.ReadDir(p.Path("busybox"))
	require.NoError(p.T, err)
	for _, program := range programs {
		require.NoError(p.T, os.Symlink(p.Path("spy"), p.Path("spies/"+program.Name())))
	}
	// BusyBox's own sh would run its other programs without looking in PATH.
	require.NoError(p.T, errors.Join(os.Remove(p.Path("busybox/sh")), os.Symlink(dash, p.Path("busybox/sh"))))
	return "PATH=" + p.Path("spies")
}

// standInSudo asks for the password as sudo -S does. The real one runs in the VM tests.
const standInSudo = `#!/bin/sh
echo "sudo $*" >>"${0%/*}/../spied"
while getopts HSp:u: flag; do
  [ "$flag" != p ] || printf %s "$OPTARG" >&2
done
read -r password
[ "$password" = sudo-canary-1 ] || exit 1
shift $((OPTIND - 1))
exec "$@"
`

const leakyPlaybook = `variable "token" { sensitive = true }
variable "peers" { sensitive = ["*.password"] }

play "Leak" {
  hosts = "fleet"
  vars  = { all = [in_file, templated, inline, token, peers.a.password, ansible_password, ansible_become_password] }

  task "messages, keys and encodings" {
    loop = all
    debug { msg = { (item) = [item, base64encode(item), base64encode("user:${item}"), jsonencode(item), urlencode(item)] } }
  }
  task "results" {
    set_fact { by_secret = { for text in all : text => text } }
  }
  task "files" {
    become      = true
    become_user = "someone"
    copy {
      content = join("\n", all)
      dest    = "${root}/file"
    }
  }
  task "a script, its input and its environment" {
    environment = { TOKEN = token }
    shell {
      cmd   = "cat ${root}/file ${root}/deployed-earlier -; : ${quote(inline)}; echo $TOKEN >&2; exit 1"
      stdin = in_file
    }
    ignore_errors = true
  }
  task "a Secret" {
    kube { template = "secret.yaml.tpl" }
  }
  task "a Secret that someone else made" {
    kube_info {
      kind      = "Secret"
      name      = "theirs"
      namespace = "default"
    }
  }
  task "the kubeconfig" {
    shell { cmd = "cat ~/.kube/config" }
  }
  task "errors" {
    loop = all
    debug { msg = tonumber("${ansible_hostname}${item}") }
    ignore_errors = true
  }
  task "the end" {
    fail { msg = join(" ", all) }
  }
}
`

// Each canary is NAME-canary-N, so one pattern finds them all: plain, and at each offset of base64.
var anyCanary = regexp.MustCompile(`canary|Y2FuYXJ5|NhbmFye|jYW5hcn`)

func TestCanariesReachNoOutputAndNoArguments(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	spies := spyOnPrograms(p, `echo "$0 $*"`)
	require.NoError(t, os.WriteFile(p.Path("spies/sudo"), []byte(standInSudo), 0o755))
	p.Fleet(t, 1, nil, spies)
	cluster := p.Cluster(t, "cluster")
	p.Write("sshd/home/.kube/config", p.Read("cluster/kubeconfig"))
	p.Must("kubectl", "--kubeconfig", cluster.Kubeconfig, "create", "secret", "generic", "theirs", "--from-literal=k=their-canary-1")
	p.Write("site.hcl", leakyPlaybook)
	p.Write("secret.yaml.tpl",
		"{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: default}, stringData: {a: data-canary-1, b: {{ token|json }} }}\n---\n"+
			"{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default}, data: { {{ inline|json }}: x }}")
	p.Write("password", "vault-canary-1")
	vault := []string{"--vault-password-file", "password"}
	p.Write("group_vars/all/vault.yml", "in_file: file-canary-1\ntemplated: 'template-canary-{{ 1 }}'\nunused: unused-canary-1\n")
	p.Must("runner", append(vault, "vault", "encrypt", "group_vars/all/vault.yml")...)
	p.Write("group_vars/all/plain.yml", p.Must("runner", append(vault, "vault", "encrypt_string", "-n", "inline", "inline-canary-1")...)+
		"token: 'token-canary-1 \"&'\npeers: {a: {password: peer-canary-1}}\nansible_password: ssh-canary-1\nansible_become_password: sudo-canary-1\n")
	p.Write("roots/node1/deployed-earlier", "unused-canary-1\n")
	p.Write("roots/node1/file", "old-canary-1")

	key := base64.StdEncoding.EncodeToString(cluster.Config.KeyData)
	shows := func(want string, args ...string) {
		t.Helper()
		out, _ := p.Command("runner", slices.Concat(args, vault, []string{"-i", "hosts"})...).CombinedOutput()
		text := string(out) + p.Read("report.html") + p.Read("report.xml")
		require.Contains(t, text, want)
		require.NotRegexp(t, anyCanary, text)
		require.NotContains(t, text, key[60:100])
	}
	shows("the end [node1]", "site.hcl", "--check", "--diff", "-vvvv")
	shows("the end [node1]", "site.hcl", "--diff", "-vvvv", "--report", "report.html", "--report", "report.xml")
	require.Len(t, anyCanary.FindAllString(p.Read("roots/node1/file"), -1), 7, "the host gets the real values")
	p.Env = append(p.Env, spies, "KUBECONFIG="+cluster.Kubeconfig, "HOME="+p.Path("sshd/home"))
	shows(`"task":"the end"`, "site.hcl", "--diff", "--output", "json", "-c", "local")
	shows("Secrets are hidden", "render", "site.hcl")
	for _, name := range []string{"in_file", "templated", "inline", "token", "peers", "ansible_password"} {
		shows(name+" = ", "explain", "node1", name, "site.hcl")
	}
	p.Write("wrong.hcl", "variable \"token\" {\n sensitive = true\n type = number\n}\n"+strings.Replace(leakyPlaybook,
		`variable "token" { sensitive = true }`, "", 1))
	shows("Wrong type for token", "validate", "wrong.hcl")

	require.Contains(t, p.Read("spied"), "sudo -S")
	require.Contains(t, p.Read("spied"), "spies/cat ")
	require.NotRegexp(t, anyCanary, p.Read("spied"))
}

func TestAPrivateFileIsNeverReadable(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	// A file's mode can change only through a program, so looking before each one misses no moment.
	p.Fleet(t, 1, nil, "TMPDIR="+p.Path("roots"), spyOnPrograms(p, "find "+p.Path("roots")+" -type f -perm +044 -exec grep -l private {} +"))
	p.Write("files/large", strings.Repeat("private", 50_000))
	p.Write("files/script", ": private; true; ls")
	require.NoError(t, os.Chmod(p.Path("files/large"), 0o600))
	p.Must("tar", "-C", "files", "-cf", "files/a.tar", "large")
	web := httptest.NewServer(http.FileServer(http.Dir(p.Path("files"))))
	defer web.Close()
	for _, name := range []string{"replaced", "fetched"} {
		p.Write("roots/node1/"+name, "open")
	}
	p.Write("site.hcl", labtest.PlayOf([]labtest.ContractCase{
		{Name: "small", Module: `copy { content = "private" ; dest = "${root}/small" ; mode = "0600" }`},
		{Name: "large", Module: `copy { src = "large" ; dest = "${root}/replaced" ; mode = "0600" }`},
		{Name: "kept", Module: `lineinfile { path = "${root}/small" ; line = "more" ; backup = true }`},
		{Name: "remote", Module: `copy { src = "${root}/small" ; dest = "${root}/remote" ; remote_src = true ; mode = "preserve" }`},
		{Name: "download", Module: `get_url { url = "` + web.URL + `/large" ; dest = "${root}/got" ; mode = "0600" }`},
		{Name: "archive", Module: `unarchive { src = "a.tar" ; dest = root }`},
		{Name: "fetch", Module: `fetch { src = "${root}/small" ; dest = "${root}/fetched" ; flat = true }`},
		{Name: "script", Module: `script { src = "script" }`},
		{Name: "control", Module: `copy { content = "private" ; dest = "${root}/public" }`},
		{Name: "last look", Module: `command { cmd = "true" }`},
	}, ""))
	p.Run("-i", "hosts", "site.hcl")
	seen := slices.Compact(slices.Sorted(strings.FieldsSeq(p.Read("spied"))))
	require.Len(t, seen, 2, "only the control may be seen, before and after its rename")
	require.Equal(t, p.Path("roots/node1/public"), seen[1])
	left, err := filepath.Glob(p.Path("roots/.runner*"))
	require.NoError(t, err)
	require.Empty(t, left)
}
