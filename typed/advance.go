package typed

import (
	"cmp"
	"time"

	"github.com/tidemark/tidemark/eventtime"
)

func (in *instance) Advance(watermark int64) (int64, error) {
	if last := len(in.calls) - 1; last >= 0 {
		in.calls[last].watermark = watermark
		return in.passed, nil
	}
	err := in.advance(watermark)
	return in.passed, err
}

func (in *instance) advance(watermark int64) error {
	in.watermark = watermark
	if err := in.runDue(); err != nil {
		return err
	}
	at := watermark
	if watermark == eventtime.End {
		at = max(in.passed, eventtime.Add(in.lastTime, 1))
		if err := in.fireWallTimers(eventtime.End, at); err != nil {
			return err
		}
		if err := in.runDue(); err != nil {
			return err
		}
	}
	in.eventAlarms.dropBefore(watermark)
	in.expire(false, watermark)
	if in.onWatermark != nil && watermark > in.restored {
		if err := in.context(at, eventtime.None).run(in.onWatermark); err != nil {
			return err
		}
	}
	in.send()
	in.passed = watermark
	return cmp.Or(in.failure, in.makeRoom())
}

func (in *instance) Wake(now time.Time) error {
	if err := in.finishCalls(len(in.calls)); err != nil {
		return err
	}
	if err := in.fireWallTimers(now.UnixMicro(), in.watermark); err != nil {
		return err
	}
	err := in.runDue()
	in.expire(true, now.UnixMicro())
	in.send()
	return cmp.Or(err, in.failure)
}

// send emits all that handlers have left, and asks to be woken for what is next due by the wall clock.
func (in *instance) send() {
	for _, o := range in.outputs {
		o.send(in.ctx)
	}
	in.ctx.Emit(in.errorsOutput(), in.bad.Take())
	in.forgetAbsent()
	at := in.wallAlarms.earliest()
	for _, s := range in.states {
		if s.wall {
			at = min(at, s.nextSweep())
		}
	}
	if at != eventtime.End && in.watermark != eventtime.End {
		in.ctx.WakeAt(time.UnixMicro(at))
	}
}
