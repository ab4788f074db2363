package packages

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/modules/internal/moduletest"
)

func TestAptSources(t *testing.T) {
	host := moduletest.Host{Files: map[string]string{
		sourcesFile: "#note\n# deb http://a/ x main\ndeb  http://b/ x main # ours\n", sourcesFolder + "/": "",
		sourcesFolder: "c.list\x00c.list.bak\x00", sourcesFolder + "/c.list": "deb http://c/ x main\n",
	}}
	for args, want := range map[string]string{
		`repo: "deb http://b/ x  main"`:                   "",
		`repo: "deb http://a/ x main"`:                    "sources.list: #note\ndeb http://a/ x main\ndeb  http://b/ x main # ours\n",
		`repo: "deb http://a/ x main", state: absent`:     "",
		`repo: "deb http://c/ x main", state: absent`:     "sources.list.d/c.list goes",
		`repo: "deb [a=b c=d] https://u:p@d.org/e f g"`:   "sources.list.d/d_org_e.list: deb [a=b c=d] https://u:p@d.org/e f g\n",
		`repo: "deb-src http://c/ x main", filename: c`:   "sources.list.d/c.list: deb http://c/ x main\ndeb-src http://c/ x main\n",
		`repo: "ppa:a/b", codename: noble, state: absent`: "",
	} {
		plan, ran := host.Do(t, aptRepositoryModule(), args)
		var got string
		for _, change := range plan.Files {
			got += strings.TrimPrefix(change.Path, "/etc/apt/")
			if change.Op == transport.Remove {
				got += " goes"
			} else {
				got += ": " + string(change.Content)
			}
		}
		assert.Equal(t, want, got, args)
		assert.Equal(t, want != "", ran == "apt-get -q update", "%s: %s", args, ran)
	}
}

func TestYumSections(t *testing.T) {
	const file = "# ours\n[a]\nname=A\nbaseurl=x\n  y\n[b]\nname=B\n"
	assert.Equal(t, file, editRepoFile(file, "a", map[string]string{"name": "A", "baseurl": "x\ny"}))
	assert.Equal(t, "# ours\n[b]\nname=B\n\n[a]\nname = C\n\n", editRepoFile(file, "a", map[string]string{"name": "C"}))
	assert.Equal(t, file, editRepoFile(file, "c", nil))
	assert.Empty(t, editRepoFile(editRepoFile(file, "a", nil), "b", nil))
}

func TestWhatIsNoKeyHasNoFingerprint(t *testing.T) {
	for _, text := range []string{"", "<html>not found</html>", armorStart, armorStart + "\n\nmDME\n", "\x99\xff\xff\x04abc", "\xc6\x00aaaa"} {
		assert.Empty(t, fingerprints([]byte(text)), "%q", text)
	}
}
