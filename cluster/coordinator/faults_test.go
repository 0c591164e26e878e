package coordinator

import (
	"errors"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/proto/pb"
)

func TestFaultsKeepTheirPlacesWhateverTheySay(t *testing.T) {
	const lookalike = "the value\njob.yaml:9:9: is wrong"
	located := &document.LocatedError{File: "job.yaml", Line: 2, Column: 3, Err: errors.New(lookalike), Excerpt: "\n  a: b\n    ^"}
	got := LocatedFaults(Refusal{errors.Join(errors.Join(located), errors.New("a hint"))})
	want := &pb.FaultList{Faults: []*pb.Fault{{Line: 2, Column: 3, Text: lookalike, Excerpt: "  a: b\n    ^"}, {Text: "a hint"}}}
	if !proto.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	if got := LocatedFaults(errors.New(lookalike)); got != nil {
		t.Errorf("an error with no place gave %v", got)
	}
}
