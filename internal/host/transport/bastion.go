package transport

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/text/shlex"
)

type bastion struct {
	mu     sync.Mutex
	link   *sshLink
	err    error
	failed time.Time
}

// bastion returns the connection to the last jump host, which all the hosts behind it share.
func (d *Dialer) bastion(ctx context.Context, s *settings, jumps int) (*sshLink, error) {
	hop, err := d.resolveJump(ctx, s)
	if err != nil {
		return nil, err
	}
	if jumps == maxJumps {
		return nil, fmt.Errorf("more than %d jumps: ProxyJump for %s leads back to itself", maxJumps, s.host)
	}
	key := fmt.Sprint(jumps, s.jump, "\x00", s.configFile)
	d.mu.Lock()
	if d.bastions == nil {
		d.bastions = map[string]*bastion{}
	}
	if d.bastions[key] == nil {
		d.bastions[key] = &bastion{}
	}
	b := d.bastions[key]
	d.mu.Unlock()
	b.mu.Lock()
	defer b.mu.Unlock()
	// The hosts that queued behind a failed attempt share its error, rather than each waiting out its own.
	works := b.link != nil && b.link.broken() == nil
	if works || time.Since(b.failed) <= hop.timeout {
		return b.link, b.err
	}
	b.link, b.err = d.connectTo(ctx, hop, jumps+1)
	if b.err != nil {
		b.err = fmt.Errorf("jump host %s: %w", hop.host, b.err)
		b.failed = time.Now()
	}
	return b.link, b.err
}

// resolveJump returns the settings of the last hop of "a,user@b:22"; the hops before it become its own jump.
func (d *Dialer) resolveJump(ctx context.Context, s *settings) (*settings, error) {
	cut := strings.LastIndexByte(s.jump, ',')
	hop := Target{
		Address: strings.TrimPrefix(s.jump[cut+1:], "ssh://"), Timeout: s.timeout, KeyPassphrase: s.target.KeyPassphrase,
		HostKeyChecking: s.target.HostKeyChecking,
	}
	if at := strings.LastIndexByte(hop.Address, '@'); at >= 0 {
		hop.User, hop.Address = hop.Address[:at], hop.Address[at+1:]
	}
	if host, port, err := net.SplitHostPort(hop.Address); err == nil {
		hop.Address = host
		hop.Port, _ = strconv.Atoi(port)
	}
	hop.Address = strings.Trim(hop.Address, "[]")
	if s.configFile != "" {
		hop.Args = "-F " + shlex.Quote(s.configFile)
	}
	resolved, err := d.resolve(ctx, hop)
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
