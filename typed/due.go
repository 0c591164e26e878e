package typed

// runDue hands over the timers that the watermark has reached and the waiting rows that it
// has passed. At one time, timers come first, and then each input's rows in turn.
func (in *instance) runDue() error {
	for {
		input, at := in.earliestWaiting()
		if err := in.fireEventTimers(at); err != nil {
			return err
		}
		if at == in.watermark {
			break
		}
		waiting := in.waiting[input]
		for _, row := range waiting.Next() {
			if err := in.take(event{input, waiting.Rows, int(row), waiting.Place(row)}); err != nil {
				return err
			}
			// The row may have set a timer for its own time.
			if err := in.fireEventTimers(at); err != nil {
				return err
			}
		}
	}
	for _, waiting := range in.waiting {
		waiting.Compact(in.batchRows)
	}
	return nil
}

// earliestWaiting returns the input whose rows are next and their time, which is the watermark if none are due.
func (in *instance) earliestWaiting() (input int, at int64) {
	at = in.watermark
	for i, waiting := range in.waiting {
		if waiting.Due(at) {
			input, at = i, waiting.Earliest()
		}
	}
	return input, at
}

func (in *instance) fireEventTimers(until int64) error {
	for a := in.eventAlarms.next(until); a != nil; a = in.eventAlarms.next(until) {
		if err := in.fire(a, a.at); err != nil {
			return err
		}
	}
	return nil
}
