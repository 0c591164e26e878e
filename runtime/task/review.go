package task

import (
	"context"

	"github.com/tidemark/tidemark/operator"
)

const reviewTopic = "ended partitions"

// review is a Reviewer's look back at its ended partitions, which the last barrier waits for.
type review struct{ begun, done bool }

// isReviewed starts the review, and reports whether it is over.
func (d *sourceDriver) isReviewed() bool {
	reviewer, ok := d.plan.Source.(operator.Reviewer)
	if !ok || d.review.begun {
		return !ok || d.review.done
	}
	d.review.begun = true
	var ended []string
	for _, p := range d.partitions {
		if p.ended {
			ended = append(ended, p.Name)
		}
	}
	var warning string
	d.beside(func(ctx context.Context) (err error) {
		warning, err = reviewer.Review(ctx, ended)
		return err
	}, func(err error) {
		if d.fail(err); warning != "" {
			d.warn(reviewTopic, warning)
		}
		d.review.done = err == nil
	})
	return false
}
