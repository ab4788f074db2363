package lab

import (
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// Proxy stands between a client and a server, to delay, count, cut or silence what passes.
type Proxy struct {
	Port int
	// Delay is added to each direction. Set it before the first connection.
	Delay time.Duration
	// CutAfter, if above zero, ends all connections once that many more bytes have passed.
	CutAfter atomic.Int64
	// Silent drops all data without closing anything.
	Silent atomic.Bool
	// Bytes counts all data; Turns, how often the server answered after the client had spoken.
	Bytes, Turns atomic.Int64

	listener net.Listener
	mu       sync.Mutex
	conns    []net.Conn
}

// StartProxy listens on a free port, for the server on port.
func StartProxy(port int, delay time.Duration) (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Proxy{Port: listener.Addr().(*net.TCPAddr).Port, Delay: delay, listener: listener}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", fmt.Sprintf("127.0.0.1:%d", port))
			if err != nil {
				_ = client.Close()
				continue
			}
			p.mu.Lock()
			p.conns = append(p.conns, client, server)
			p.mu.Unlock()
			var asked atomic.Bool
			go p.pump(client, server, func() { asked.Store(true) })
			go p.pump(server, client, func() {
				if asked.Swap(false) {
					p.Turns.Add(1)
				}
			})
		}
	}()
	return p, nil
}

func (p *Proxy) pump(from, to net.Conn, delivered func()) {
	type packet struct {
		data []byte
		due  time.Time
	}
	packets := make(chan packet, 1024)
	defer close(packets)
	go func() {
		defer to.Close()
		for one := range packets {
			time.Sleep(time.Until(one.due))
			delivered()
			_, _ = to.Write(one.data)
		}
	}()
	for {
		buffer := make([]byte, 16<<10)
		n, err := from.Read(buffer)
		p.Bytes.Add(int64(n))
		if p.CutAfter.Load() > 0 && p.CutAfter.Add(-int64(n)) <= 0 {
			p.Cut()
		}
		if err != nil {
			return
		}
		if !p.Silent.Load() {
			packets <- packet{buffer[:n], time.Now().Add(p.Delay)}
		}
	}
}

// Cut ends the open connections.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.conns {
		_ = conn.Close()
	}
	p.conns = nil
}

// Close ends the proxy.
func (p *Proxy) Close() {
	_ = p.listener.Close()
	p.Cut()
}
