package jobs

import (
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/proto/pb"
)

// Encode returns the definition as protobuf, with its text in UTF-8.
func (d Definition) Encode() *pb.JobDefinition {
	return &pb.JobDefinition{
		Text: document.Text(d.Text), File: d.File, Dir: d.Dir, Env: d.Env,
		Parallelism: uint32(d.Parallelism), Trace: d.Trace,
	}
}

// Decode reverses Definition.Encode.
func Decode(d *pb.JobDefinition) Definition {
	return Definition{
		Text: []byte(d.GetText()), File: d.GetFile(), Dir: d.GetDir(), Env: d.GetEnv(),
		Parallelism: int(d.GetParallelism()), Trace: d.GetTrace(),
	}
}
