package transport

// roomyStack is what an actor's calls need. Growing to it from deep inside them means
// copying every frame, once for each message that finds the actor idle.
const roomyStack = 6 << 10

// Go is the go statement for short work with deep calls.
func Go(work func()) {
	go func() {
		growStack(0)
		work()
	}()
}

//go:noinline
func growStack(at int) byte {
	var room [roomyStack]byte
	return room[at]
}

// dispatcher runs mailboxes by Go.
type dispatcher struct{}

func (dispatcher) Schedule(mailbox func()) { Go(mailbox) }

// Throughput is how many messages an actor takes before it lets others run.
func (dispatcher) Throughput() int { return 300 }
