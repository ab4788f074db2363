package sshconfig

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func optionsFor(t *testing.T, config, args, host string) (*Options, error) {
	file := filepath.Join(t.TempDir(), "config")
	require.NoError(t, os.WriteFile(file, []byte(config), 0o600))
	var flags Flags
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	loaded, err := Load(file)
	if err != nil {
		return nil, err
	}
	return loaded.For(t.Context(), host, "me", flags)
}

func TestOptions(t *testing.T) {
	t.Setenv("KEYS", "/keys")
	for _, c := range []struct{ config, args, want string }{
		{"Host web\n HostName web.lan\nMatch host *.lan\n User ops", "", "ops@web.lan:22"},
		{"Host web\n HostName web.lan\nMatch host web\n User ops", "", "me@web.lan:22"},
		{"\ufeffHost web # ours\r\n\tPort=2200 # why\r\n", "", "me@web:2200"},
		{"User file\nPort 1", "-vCp2 -c aes -o User=flag", "flag@web:2"},
		{"IdentityFile \"${KEYS}/%r at %h\"\nIdentityFile none", "", "me@web:22 /keys/me at web"},
		{"ProxyCommand nc %h %p # kept\nProxyJump b", "-l 'a b'", "a b@web:22 nc web 22 # kept"},
		{"ProxyCommand login %r", "-l 'a;b'", `a;b@web:22 login a\;b`},
		{"ProxyCommand nc", "-J %r@b", "me@web:22 me@b"},
		{"Match tagged prod\n Port 3", "-P prod", "me@web:3"},
		{"Match localnetwork 127.0.0.0/8\n Port 3", "", "me@web:3"},
	} {
		o, err := optionsFor(t, c.config, c.args, "web")
		require.NoError(t, err)
		rest := strings.Join(o.Paths("IdentityFile"), ",") + o.ProxyJump() + o.ProxyCommand()
		require.Equal(t, c.want, strings.TrimSpace(fmt.Sprintf("%s@%s:%s %s", o.User(), o.HostName(), o.Port(), rest)), c.config)
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for config, want := range map[string]string{
		"\nMatch hots x": `config line 2: the criterion "hots" of Match is not known`,
		"Match host":     `config line 1: the criterion "host" of Match needs an argument`,
		"User \"a":       "config line 1: a quote is not closed",
	} {
		_, err := optionsFor(t, config, "", "web")
		require.ErrorContains(t, err, want)
	}
}

func TestCanonicalNames(t *testing.T) {
	exists := func(name string) bool { return strings.HasSuffix(name, ".b.test.") }
	for _, c := range []struct{ more, name, want string }{
		{"", "web", "web.b.test"}, {"", "web.x.y", "web.x.y"}, {"", "::1", "::1"}, {"ProxyJump j", "web", "web"},
	} {
		o, err := optionsFor(t, "CanonicalDomains a.test b.test\n"+c.more, "", c.name)
		require.NoError(t, err)
		require.Equal(t, c.want, o.canonical(c.name, exists))
	}
}

// Generated files give what `ssh -G` prints for them. It connects to nothing.
func TestSameAsOpenSSH(t *testing.T) {
	current, err := user.Current()
	require.NoError(t, err)
	random, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	generate := func(more ...string) (text string) {
		for range 3 + random.IntN(12) {
			host := pick("web", "db", "*", "w?b*", "*.lan", "WEB", "10.*")
			text += pick(append(more,
				"Host "+host, "Host * !"+host, "Match host "+host, "Match originalhost db,"+host, "Match !host "+host+" user ops,ann",
				pick("Match all", "Match final", "Match canonical host "+host, "Match localuser "+current.Username),
				`Match exec "test %h = web.lan -o %p = 1"`,
				"HostName "+pick("%h.lan", "10.0.0.1", "DB"), "User "+pick("ops", `"ann"`, "bob # no"), "Port"+pick(" 1", "=2", " = 3"),
				"IdentityFile "+pick("/a", `"/b c"`, `/d\ e`), "UserKnownHostsFile /k/%h-%r-%n /l",
				pick("ProxyJump j1", "ProxyJump u@j2:22", "ProxyCommand nc x  1", "ProxyCommand none"),
			)...) + "\n"
		}
		return text
	}
	for range 50 {
		main, included := generate("Include "+dir+"/inc*"), generate()
		require.NoError(t, os.WriteFile(dir+"/config", []byte(main), 0o600))
		require.NoError(t, os.WriteFile(dir+"/included", []byte(included), 0o600))
		host, args := pick("web", "db", "Web"), pick("", "", "-l ops", "-4p1", "-o HostName=web.lan")
		out, err := exec.Command("ssh", append(strings.Fields(args), "-G", "-F", dir+"/config", host)...).Output()
		require.NoError(t, err, "this test needs OpenSSH's ssh\n%s", main)
		want := map[string]string{}
		for line := range strings.Lines(string(out)) {
			if keyword, value, _ := strings.Cut(strings.TrimSpace(line), " "); !strings.Contains(value, "/.ssh/") {
				want[keyword] = strings.TrimSpace(want[keyword] + " " + value)
			}
		}
		var flags Flags
		require.NoError(t, flags.Parse(args))
		config, err := Load(dir + "/config")
		require.NoError(t, err)
		o, err := config.For(t.Context(), host, current.Username, flags)
		require.NoError(t, err)
		for keyword, got := range map[string]string{
			"hostname": o.HostName(), "user": o.User(), "port": o.Port(), "proxyjump": o.ProxyJump(), "proxycommand": o.ProxyCommand(),
			"identityfile": strings.Join(o.Paths("IdentityFile"), " "), "userknownhostsfile": strings.Join(o.Paths("UserKnownHostsFile"), " "),
		} {
			require.Equal(t, want[keyword], got, "%s of %s %s in\n%s\nwhich includes\n%s", keyword, args, host, main, included)
		}
	}
}

func TestEnvironment(t *testing.T) {
	options, err := optionsFor(t, "SendEnv LANG LC_* TOKEN\nSendEnv -TO* TZ\nSetEnv A=1 B=\"2 3\"\nSetEnv C=4\n", "", "host")
	require.NoError(t, err)
	own := []string{"LANG=de", "LANGUAGE=en", "LC_TIME=C", "TOKEN=secret", "TZ=UTC"}
	require.Equal(t, []string{"LANG=de", "LC_TIME=C", "TZ=UTC", "A=1", "B=2 3"}, options.Environment(own))
}
