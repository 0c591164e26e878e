package bind

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/zones"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/connector"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
	"github.com/tidemark/tidemark/runtime/keys"
)

const defaultZone = "UTC"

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
		b.report(b.settings.show())
		return
	}
	key, value := checkSetting(s.Option), s.Value
	switch count, _ := strconv.Atoi(strings.TrimSpace(value.Text)); key {
	case nameKey:
		if strings.TrimSpace(value.Text) == "" {
			syntax.Fail(value.At, "the name is empty; give one, or remove this to use the file's")
		}
	case parallelismKey, tableParallelismKey:
		if value.Text = strconv.Itoa(count); count != -1 && (count < 1 || count > keys.Groups) {
			syntax.Fail(value.At, "a parallelism of %s is out of range; choose from 1 to %d", s.Value.Text, keys.Groups)
		}
	case checkpointsKeptKey:
		if value.Text = strconv.Itoa(count); count < 1 {
			syntax.Fail(value.At, "a job needs its latest checkpoint; keep 1 or more")
		}
	case checkpointPlaceKey:
		connector.Location(value)
	case zoneKey:
		_, err := zones.Load(zoneOf(value))
		syntax.Check(value.At, err)
	}
	b.settings[key] = value
	b.applySettings()
}

func (b *binder) reset(s *syntax.Reset) {
	if s.Key.Text == "" {
		clear(b.settings)
	} else {
		delete(b.settings, knownKey(s.Key))
	}
	b.applySettings()
}

// zoneOf takes UTC for the machine's zone, so that results are the same on every node.
func zoneOf(value syntax.Name) string {
	if value.Text == "" || value.Text == "default" {
		return defaultZone
	}
	return value.Text
}

func (b *binder) applySettings() {
	session := *b.session
	session.Zone = zoneOf(b.settings[zoneKey])
	b.session = &session
	clear(b.views)
}

var sensitiveKey = regexp.MustCompile(`(?i)pass|secret|token|key\b|credential|auth|jaas|header|parameters|^env\.|\.env\.`)

func (s settings) show() string {
	var rows [][]string
	for _, key := range slices.Sorted(maps.Keys(s)) {
		if rows = append(rows, []string{key, s[key].Text}); sensitiveKey.MatchString(key) {
			rows[len(rows)-1][1] = "***"
		}
	}
	return grid([]string{"key", "value"}, rows)
}

// emit is the setting of a watermark operator, or empty. As in Flink, an interval of 0 sends every watermark.
func (s settings) emit() string {
	if _, set := s[watermarkIntervalKey]; !set {
		return ""
	}
	if interval := s.duration(watermarkIntervalKey); interval >= time.Millisecond {
		return eventtime.FormatDuration(interval)
	}
	return "per-record"
}

// topLevel gives the settings that a job file has at its top.
func (s settings) topLevel() *document.Node {
	top, checkpoint := document.NewMapping(0), document.NewMapping(0)
	add := func(to *document.Node, setting string, value syntax.Name) {
		if value.Text != "" {
			to.Add(setting, document.NewScalar(value.At, value.Text))
		}
	}
	add(top, "name", s[nameKey])
	for _, key := range []string{tableParallelismKey, parallelismKey} {
		if s[key].Text != "-1" && top.Get("parallelism") == nil {
			add(top, "parallelism", s[key])
		}
	}
	if interval := s.duration(checkpointIntervalKey); interval > 0 {
		add(checkpoint, "interval", syntax.Name{At: s[checkpointIntervalKey].At, Text: eventtime.FormatDuration(max(interval, time.Millisecond))})
	}
	add(checkpoint, "path", connector.Location(s[checkpointPlaceKey]))
	add(checkpoint, "keep", s[checkpointsKeptKey])
	if checkpoint.Entries != nil {
		top.Add("checkpoint", checkpoint)
	}
	return top
}
