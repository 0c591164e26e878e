package kernel

// remembering prepares each text once, within one run of a kernel.
func remembering[T any](prepare func(string) (T, error)) func(string) (T, error) {
	const most = 512
	known := map[string]T{}
	return func(text string) (prepared T, err error) {
		prepared, found := known[text]
		if found {
			return prepared, nil
		}
		if len(known) == most {
			clear(known)
		}
		if prepared, err = prepare(text); err == nil {
			known[text] = prepared
		}
		return prepared, err
	}
}

// preparing makes a binder for a step that needs its second argument, a string, prepared.
// A constant is prepared once, and any fault in it is the job's.
func preparing[T any](prepare func(string) (T, error), step func(c *call, row int, prepared T)) binder {
	return func(args []Argument) (kernel, error) {
		if text, known := args[1].text(); known {
			prepared, err := prepare(text)
			return strict(perRow(func(c *call, row int) { step(c, row, prepared) })), err
		}
		return strict(func(c *call) {
			prepare := remembering(prepare)
			perRow(func(c *call, row int) {
				if prepared, err := prepare(c.args[1].text(row)); c.check(row, err) {
					step(c, row, prepared)
				}
			})(c)
		}), nil
	}
}
