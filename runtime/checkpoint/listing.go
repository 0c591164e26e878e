package checkpoint

import (
	"bytes"
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
)

// mostInManifest is the longest list of an operator's files that every manifest repeats.
const mostInManifest = 1 << 10

// Complete writes a checkpoint's manifest, once the files that it names are written. A long list of them
// goes to the pool, so that state of any size costs a checkpoint nothing for as long as it stays as it is.
func (s Snapshot) Complete(ctx context.Context, previous Snapshot, attempt uint64) error {
	for _, saved := range s.Manifest.GetOperators() {
		listing := listingOf(saved)
		if proto.Size(listing) <= mostInManifest {
			continue
		}
		content, err := encodeFile(listingKind, listing)
		if err != nil {
			return err
		}
		name := PoolName(s.Manifest.GetCheckpoint(), operator.Instance{Operator: saved.GetId(), Attempt: attempt}, "list")
		saved.Listing = &pb.StateFile{Name: name, Size: uint64(len(content)), Checksum: checksumOf(content), Pooled: true}
		pool, old := s.FolderOf(saved.GetListing()), previous.Operator(saved.GetId()).GetListing()
		if old != nil && old.GetChecksum() == checksumOf(content) && previous.FolderOf(old).Location("") == pool.Location("") {
			saved.Listing = old
		} else if err := pool.Put(ctx, name, bytes.NewReader(content)); err != nil {
			return err
		}
	}
	return s.writeManifest(ctx)
}

func listingOf(saved *pb.OperatorState) *pb.Listing {
	listing := &pb.Listing{}
	for _, instance := range saved.GetInstances() {
		listing.Instances = append(listing.Instances, &pb.InstanceState{File: instance.GetFile(), Tables: instance.GetTables()})
	}
	return listing
}

// storedManifest leaves out what the listings have.
func (s Snapshot) storedManifest() *pb.Manifest {
	stored := proto.CloneOf(s.Manifest)
	for _, saved := range stored.GetOperators() {
		for _, instance := range saved.GetInstances() {
			if saved.GetListing() != nil {
				instance.File, instance.Tables = nil, nil
			}
		}
	}
	return stored
}

// ReadListings makes whole what OpenManifest has returned.
func (s Snapshot) ReadListings(ctx context.Context) error {
	for _, saved := range s.Manifest.GetOperators() {
		file := saved.GetListing()
		if file == nil {
			continue
		}
		var content bytes.Buffer
		if err := Copy(ctx, &content, s.FolderOf(file), file); err != nil {
			return err
		}
		location, listing := s.FolderOf(file).Location(file.GetName()), &pb.Listing{}
		if err := decodeOne(location, listingKind, content.Bytes(), listing); err != nil {
			return err
		}
		if len(listing.GetInstances()) != len(saved.GetInstances()) {
			return &DamageError{location, "it is not the file that the manifest lists"}
		}
		for i, listed := range listing.GetInstances() {
			saved.Instances[i].File, saved.Instances[i].Tables = listed.GetFile(), listed.GetTables()
		}
	}
	return s.checkNames()
}
