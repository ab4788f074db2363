package transport

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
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

var optionForm = regexp.MustCompile(`(?s)^\s*(\w+)\s*[= ]\s*(.*?)\s*$`)

// parseArgs turns ssh's flags into options, keyed in lower case. Flags that change nothing here are passed over.
func parseArgs(text string) (map[string][]string, error) {
	words, err := shellquote.Split(text)
	if err != nil {
		return nil, fmt.Errorf("cannot read the SSH arguments: %w", err)
	}
	options := map[string][]string{}
	for i := 0; i < len(words); i++ {
		word := words[i]
		if len(word) < 2 || word[0] != '-' {
			continue
		}
		key, ok := map[byte]string{'o': "", 'J': "proxyjump", 'F': "configfile", 'i': "identityfile", 'p': "port", 'l': "user"}[word[1]]
		if !ok {
			continue
		}
		argument := word[2:]
		if argument == "" && i+1 < len(words) {
			i++
			argument = words[i]
		}
		if match := optionForm.FindStringSubmatch(argument); key == "" && match != nil {
			key, argument = strings.ToLower(match[1]), match[2]
		}
		options[key] = append(options[key], argument)
	}
	return options, nil
}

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
			if name = strings.Trim(name, `"`); name != "" && name != "none" {
				expanded = append(expanded, source.ExpandHome(s.expand(name, func(text string) string { return text })))
			}
		}
		return expanded
	}
	s.keyFiles, s.certificates = paths(all("IdentityFile")), paths(all("CertificateFile"))
	if s.agent = os.Getenv("SSH_AUTH_SOCK"); one("IdentityAgent") != "" && one("IdentityAgent") != "SSH_AUTH_SOCK" {
		s.agent = cmp.Or(paths([]string{os.ExpandEnv(one("IdentityAgent"))})...)
	}
	if len(s.keyFiles) == 0 && t.KeyFile == "" {
		s.usualKeyFiles = paths([]string{"~/.ssh/id_ed25519", "~/.ssh/id_ecdsa", "~/.ssh/id_rsa"})
	}
	if s.knownHosts = []string{d.KnownHosts}; d.KnownHosts == "" {
		s.knownHosts = append(paths(strings.Fields(cmp.Or(one("UserKnownHostsFile"), "~/.ssh/known_hosts ~/.ssh/known_hosts2"))), "/etc/ssh/ssh_known_hosts")
	}
	configured := map[string]string{"no": "off", "off": "off", "false": "off", "accept-new": "accept-new"}[strings.ToLower(one("StrictHostKeyChecking"))]
	s.checking = cmp.Or(d.HostKeyChecking, t.HostKeyChecking, configured, "strict")
	// A proxy among the arguments beats one of the other kind in the file.
	if s.jump, s.proxyCommand = cmp.Or(options["proxyjump"]...), cmp.Or(options["proxycommand"]...); s.jump+s.proxyCommand == "" {
		s.jump, s.proxyCommand = one("ProxyJump"), one("ProxyCommand")
	}
	if s.jump == "none" {
		s.jump = ""
	}
	if s.proxyCommand = s.expand(s.proxyCommand, funcs.ShellQuote); s.proxyCommand == "none" {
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

// resolveJump returns the settings of the last hop of "a,user@b:22"; the hops before it become its own jump.
func (d *Dialer) resolveJump(s *settings) (*settings, error) {
	cut := strings.LastIndexByte(s.jump, ',')
	hop := Target{Address: strings.TrimPrefix(s.jump[cut+1:], "ssh://"), Timeout: s.timeout, KeyPassphrase: s.target.KeyPassphrase, HostKeyChecking: s.target.HostKeyChecking}
	if at := strings.LastIndexByte(hop.Address, '@'); at >= 0 {
		hop.User, hop.Address = hop.Address[:at], hop.Address[at+1:]
	}
	if host, port, err := net.SplitHostPort(hop.Address); err == nil {
		hop.Address = host
		hop.Port, _ = strconv.Atoi(port)
	}
	if s.configFile != "" {
		hop.Args = "-F " + funcs.ShellQuote(s.configFile)
	}
	resolved, err := d.resolve(hop)
	if err != nil {
		return nil, err
	}
	// Unlike ssh, the host's key is offered to the bastion too: in a container it is often the only one.
	if s.target.KeyFile != "" {
		resolved.keyFiles = append(resolved.keyFiles, source.ExpandHome(s.target.KeyFile))
	}
	if cut >= 0 {
		resolved.jump = s.jump[:cut]
	} else if resolved.jump == s.jump {
		resolved.jump = ""
	}
	return resolved, nil
}

func readConfig(name string) (*ssh_config.Config, error) {
	names := []string{source.ExpandHome(name)}
	if name == "" {
		names = []string{source.ExpandHome("~/.ssh/config"), "/etc/ssh/ssh_config"}
	} else if name == "none" {
		names = nil
	}
	var text strings.Builder
	for _, file := range names {
		if err := flattenConfig(&text, file, filepath.Dir(file), "Host *", 0); err != nil && (name != "" || !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission)) {
			return nil, err
		}
	}
	config, err := ssh_config.DecodeBytes([]byte(text.String()))
	if err != nil {
		return nil, fmt.Errorf("cannot read the SSH configuration in %s: %w", strings.Join(names, " or "), err)
	}
	return config, nil
}

// flattenConfig inlines each Include, which the library would look for under another home folder,
// and turns off the Match blocks that it would refuse.
func flattenConfig(out *strings.Builder, file, dir, section string, depth int) error {
	const maxIncludeDepth = 16
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	} else if depth > maxIncludeDepth {
		return fmt.Errorf("%s: Include is nested too deeply", file)
	}
	out.WriteString(section + "\n")
	for line := range strings.Lines(string(source.Normalize(data))) {
		match := optionForm.FindStringSubmatch(strings.ReplaceAll(line, "\t", " "))
		if match == nil {
			continue
		}
		switch words := strings.Fields(match[2]); strings.ToLower(match[1]) {
		case "include":
			for _, pattern := range words {
				included, _ := filepath.Glob(source.Join(dir, strings.Trim(pattern, `"`)))
				for _, name := range included {
					if err := flattenConfig(out, name, dir, section, depth+1); err != nil {
						return err
					}
				}
			}
			line = section
		case "host":
			section = "Host " + match[2]
			line = section
		case "match":
			if section = "Host !*"; match[2] == "all" {
				section = "Host *"
			} else if len(words) == 2 && strings.HasSuffix(strings.ToLower(words[0]), "host") {
				section = "Host " + strings.ReplaceAll(words[1], ",", " ")
			}
			line = section
		}
		out.WriteString(strings.TrimSpace(line) + "\n")
	}
	return nil
}
