package ordered

import (
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/memory"
)

func (s *Sorter) Awaits() int64 { return eventtime.Add(s.waiting.Awaits(), s.grace) }

func (s *Sorter) StateBytes() int64 { return memory.Of(s.waiting) }

func (d *dedupe) StateBytes() int64 { return memory.Of(d.waiting, d.kept) }

func (t *top) StateBytes() int64 { return memory.Of(t.waiting, t.cutoffs) }
