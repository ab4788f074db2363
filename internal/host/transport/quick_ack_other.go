//go:build !linux

package transport

import "net"

// acknowledgeNow needs an option that only Linux has.
func acknowledgeNow(net.Conn) {}
