package ordered

import (
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/memory"
)

func (d *dedupe) Awaits() int64 { return eventtime.Add(d.waiting.Awaits(), d.grace) }

func (d *dedupe) StateBytes() int64 { return memory.Of(d.waiting, d.kept) }

func (t *top) Awaits() int64 { return t.waiting.Awaits() }

func (t *top) StateBytes() int64 { return memory.Of(t.waiting, t.cutoffs) }
