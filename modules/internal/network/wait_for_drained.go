package network

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/module"
)

// drain says which of the kernel's TCP connections keep a port from being drained.
type drain struct {
	local    netip.AddrPort
	excluded []netip.Addr
	states   []int64
}

func newDrain(a module.Args) (d drain, err error) {
	if !a.Has("port") {
		return d, errors.New(`state "drained" needs port`)
	}
	var addresses []netip.Addr
	for _, name := range append(a.Strings("exclude_hosts"), a.String("host")) {
		address, err := netip.ParseAddr(strings.Replace(strings.TrimSpace(name), "localhost", "127.0.0.1", 1))
		if err != nil {
			return d, fmt.Errorf(`state "drained" needs IP addresses, and %q is none`, name)
		}
		addresses = append(addresses, address.Unmap())
	}
	d.excluded, d.local = addresses[:len(addresses)-1], netip.AddrPortFrom(addresses[len(addresses)-1], uint16(a.Int("port")))
	// In the kernel's order, from 1.
	known := []string{"ESTABLISHED", "SYN_SENT", "SYN_RECV", "FIN_WAIT1", "FIN_WAIT2", "TIME_WAIT"}
	states := a.Strings("active_connection_states")
	if states == nil {
		states = known
	}
	for _, state := range states {
		if !slices.Contains(known, state) {
			return d, fmt.Errorf("the connection state %q is not one of %s", state, strings.Join(known, ", "))
		}
		d.states = append(d.states, int64(slices.Index(known, state)+1))
	}
	return d, nil
}

// holdsUp takes a line of /proc/net/tcp or tcp6.
func (d drain) holdsUp(line string) bool {
	fields := strings.Fields(line)
	if len(fields) < 4 {
		return false
	}
	local, remote := kernelAddress(fields[1]), kernelAddress(fields[2])
	state, _ := strconv.ParseInt(fields[3], 16, 64)
	return slices.Contains(d.states, state) && local.Port() == d.local.Port() && !slices.Contains(d.excluded, remote.Addr()) &&
		(d.local.Addr().IsUnspecified() || local.Addr() == d.local.Addr())
}

// kernelAddress reads 0100007F:0016, whose words are in the order of a little-endian processor.
func kernelAddress(text string) netip.AddrPort {
	digits, portDigits, _ := strings.Cut(text, ":")
	raw, _ := hex.DecodeString(digits)
	for word := range slices.Chunk(raw, 4) {
		slices.Reverse(word)
	}
	address, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(portDigits, 16, 16)
	return netip.AddrPortFrom(address.Unmap(), uint16(port))
}

func (w *waiter) hasConnections(ctx context.Context, _ string) (bool, error) {
	d, err := newDrain(w.Args)
	if err != nil {
		return false, err
	}
	probe := module.Query("cat", "/proc/net/tcp", "/proc/net/tcp6")
	if err := w.Host.Prefetch(ctx, probe); err != nil {
		return false, err
	}
	table, err := w.ReadText(ctx, probe)
	if err == nil && table == "" {
		err = errors.New("the host has no /proc/net/tcp")
	}
	return slices.ContainsFunc(strings.Split(table, "\n"), d.holdsUp), err
}
