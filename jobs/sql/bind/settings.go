package bind

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/zones"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/connector"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

const (
	zoneKey           = "table.local-time-zone"
	idleTimeoutKey    = "table.exec.source.idle-timeout"
	stateTTLKey       = "table.exec.state.ttl"
	nullEnforcerKey   = "table.exec.sink.not-null-enforcer"
	lengthEnforcerKey = "table.exec.sink.type-length-enforcer"

	defaultZone = "UTC"
)

// settings has the value that SET has given each key.
type settings map[string]syntax.Name

// text is for a key that has a few choices, and gives it in upper case.
func (s settings) text(key string) string { return strings.ToUpper(s[key].Text) }

func (s settings) duration(key string) time.Duration {
	if value, set := s[key]; set {
		return connector.Duration(value)
	}
	return 0
}

func (b *binder) set(s *syntax.Set) {
	if s.Key.Text == "" {
		var rows [][]string
		for _, key := range slices.Sorted(maps.Keys(b.settings)) {
			rows = append(rows, []string{key, b.settings[key].Text})
		}
		b.report(grid([]string{"key", "value"}, rows))
		return
	}
	b.settings[s.Key.Text] = s.Value
	b.applySettings()
}

func (b *binder) reset(s *syntax.Reset) {
	if delete(b.settings, s.Key.Text); s.Key.Text == "" {
		clear(b.settings)
	}
	b.applySettings()
}

func (b *binder) applySettings() {
	session := *b.session
	if session.Zone = defaultZone; b.settings[zoneKey].Text != "" {
		session.Zone = b.settings[zoneKey].Text
		_, err := zones.Load(session.Zone)
		syntax.Check(b.settings[zoneKey].At, err)
	}
	b.session = &session
	clear(b.views)
}

// topLevel gives the settings that a job file has at its top.
func (s settings) topLevel() *document.Node {
	top := document.NewMapping(0)
	for key, name := range map[string]string{"pipeline.name": "name", "parallelism.default": "parallelism"} {
		if value, set := s[key]; set {
			top.Add(name, document.NewScalar(value.At, value.Text))
		}
	}
	if interval := s.duration("execution.checkpointing.interval"); interval > 0 {
		top.AddText("checkpoint", eventtime.FormatDuration(interval))
	}
	return top
}
