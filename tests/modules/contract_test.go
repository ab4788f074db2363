package modules

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

func fileCases(server string) []labtest.ContractCase {
	return []labtest.ContractCase{
		{
			Name: "directory", Module: `file { path = "${root}/a/b" ; state = "directory" ; mode = "2750" }`,
			Drift: "chmod 700 a/b", Verify: `[ $(stat -c %a a/b) = 2750 ]`,
		},
		{
			Name: "recurse", Module: `file { path = "${root}/r" ; recurse = true ; mode = "u=rwX,go=" }`,
			Setup: "mkdir -p r/s; touch r/s/f", Drift: "chmod 644 r/s/f", Verify: `[ $(stat -c %a r/s/f) = 600 ]`,
		},
		{Name: "link", Module: `file { path = "${root}/l" ; src = "t" ; state = "link" }`, Setup: "touch t", Drift: "ln -sfn . l", Verify: `[ $(readlink l) = t ]`},
		{
			Name: "hard", Module: `file { path = "${root}/h" ; src = "${root}/ht" ; state = "hard" ; force = true }`,
			Setup: "touch ht", Drift: "rm h; touch h", Verify: `[ h -ef ht ]`,
		},
		{Name: "touch", Module: `file { path = "${root}/e" ; state = "touch" ; modification_time = "preserve" }`, Drift: "rm e", Verify: `[ -f e ]`},
		{
			Name: "absent", Module: `file { path = "${root}/old" ; state = "absent" }`, Setup: "mkdir -p old/x", Drift: "ln -s nowhere old",
			Verify: `[ ! -e old ] && [ ! -L old ]`,
		},
		{
			Name: "content", Module: `copy { content = "a\u0000\\n%s'\n" ; dest = "${root}/c" ; mode = "0600" }`,
			Drift: "echo >>c", Verify: `printf 'a\0\\n%%s\047\n' | cmp - c`,
		},
		{
			Name: "large", Module: `copy { src = "large" ; dest = "${root}/large" ; validate = "test -s %s" }`,
			Drift: "echo >large", Verify: `[ $(wc -c <large) = 300000 ]`,
		},
		{Name: "tree", Module: `copy { src = "tree" ; dest = "${root}/copied" }`, Drift: "rm -r copied/tree/sub", Verify: `[ $(cat copied/tree/sub/f) = deep ]`},
		{
			Name: "remote", Module: `copy { src = "${root}/from/" ; dest = "${root}/to" ; remote_src = true }`,
			Setup: "mkdir -p from/d; echo x >from/d/f", Drift: "echo y >to/d/f", Verify: `cmp from/d/f to/d/f`,
		},
		{Name: "jinja", Module: `template { src = "t.j2" ; dest = "${root}/j" }`, Drift: "rm j", Verify: `[ $(cat j) = NODE1 ]`},
		{
			Name: "pongo", Module: `template { src = "t.tpl" ; dest = "${root}/p" }`, Setup: "echo old >p; chmod 640 p",
			Drift: "echo x >p", Verify: `[ $(cat p) = NODE1 ] && [ $(stat -c %a p) = 640 ]`,
		},
		{
			Name: "lineinfile", Module: `lineinfile { path = "${root}/li" ; regexp = "^k=" ; line = "k=2" ; create = true }`, Drift: "echo k=1 >li", Verify: `[ $(cat li) = k=2 ]`,
		},
		{
			Name: "blockinfile", Module: `blockinfile { path = "${root}/bi" ; block = "x" }`, Setup: "printf top >bi",
			Drift: "sed -i s/^x/y/ bi", Verify: `[ $(sed -n 3p bi) = x ]`,
		},
		{
			Name: "replace", Module: `replace { path = "${root}/re" ; regexp = "a(.)" ; replace = "\\1$" }`, Setup: "echo ab >re",
			Drift: "echo ab >re", Verify: `[ $(cat re) = 'b$' ]`,
		},
		{
			Name: "get_url", Module: `get_url { url = "` + server + `/t.j2" ; dest = "${root}/got" ; checksum = "sha256:${filesha256("t.j2")}" }`, Drift: "echo >got", Verify: `grep -q upper got`,
		},
		{
			Name: "unarchive", Module: `unarchive { src = "a.tar.gz" ; dest = "${root}/un" }`, Setup: "mkdir un",
			Drift: "chmod 600 un/tree/sub/f", Verify: `[ $(stat -c %a un/tree/sub/f) = 644 ]`,
		},
		{
			Name: "unzip", Module: `unarchive { src = "${root}/../../files/a.zip" ; remote_src = true ; dest = "${root}/z" ; strip_components = 1 }`,
			Setup: "mkdir z", Drift: "rm z/f", Verify: `[ $(cat z/f) = deep ]`,
		},
		{
			Name: "fetch", Module: `fetch { src = "${root}/remote" ; dest = "${root}/fetched" ; flat = true }`,
			Setup: "echo r >remote", Drift: "rm fetched", Verify: `cmp remote fetched`,
		},
		{
			Name: "sysctl", Module: `sysctl { name = "a.b" ; value = 1 ; sysctl_file = "${root}/sy" ; reload = false }`, Drift: "echo a.b = 0 >sy", Verify: `[ $(cat sy) = a.b=1 ]`,
		},
		{
			Name: "mount", Module: `mount { path = "/m n" ; src = "x" ; fstype = "nfs" ; state = "present" ; fstab = "${root}/fs" }`, Drift: ": >fs", Verify: `grep -qF 'x /m\040n nfs defaults 0 0' fs`,
		},
		{
			Name: "cron", Module: `cron { name = "n" ; job = "true" ; hour = 3 ; user = "u" ; cron_file = "${root}/cr" }`, Drift: "sed -i s/3/4/ cr", Verify: `grep -qxF '* 3 * * * u true' cr`,
		},
	}
}

func TestModuleContract(t *testing.T) {
	for _, variant := range []string{"dash local", "dash ssh", "busybox local", "busybox ssh"} {
		t.Run(variant, func(t *testing.T) {
			t.Parallel()
			p := labtest.NewProject(t)
			p.Write("files/large", strings.Repeat("\x00\xff\n", 100_000))
			p.Write("files/tree/sub/f", "deep\n")
			p.Write("files/t.j2", "{{ inventory_hostname | upper }}\n")
			p.Write("templates/t.j2", p.Read("files/t.j2"))
			p.Write("templates/t.tpl", "{{ inventory_hostname|upper }}\n")
			p.Must("tar", "-C", "files", "-czf", "files/a.tar.gz", "tree")
			var zipped bytes.Buffer
			archive := zip.NewWriter(&zipped)
			require.NoError(t, errors.Join(archive.AddFS(os.DirFS(p.Path("files/tree"))), archive.Close()))
			p.Write("files/a.zip", zipped.String())
			web := httptest.NewServer(http.FileServer(http.Dir(p.Path("files"))))
			defer web.Close()

			search := p.Path("bin")
			if strings.HasPrefix(variant, "busybox") {
				require.NoError(t, lab.BusyBox(search))
			} else {
				dash, err := lab.Tool("dash")
				require.NoError(t, errors.Join(err, os.Mkdir(search, 0o755), os.Symlink(dash, search+"/sh")))
				search += ":/usr/bin:/bin"
			}
			p.Fleet(t, 1, nil, "PATH="+search)
			p.Env = append(p.Env, "PATH="+search)
			cases := fileCases(web.URL)
			p.Write("site.hcl", labtest.PlayOf(cases, ""))
			labtest.CheckContract(t, p, cases, func(script string) string {
				return p.Must("sh", "-c", "PATH=/usr/bin:/bin; cd roots/node1; "+script)
			}, func() any { return p.Tree("roots") }, "-i", "hosts", "site.hcl", "-c", strings.Fields(variant)[1])
		})
	}
}

func TestHTTPThroughTheHost(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	p.Fleet(t, 1, nil)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, password, _ := r.BasicAuth()
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"method": %q, "password": %q, "body": %s}`, r.Method, password, cmp.Or(string(body), "null"))
	}))
	defer web.Close()
	p.Write("site.hcl", labtest.PlayOf([]labtest.ContractCase{
		{
			Name: "post", Module: `uri { url = url ; method = "POST" ; body = tomap({a = 1}) ; body_format = "json" ; ` +
				`user = "u" ; password = "http-canary" }` + "\nregister = \"r\"",
		},
		{Name: "same", Module: `assert { that = [r.json.method == "POST", r.json.body.a == 1, r.json.password == "http-canary"] }`},
		{Name: "status", Module: `uri { url = url ; status_code = 201 }` + "\nignore_errors = true"},
		{
			Name: "checksum", Module: `get_url { url = url ; dest = "${root}/f" ; checksum = "sha256:${sha256("other")}" }` +
				"\nignore_errors = true",
		},
	}, ""))
	r := p.Run("-i", "hosts", "site.hcl", "-e", "url="+web.URL)
	require.Equal(t, []string{"node1 checksum: ignored", "node1 post: ok", "node1 same: ok", "node1 status: ignored"}, r.Statuses())
	require.NotContains(t, r.Output, "http-canary")
	require.Empty(t, p.Tree("roots/node1"))
}
