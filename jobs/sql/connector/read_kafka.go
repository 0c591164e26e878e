package connector

import (
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// neverAgain stands for a discovery interval of 0, which turns that off.
const neverAgain = 10000 * 24 * time.Hour

var recordMetadata = map[string]attribute{
	"topic": {"$topic", "STRING NOT NULL"}, "partition": {"$partition", "INT NOT NULL"}, "offset": {"$offset", "BIGINT NOT NULL"},
	"timestamp": {"$timestamp", "TIMESTAMP_LTZ(3)"}, "headers": {}, "leader-epoch": {}, "timestamp-type": {},
}

func readKafka(s *scalar.Session, o *options, wanted []int) Reading {
	d := newDecoding(s, o, "kafka-source")
	o.refuse("topic-pattern", "list the topics in 'topic', with ; between them")
	d.Operator.Add("topics", document.NewList(o.need("topic", "orders").At, o.list("topic")...))
	addKafkaConnection(o, d.Operator)
	if key := "properties.group.id"; o.has(key) {
		d.Operator.Add("group", o.setting(key, o.text(key)))
	}
	d.addKafkaStart()
	d.addKafkaStop()
	if key := "scan.topic-partition-discovery.interval"; o.has(key) {
		interval := o.duration(key)
		if interval == 0 {
			interval = neverAgain
		}
		d.Operator.Add("rescan", o.setting(key, eventtime.FormatDuration(interval)))
	}
	o.refuse("properties.isolation.level", "only committed records are read, so remove it")
	name, own := kafkaValueFormat(o)
	if d.addFormat(name, own); name == "raw" {
		d.Operator.AddText("tombstones", "keep")
	}
	d.addColumns(wanted, recordMetadata, d.keyColumn())
	return d.Reading
}

func (d *decoding) addKafkaStart() {
	const modeKey, resetKey = "scan.startup.mode", "properties.auto.offset.reset"
	start, reset := "", d.choice(resetKey)
	switch mode := d.choice(modeKey); mode {
	case "specific-offsets":
		syntax.Fail(d.value(modeKey).At, "starting at specific-offsets is not supported yet; use earliest-offset, latest-offset, group-offsets or timestamp")
	case "timestamp":
		start = d.kafkaTime("scan.startup.timestamp-millis")
	case "group-offsets":
		if !d.has("properties.group.id") {
			syntax.Fail(d.value(modeKey).At, "%s starts at its group's offsets, as tables do by default, and names no group; set 'scan.startup.mode' = 'earliest-offset', or add 'properties.group.id'", d.table.Name)
		}
		start = "committed"
		d.Operator.Add("uncommitted", d.setting(resetKey, strings.Replace(reset, "none", "fail", 1)))
	default:
		start = strings.TrimSuffix(mode, "-offset")
	}
	d.Operator.Add("start", d.setting(modeKey, start))
	if d.passOver("scan.startup."); reset != "none" {
		d.Operator.Add("on_loss", d.setting(resetKey, "continue"))
	}
}

func (d *decoding) addKafkaStop() {
	const modeKey = "scan.bounded.mode"
	switch mode := d.choice(modeKey); mode {
	case "unbounded":
	case "latest-offset":
		d.Operator.Add("stop", d.setting(modeKey, "latest"))
	case "timestamp":
		d.Operator.Add("stop", d.setting(modeKey, d.kafkaTime("scan.bounded.timestamp-millis")))
	default:
		syntax.Fail(d.value(modeKey).At, "stopping at %s is not supported yet; use latest-offset or timestamp", mode)
	}
	d.passOver("scan.bounded.")
}

func (d *decoding) kafkaTime(key string) string {
	value := d.need(key, "1767225600000")
	millis := intOf(value)
	if millis < 0 || millis > eventtime.Latest/1000 {
		syntax.Fail(value.At, "%d is not a time from 1970 to 9999; count milliseconds since 1970", millis)
	}
	return time.UnixMilli(millis).UTC().Format(time.RFC3339Nano)
}

// keyColumn finds the column that comes from the key. One that the value has too comes from that, as in Flink.
func (d *decoding) keyColumn() (outside map[string]string) {
	onlyInKey := d.choice("value.fields-include") == "except_key"
	if !d.has("key.format") && !d.has("key.fields") {
		return nil
	}
	format, _ := d.format("key.format")
	at, names := d.need("key.fields", "id").At, scalar.Each(d.table.Columns, func(c Column) string { return c.Name })
	fields := d.list("key.fields")
	for _, field := range fields {
		if i := slices.Index(names, field); i < 0 || d.table.Columns[i].Metadata != "" {
			syntax.Fail(at, "%s has no physical column %s; %s", d.table.Name, field, suggest.Remedy(field, names))
		}
	}
	switch d.value("key.fields-prefix"); {
	case !onlyInKey:
		d.passOver("key.")
		return nil
	case format != "raw":
		syntax.Fail(d.value("key.format").At, "reading keys in the format %s is not supported yet; use raw, and take the key apart in a computed column", format)
	case len(fields) != 1:
		syntax.Fail(at, "a raw key gives one column, and this names %d; name one", len(fields))
	}
	return map[string]string{fields[0]: "$key"}
}
