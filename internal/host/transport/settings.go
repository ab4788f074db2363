package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"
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
	}
	if options.User() == "" {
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
		s.knownHosts = knownHostsFiles(options)
	}
	configured := map[string]string{"no": "off", "off": "off", "false": "off", "accept-new": "accept-new"}
	s.checking = cmp.Or(d.HostKeyChecking, t.HostKeyChecking, configured[strings.ToLower(options.Get("StrictHostKeyChecking"))], "strict")
	return s, nil
}

// knownHostsFiles starts with the file that gets new keys, which must never be the system's.
func knownHostsFiles(options *sshconfig.Options) []string {
	own := options.Paths("UserKnownHostsFile", "~/.ssh/known_hosts", "~/.ssh/known_hosts2")
	if own == nil {
		own = []string{os.DevNull}
	}
	return append(own, options.Paths("GlobalKnownHostsFile", "/etc/ssh/ssh_known_hosts", "/etc/ssh/ssh_known_hosts2")...)
}

// dialDirectly obeys AddressFamily and BindAddress.
func (s *settings) dialDirectly(ctx context.Context) (net.Conn, error) {
	network := "tcp"
	switch strings.ToLower(s.options.Get("AddressFamily")) {
	case "inet":
		network = "tcp4"
	case "inet6":
		network = "tcp6"
	}
	var dialer net.Dialer
	if local := s.options.Get("BindAddress"); local != "" {
		address, err := net.ResolveTCPAddr(network, net.JoinHostPort(local, "0"))
		if err != nil {
			return nil, err
		}
		dialer.LocalAddr = address
	}
	if s.target.ConnectTimeout > 0 {
		return dialWithin(ctx, dialer, s.target.ConnectTimeout, network, s.address())
	}
	return dialer.DialContext(ctx, network, s.address())
}

// dialWithin starts its clock when a socket is opened, since a slow name server says nothing about the host.
func dialWithin(ctx context.Context, dialer net.Dialer, limit time.Duration, network, address string) (net.Conn, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	late := fmt.Errorf("no answer within %s. To wait longer, give --timeout", limit)
	clock := time.AfterFunc(math.MaxInt64, func() { cancel(late) })
	defer clock.Stop()
	dialer.Control = func(string, string, syscall.RawConn) error {
		clock.Reset(limit)
		return nil
	}
	conn, err := dialer.DialContext(ctx, network, address)
	if err != nil && errors.Is(context.Cause(ctx), late) {
		return nil, late
	}
	return conn, err
}
