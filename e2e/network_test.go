package e2e

import (
	"bytes"
	"io"
	"slices"
	"sync"
)

// network partitions the nodes behind its proxies. As on a real one, nothing tells them:
// their connections go silent, and deliver what they held once it heals. Gossip gets through.
type network struct {
	lock   sync.Mutex
	healed *sync.Cond
	// signs gives the node that names itself by a text at the start of a connection.
	signs map[string]string
	// cut says whether the connections that one node makes to another are held up.
	cut func(from, to string) bool
}

func newNetwork() *network {
	n := &network{signs: map[string]string{}}
	n.healed = sync.NewCond(&n.lock)
	return n
}

func (n *network) add(name string, p *proxy) {
	p.lock.Lock()
	p.network, p.name = n, name
	p.lock.Unlock()
	n.recognise(name, p.listener.Addr().String())
}

func (n *network) recognise(name, sign string) {
	n.lock.Lock()
	defer n.lock.Unlock()
	n.signs[sign] = name
}

func (n *network) setCut(cut func(from, to string) bool) {
	n.lock.Lock()
	defer n.lock.Unlock()
	n.cut = cut
	n.healed.Broadcast()
}

// isolate parts these nodes from all the others.
func (n *network) isolate(names ...string) {
	n.setCut(func(from, to string) bool { return slices.Contains(names, from) != slices.Contains(names, to) })
}

func (n *network) heal() { n.setCut(nil) }

// link is one connection through a proxy.
type link struct {
	network *network
	to      string
	// start is the first of what the client sent.
	start []byte
}

// from returns the first other node that the client has named, or nothing.
func (l *link) from() (name string) {
	first := len(l.start)
	for sign, node := range l.network.signs {
		if at := bytes.Index(l.start, []byte(sign)); at >= 0 && at < first && node != l.to {
			first, name = at, node
		}
	}
	return name
}

type writerFunc func([]byte)

func (f writerFunc) Write(data []byte) (int, error) {
	f(data)
	return len(data), nil
}

// direction returns a writer that blocks while the link is cut.
func (l *link) direction(fromClient bool) io.Writer {
	n := l.network
	if n == nil {
		return io.Discard
	}
	return writerFunc(func(data []byte) {
		n.lock.Lock()
		defer n.lock.Unlock()
		if fromClient && len(l.start) < 1024 {
			l.start = append(l.start, data[:min(len(data), 1024)]...)
		}
		for n.cut != nil && l.from() != "" && n.cut(l.from(), l.to) {
			n.healed.Wait()
		}
	})
}
