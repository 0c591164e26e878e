package profile

import (
	"github.com/tidemark/tidemark/runtime/state"
)

// storeHost is the state.Host of a stage, which never takes a snapshot.
type storeHost struct {
	state.Deferred
	stage *stage
}

func (*storeHost) FinishSnapshot()  {}
func (h *storeHost) Fail(err error) { h.stage.fail(err) }

func (s *stage) openStore() {
	s.host.stage = s
	s.store = state.New(state.Config{Instance: s.Instance(), Disk: s.options.Disk, Memory: s.account}, &s.host)
}

func (s *stage) State() *state.Store { return s.store }

// tendStore is called between the operator's methods.
func (s *stage) tendStore() {
	if s.store.Crowded() {
		s.fail(s.store.Spill())
	}
	s.host.Finish()
}
