package task

// HeartbeatIfBusy may overlap a Deliver, and is called before each Tick. It reports
// whether the task has been at one piece of work, such as a large snapshot, since
// the last call. If so, it tells the task's senders on other nodes, whose probes
// wait in its mailbox, that the link is sound; and the Tick must be left out,
// since ticks that piled up would give its own readers no time to answer.
func (t *Task) HeartbeatIfBusy() bool {
	turns := t.turns.Load()
	busy := turns%2 == 1 && turns == t.turnsAtTick
	t.turnsAtTick = turns
	if d, reads := t.driver.(*operatorDriver); busy && reads {
		for _, r := range d.inputs.receivers {
			if t.host.NodeOf(r.Peer) != "" {
				t.host.Send(r.Peer, Credit{Channel: Channel{t.spec.Self, r.Edge}})
			}
		}
	}
	return busy
}
