package connector

import (
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// addFormat takes a format's own options.
func (d *decoding) addFormat(name string, own *options) {
	d.Operator.AddText("format", name)
	flag := func(setting, key string, set bool) {
		if set {
			d.flink.Add(setting, own.setting(key, "true"))
		}
	}
	switch name {
	case "csv":
		d.addCSV(own)
		flag("comments", "allow-comments", own.bool("allow-comments"))
	case "json":
		if own.bool("fail-on-missing-field") && own.bool("ignore-parse-errors") {
			syntax.Fail(own.value("ignore-parse-errors").At, "a missing field cannot both fail the job and be ignored; remove this or 'json.fail-on-missing-field'")
		}
		flag("require_fields", "fail-on-missing-field", own.bool("fail-on-missing-field"))
		flag("iso_timestamps", "timestamp-format.standard", own.choice("timestamp-format.standard") == "iso-8601")
	case "raw":
		if own.has("charset") {
			d.Operator.Add("encoding", own.setting("charset", own.text("charset")))
		}
		flag("little_endian", "endianness", own.choice("endianness") == "little-endian")
		return
	default:
		// Without it Flink goes by its machine's zone, which here is always taken to be UTC.
		own.value("utc-timezone")
		return
	}
	if own.bool("ignore-parse-errors") {
		d.Operator.Add("on_error", own.setting("ignore-parse-errors", "skip"))
	}
	if zone := d.session.Zone; zone != "UTC" && d.table.IsReadByZone() {
		d.Operator.AddText("timezone", zone)
	}
}

func (d *decoding) addCSV(own *options) {
	add := func(to *document.Node, setting, key string, read func(key string) string) {
		if own.has(key) {
			to.Add(setting, own.setting(key, read(key)))
		}
	}
	add(d.Operator, "delimiter", "field-delimiter", own.character)
	add(d.Operator, "escape", "escape-character", own.character)
	add(d.flink, "item_delimiter", "array-element-delimiter", own.character)
	add(d.flink, "null_text", "null-literal", own.text)
	switch {
	case !own.bool("disable-quote-character"):
		add(d.Operator, "quote", "quote-character", own.character)
	case own.has("quote-character"):
		syntax.Fail(own.value("quote-character").At, "quotes are disabled, so there can be no quote character; remove this or 'csv.disable-quote-character'")
	default:
		d.Operator.Add("quote", own.setting("disable-quote-character", "none"))
	}
}
