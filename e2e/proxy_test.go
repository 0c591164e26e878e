package e2e

import (
	"io"
	"net"
	"sync"
	"testing"
)

// proxy forwards loopback connections, and can cut them.
type proxy struct {
	listener net.Listener

	lock        sync.Mutex
	target      string
	connections []*net.TCPConn
	forwarded   int64
	// network, if set, can hold up what is forwarded to the node of this name.
	network *network
	name    string
}

func startProxy(t testing.TB) *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	p := &proxy{listener: listener}
	t.Cleanup(func() {
		must(t, listener.Close())
		p.cut()
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.forward(client.(*net.TCPConn))
		}
	}()
	return p
}

func (p *proxy) port() int { return p.listener.Addr().(*net.TCPAddr).Port }

func (p *proxy) aimAt(target string) {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.target = target
}

// forward drops errors: a broken connection is just what the nodes must cope with.
func (p *proxy) forward(client *net.TCPConn) {
	p.lock.Lock()
	defer p.lock.Unlock()
	server, err := net.Dial("tcp", p.target)
	if err != nil {
		_ = client.Close()
		return
	}
	p.connections = append(p.connections, client, server.(*net.TCPConn))
	l := &link{network: p.network, to: p.name}
	pump := func(to, from net.Conn) {
		_, _ = io.Copy(to, io.TeeReader(from, io.MultiWriter(p, l.direction(from == client))))
		_, _ = to.Close(), from.Close()
	}
	go pump(server, client)
	go pump(client, server)
}

// Write counts what is forwarded.
func (p *proxy) Write(data []byte) (int, error) {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.forwarded += int64(len(data))
	return len(data), nil
}

func (p *proxy) bytesForwarded() int64 {
	p.lock.Lock()
	defer p.lock.Unlock()
	return p.forwarded
}

// cut resets every connection, so that what is in flight is lost.
func (p *proxy) cut() {
	p.lock.Lock()
	defer p.lock.Unlock()
	for _, connection := range p.connections {
		_, _ = connection.SetLinger(0), connection.Close()
	}
	p.connections = nil
}
