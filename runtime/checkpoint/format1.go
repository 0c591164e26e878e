package checkpoint

import (
	"regexp"
	"strings"

	"github.com/tidemark/tidemark/proto/pb"
)

// format1List is how format 1 wrote a list's type.
var format1List = regexp.MustCompile(`: list of (string|int|float|bool|timestamp)\b`)

func upgradeTypes(setting string) string { return format1List.ReplaceAllString(setting, ": list<$1>") }

// upgradeWarnings reads those of format 1, which stored only their text, and marked an
// outage by its first word or its topic. Operators have their shortfalls in their own state.
func upgradeWarnings(saved *pb.OperatorState) {
	if len(saved.GetFormat1Warnings()) == 0 {
		return
	}
	saved.Warnings = Warnings{}
	for topic, message := range saved.GetFormat1Warnings() {
		if !strings.HasPrefix(message, "waiting ") && topic != "partitions" {
			saved.Warnings[topic] = &pb.Warning{Message: message}
		}
	}
	saved.Format1Warnings = nil
}
