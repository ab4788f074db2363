package transport

import (
	"cmp"
	"errors"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/kevinburke/ssh_config"

	"github.com/runner/runner/internal/funcs"
	"github.com/runner/runner/internal/source"
)

// settings is a Target with the SSH configuration filled in.
type settings struct {
	target                 Target
	host, port, user       string
	keyFiles, certificates []string
	usualKeyFiles          []string
	identitiesOnly         bool
	agent                  string
	knownHosts             []string
	hostKeyAlias, checking string
	jump, proxyCommand     string
	configFile             string
	timeout                time.Duration
	offered                []string
}

func (s *settings) address() string { return net.JoinHostPort(s.host, s.port) }

func (d *Dialer) resolve(t Target) (*settings, error) {
	options, err := parseArgs(t.Args)
	if err != nil {
		return nil, err
	}
	configFile := cmp.Or(options["configfile"]...)
	config, err := d.configs.Get(configFile, func() (*ssh_config.Config, error) { return readConfig(configFile) })
	if err != nil {
		return nil, err
	}
	all := func(key string) []string {
		configured, _ := config.GetAll(t.Address, key)
		return append(options[strings.ToLower(key)], configured...)
	}
	one := func(key string) string { return cmp.Or(all(key)...) }
	s := &settings{
		target: t, configFile: configFile, timeout: t.Timeout, hostKeyAlias: one("HostKeyAlias"),
		host: strings.ReplaceAll(cmp.Or(one("HostName"), t.Address), "%h", t.Address), port: cmp.Or(one("Port"), "22"),
		user: cmp.Or(t.User, one("User"), localUser()), identitiesOnly: strings.EqualFold(one("IdentitiesOnly"), "yes"),
	}
	if t.Port != 0 {
		s.port = strconv.Itoa(t.Port)
	}
	if s.user == "" {
		return nil, errors.New("there is no user to log in as. Give -u, or set ansible_user")
	}
	paths := func(names []string) (expanded []string) {
		for _, name := range names {
			name = strings.Trim(name, `"`)
			if name != "" && name != "none" {
				expanded = append(expanded, source.ExpandHome(s.expand(name, func(text string) string { return text })))
			}
		}
		return expanded
	}
	s.keyFiles = paths(all("IdentityFile"))
	s.certificates = paths(all("CertificateFile"))
	s.agent = os.Getenv("SSH_AUTH_SOCK")
	if one("IdentityAgent") != "" && one("IdentityAgent") != "SSH_AUTH_SOCK" {
		s.agent = cmp.Or(paths([]string{os.ExpandEnv(one("IdentityAgent"))})...)
	}
	if len(s.keyFiles) == 0 && t.KeyFile == "" {
		s.usualKeyFiles = paths([]string{"~/.ssh/id_ed25519", "~/.ssh/id_ecdsa", "~/.ssh/id_rsa"})
	}
	s.knownHosts = []string{d.KnownHosts}
	if d.KnownHosts == "" {
		s.knownHosts = append(paths(strings.Fields(cmp.Or(one("UserKnownHostsFile"), "~/.ssh/known_hosts ~/.ssh/known_hosts2"))),
			"/etc/ssh/ssh_known_hosts")
	}
	configured := map[string]string{"no": "off", "off": "off", "false": "off",
		"accept-new": "accept-new"}[strings.ToLower(one("StrictHostKeyChecking"))]
	s.checking = cmp.Or(d.HostKeyChecking, t.HostKeyChecking, configured, "strict")
	// A proxy among the arguments beats one of the other kind in the file.
	s.jump = cmp.Or(options["proxyjump"]...)
	s.proxyCommand = cmp.Or(options["proxycommand"]...)
	if s.jump+s.proxyCommand == "" {
		s.jump, s.proxyCommand = one("ProxyJump"), one("ProxyCommand")
	}
	if s.jump == "none" {
		s.jump = ""
	}
	s.proxyCommand = s.expand(s.proxyCommand, funcs.ShellQuote)
	if s.proxyCommand == "none" {
		s.proxyCommand = ""
	}
	return s, nil
}

func (s *settings) expand(text string, quote func(string) string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	return strings.NewReplacer("%%", "%", "%h", quote(s.host), "%p", quote(s.port), "%r", quote(s.user),
		"%n", quote(s.target.Address), "%d", quote(source.ExpandHome("~")), "%u", quote(localUser())).Replace(text)
}
