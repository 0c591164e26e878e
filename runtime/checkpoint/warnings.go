package checkpoint

import (
	"maps"
	"slices"

	"github.com/tidemark/tidemark/proto/pb"
)

// Warnings are an operator's, by topic.
type Warnings map[string]*pb.Warning

// Merge keeps one warning on each topic: the one with the largest shortfall, and of those the
// first instance's, or else the restored one. That goes if any instance has withdrawn it.
func (restored Warnings) Merge(instances []Warnings) Warnings {
	merged := Warnings{}
	maps.Copy(merged, restored)
	for _, raised := range instances {
		for topic, warning := range raised {
			if warning.GetMessage() == "" {
				delete(merged, topic)
			}
		}
	}
	for _, raised := range slices.Backward(instances) {
		for topic, warning := range raised {
			if warning.GetMessage() != "" && warning.GetShortfall() >= merged[topic].GetShortfall() {
				merged[topic] = warning
			}
		}
	}
	return merged
}

// Lasting leaves out the outages, which may be over by the time of a restore.
func (w Warnings) Lasting() Warnings {
	lasting := maps.Clone(w)
	maps.DeleteFunc(lasting, func(_ string, warning *pb.Warning) bool { return warning.GetOutage() })
	return lasting
}
