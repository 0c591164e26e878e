package consensus

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/internal/disk"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

// The names in a state folder, and in the coordinator's folder there.
const (
	folderName   = "coordinator"
	identityName = "identity"
	logName      = "log.db"
)

// folder is one coordinator's stored data. docs/storage-format.md describes it.
type folder struct {
	path      string
	identity  *pb.CoordinatorIdentity
	log       *raftboltdb.BoltStore
	snapshots *raft.FileSnapshotStore
	unlock    func()
}

// FolderIn returns the part of a state folder that holds the log, and so every job's text and variables.
func FolderIn(state string) string { return filepath.Join(state, folderName) }

// UsedBefore reports whether a coordinator has kept its data in a state folder.
func UsedBefore(state string) bool {
	_, err := os.Stat(filepath.Join(FolderIn(state), identityName))
	return err == nil
}

func openFolder(state string) (_ *folder, err error) {
	f := &folder{path: FolderIn(state), identity: &pb.CoordinatorIdentity{}}
	// Jobs' text and variables may hold passwords.
	if err := cmp.Or(disk.MakePrivateFolder(state), disk.MakePrivateFolder(f.path), os.Chmod(f.path, 0o700)); err != nil {
		return nil, disk.WriteError(f.path, err)
	}
	if f.unlock, err = disk.LockFolder(f.path); errors.Is(err, disk.ErrLocked) {
		return nil, fmt.Errorf("another coordinator is using %s; stop it, or give this one a folder of its own with --state", state)
	} else if err != nil {
		return nil, err
	}
	if err = f.readIdentity(); err == nil {
		err = f.openLog()
	}
	if err != nil {
		return nil, errors.Join(err, f.close())
	}
	return f, nil
}

func (f *folder) file(name string) string { return filepath.Join(f.path, name) }

func damaged(location, cause string) error {
	return fmt.Errorf("%s is damaged: %s; if other coordinators are running, start this one with an empty --state folder and --join, and otherwise start a new cluster and submit each job with --from and its folder", location, cause)
}

func decodeRecord(location string, data []byte, message proto.Message) error {
	err := checkpoint.DecodeLogRecord(location, data, message)
	if damage, ok := errors.AsType[*checkpoint.DamageError](err); ok {
		return damaged(location, damage.Cause)
	}
	return err
}

// readIdentity refuses a folder that has lost a file: a voter that forgot its log could undo what was decided.
func (f *folder) readIdentity() error {
	info, err := os.Stat(f.file(logName))
	hasLog := err == nil && info.Size() > 0
	data, err := os.ReadFile(f.file(identityName))
	switch {
	case errors.Is(err, fs.ErrNotExist) && hasLog:
		return damaged(f.file(identityName), "it is missing")
	case errors.Is(err, fs.ErrNotExist):
		f.identity.Id = strings.ToLower(rand.Text()[:10])
		return f.writeIdentity("")
	case err != nil:
		return fmt.Errorf("cannot read %s: %w; check its permissions", f.file(identityName), disk.WithoutPath(err))
	}
	if err := decodeRecord(f.file(identityName), data, f.identity); err != nil {
		return err
	}
	if f.identity.GetCluster() != "" && !hasLog {
		return damaged(f.file(logName), "it is missing or empty")
	}
	return nil
}

func (f *folder) writeIdentity(cluster string) error {
	data, err := checkpoint.EncodeLogRecord(&pb.CoordinatorIdentity{Id: f.identity.GetId(), Cluster: cluster})
	if err != nil {
		return err
	}
	store, err := storage.Open(f.path)
	if err != nil {
		return err
	}
	return store.Put(context.Background(), identityName, bytes.NewReader(data))
}

// openLog reads every entry, so that damage is reported now and by name.
func (f *folder) openLog() (err error) {
	path := f.file(logName)
	// Bolt maps its file, and trusts what it finds.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			// It may have died holding the locks that closing takes.
			f.log, err = nil, damaged(path, "it cannot be read")
		}
	}()
	if f.snapshots, err = raft.NewFileSnapshotStoreWithLogger(f.path, 1, hclog.NewNullLogger()); err != nil {
		return disk.WriteError(f.path, err)
	}
	if f.log, err = raftboltdb.NewBoltStore(path); err != nil {
		if _, fromSystem := errors.AsType[*fs.PathError](err); fromSystem {
			return disk.WriteError(path, err)
		}
		return damaged(path, err.Error())
	}
	first, firstErr := f.log.FirstIndex()
	last, lastErr := f.log.LastIndex()
	if err := cmp.Or(firstErr, lastErr); err != nil {
		return damaged(path, err.Error())
	}
	snapshots, err := f.snapshots.List()
	if err != nil {
		return damaged(f.file("snapshots"), err.Error())
	}
	var covered uint64
	if len(snapshots) > 0 {
		covered = snapshots[0].Index
	}
	if first > covered+1 {
		return damaged(f.file("snapshots"), "its snapshot is missing")
	}
	for index := covered + 1; index <= last; index++ {
		var entry raft.Log
		if err := f.log.GetLog(index, &entry); err != nil {
			return damaged(path, err.Error())
		}
		switch entry.Type {
		case raft.LogConfiguration:
			// It panics on one that makes no sense.
			raft.DecodeConfiguration(entry.Data)
		case raft.LogCommand:
			if err := decodeRecord(path, entry.Data, &pb.LogEntry{}); err != nil {
				return err
			}
		default:
			// Raft's other entries hold no data.
		}
	}
	return nil
}

func (f *folder) close() error {
	defer f.unlock()
	if f.log == nil {
		return nil
	}
	return f.log.Close()
}
