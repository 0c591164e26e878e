package coordinator

import (
	"maps"
	"testing"

	"github.com/tidemark/tidemark/proto/pb"
)

func TestARestoredWarningCanGo(t *testing.T) {
	saved := &pb.OperatorState{Warnings: map[string]string{"outage": "waiting for S3: refused", "withdrawn": "was odd", "shared": "was odd", "kept": "lost rows"}}
	got := mergeWarnings(saved, []*pb.InstanceReport{
		{Warnings: map[string]string{"withdrawn": "", "shared": ""}}, nil, {Warnings: map[string]string{"shared": "is odd"}},
	})
	if want := map[string]string{"shared": "is odd", "kept": "lost rows"}; !maps.Equal(got, want) {
		t.Errorf("the warnings are %v, not %v", got, want)
	}
}
