package consensus

import (
	"errors"
	"fmt"

	"github.com/hashicorp/raft"

	"github.com/tidemark/tidemark/proto/pb"
)

// validatingTransport refuses calls that Raft would store, and then panic on at every start.
type validatingTransport struct {
	*raft.NetworkTransport
	valid chan raft.RPC
}

func (t validatingTransport) Consumer() <-chan raft.RPC { return t.valid }

func (r *Replica) validating(transport *raft.NetworkTransport) validatingTransport {
	t := validatingTransport{transport, make(chan raft.RPC)}
	r.running.Go(func() {
		for {
			select {
			case <-r.ctx.Done():
				return
			case call := <-transport.Consumer():
				if err := checkCall(call); err != nil {
					r.config.Log.Warn("refused a malformed message on the Raft port", "error", err)
					call.Respond(nil, err)
					continue
				}
				select {
				case <-r.ctx.Done():
				case t.valid <- call:
				}
			}
		}
	})
	return t
}

func checkCall(call raft.RPC) (err error) {
	// Raft's decoders report by panicking.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	switch request := call.Command.(type) {
	case *raft.AppendEntriesRequest:
		for i, entry := range request.Entries {
			if entry.Index <= request.PrevLogEntry || entry.Index != request.PrevLogEntry+1+uint64(i) {
				return errors.New("its entries are not in order")
			}
			if err := checkEntry(entry); err != nil {
				return err
			}
		}
	case *raft.InstallSnapshotRequest:
		if request.SnapshotVersion != raft.SnapshotVersionMax {
			return errors.New("its snapshot is of an unknown version")
		}
		return checkConfiguration(request.Configuration)
	}
	return nil
}

func checkEntry(entry *raft.Log) error {
	switch entry.Type {
	case raft.LogNoop, raft.LogBarrier:
		return nil
	case raft.LogConfiguration:
		return checkConfiguration(entry.Data)
	case raft.LogCommand:
		if decodeRecord("", entry.Data, &pb.LogEntry{}) != nil {
			return errors.New("an entry is damaged, or comes from a later release")
		}
		return nil
	default:
		return errors.New("an entry is of an unknown type")
	}
}

func checkConfiguration(encoded []byte) error {
	if len(raft.DecodeConfiguration(encoded).Servers) == 0 {
		return errors.New("it lists no coordinators")
	}
	return nil
}
