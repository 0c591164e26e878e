package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestJobsPastTheLimitsAreRefused(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t).with("LONG=" + strings.Repeat("x", 100_000))
	chain := func(parallelism, length int, settings string) string {
		job := fmt.Sprintf("parallelism: %d\noperators:\n- {id: rows, type: generator-source}\n- {id: o0, type: watermark, input: rows, time: ts}\n", parallelism)
		for i := range length {
			job += fmt.Sprintf("- {id: o%d, input: o%d, %s}\n", i+1, i, settings)
		}
		return job + fmt.Sprintf("- {id: results, type: discard-sink, input: o%d}\n", length)
	}
	const filter, shuffle = "type: filter, where: key != nil", "type: dedupe, key: [key], within: 1s"
	for says, job := range map[string]string{
		"larger than 1 MiB, too large":          strings.Repeat("#\n", 600_000),
		"nested more than 64":                   strings.Repeat("[", 1000),
		"aliases expand":                        "x-a: &a ${LONG}\nx-b: [" + strings.Repeat("*a, ", 200) + "]",
		"with its variables":                    "name: " + strings.Repeat("${LONG}", 10_000),
		"1001 operators, and the limit is 1000": chain(1, 998, filter),
		"use 1 to 1024":                         chain(1025, 1, filter),
		"17408 instances in all":                chain(1024, 14, filter),
		"5242880 channels":                      chain(1024, 5, shuffle),
	} {
		w.write("job.yaml", job)
		contains(t, w.run(2, "validate", "job.yaml").stderr.String(), says)
	}
	for _, job := range []string{chain(1, 997, filter), chain(1024, 4, shuffle)} {
		w.write("job.yaml", job)
		w.run(0, "validate", "job.yaml")
	}
}
