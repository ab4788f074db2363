package transport

import (
	"net"

	"golang.org/x/sys/unix"
)

// acknowledgeNow has the kernel acknowledge what it has received. sshd holds a small packet back until the one before it is
// acknowledged, and Linux would wait 40 ms for data to send along. The kernel forgets this setting, so it follows each read.
func acknowledgeNow(conn net.Conn) {
	tcp, isDirect := conn.(*net.TCPConn)
	if !isDirect {
		return
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return
	}
	// A failure costs only time.
	_ = raw.Control(func(fd uintptr) { _ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_QUICKACK, 1) })
}
