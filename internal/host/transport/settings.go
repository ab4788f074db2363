package transport

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/runner/runner/internal/host/transport/sshconfig"
)

// settings is a Target with the SSH configuration filled in.
type settings struct {
	target           Target
	options          *sshconfig.Options
	configFile       string
	host, port, user string
	keyFiles         []string
	agent            string
	knownHosts       []string
	checking         string
	jump             string
	timeout          time.Duration
	// offered names what the last login tried, for the message if it is refused.
	offered []string
}

func (s *settings) address() string { return net.JoinHostPort(s.host, s.port) }

func (d *Dialer) resolve(ctx context.Context, t Target) (*settings, error) {
	var flags sshconfig.Flags
	flags.Add("User", t.User)
	if t.Port != 0 {
		flags.Add("Port", strconv.Itoa(t.Port))
	}
	if err := flags.Parse(t.Args); err != nil {
		return nil, err
	}
	config, err := d.configs.Get(flags.ConfigFile, func() (sshconfig.Config, error) { return sshconfig.Load(flags.ConfigFile) })
	if err != nil {
		return nil, err
	}
	options, err := config.For(ctx, t.Address, localUser(), flags)
	if err != nil {
		return nil, err
	} else if options.User() == "" {
		return nil, errors.New("there is no user to log in as. Give -u, or set ansible_user")
	}
	s := &settings{
		target: t, options: options, configFile: flags.ConfigFile, timeout: t.Timeout,
		host: options.HostName(), port: options.Port(), user: options.User(), jump: options.ProxyJump(),
		keyFiles: options.Paths("IdentityFile"), agent: os.Getenv("SSH_AUTH_SOCK"), knownHosts: []string{d.KnownHosts},
	}
	if agent := options.Get("IdentityAgent"); agent != "" && agent != "SSH_AUTH_SOCK" {
		s.agent = cmp.Or(options.Paths("IdentityAgent")...)
	}
	if d.KnownHosts == "" {
		// New keys go to the first file, which must never be the system's.
		if s.knownHosts = options.Paths("UserKnownHostsFile", "~/.ssh/known_hosts", "~/.ssh/known_hosts2"); s.knownHosts == nil {
			s.knownHosts = []string{os.DevNull}
		}
		s.knownHosts = append(s.knownHosts, options.Paths("GlobalKnownHostsFile", "/etc/ssh/ssh_known_hosts", "/etc/ssh/ssh_known_hosts2")...)
	}
	configured := map[string]string{"no": "off", "off": "off", "false": "off", "accept-new": "accept-new"}
	s.checking = cmp.Or(d.HostKeyChecking, t.HostKeyChecking, configured[strings.ToLower(options.Get("StrictHostKeyChecking"))], "strict")
	return s, nil
}

// dialDirectly obeys AddressFamily and BindAddress.
func (s *settings) dialDirectly(ctx context.Context) (net.Conn, error) {
	var dialer net.Dialer
	network := "tcp" + map[string]string{"inet": "4", "inet6": "6"}[strings.ToLower(s.options.Get("AddressFamily"))]
	if local := s.options.Get("BindAddress"); local != "" {
		var err error
		if dialer.LocalAddr, err = net.ResolveTCPAddr(network, net.JoinHostPort(local, "0")); err != nil {
			return nil, err
		}
	}
	return dialer.DialContext(ctx, network, s.address())
}
