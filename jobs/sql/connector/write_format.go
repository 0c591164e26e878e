package connector

import (
	"strconv"

	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// addFormat gives some settings a format for the Writing's columns, by that format's own options.
func (w *Writing) addFormat(to *document.Node, format string, own *options) {
	flink := w.flink(own.table.At)
	to.AddText("format", format).Add("flink", flink)
	switch format {
	case "json":
		jsonSpelling(own, flink)
	case "csv":
		csvSpelling(own, flink)
		// Nobody opens a record in a spreadsheet.
		escapes := own.bool("escape-formulas") && (own.connector != "kafka" || own.has("escape-formulas"))
		to.AddText("escape_formulas", strconv.FormatBool(escapes))
	case "raw":
		flink.Add("charset", own.setting("charset", own.text("charset")))
		flink.AddText("little_endian", strconv.FormatBool(own.choice("endianness") == "little-endian"))
	case "parquet":
		parquetLayout(own, to, flink)
	}
}

func jsonSpelling(own *options, flink *document.Node) {
	if own.choice("timestamp-format.standard") == "iso-8601" {
		flink.AddText("iso_timestamps", "true")
	}
	if own.bool("encode.decimal-as-plain-number") {
		flink.AddText("decimals", "padded")
	}
	if own.bool("encode.ignore-null-fields") {
		flink.AddText("omit_nulls", "true")
	}
	// No map can hold a null key, so none gets as far as the sink.
	own.passOver("map-null-key.")
}

func csvSpelling(own *options, flink *document.Node) {
	for _, option := range [][2]string{{"field-delimiter", "delimiter"}, {"quote-character", "quote"}, {"escape-character", "escape"}, {"array-element-delimiter", "item_delimiter"}} {
		if key := option[0]; own.has(key) {
			flink.Add(option[1], own.setting(key, own.character(key)))
		}
	}
	if own.bool("disable-quote-character") {
		if own.has("quote-character") {
			syntax.Fail(own.value("quote-character").At, "the quote character is both given and disabled; remove one of the two options")
		}
		flink.AddText("quote", "")
	}
	if null := own.text("null-literal"); null != "" {
		flink.AddText("null_text", null)
	}
	if !own.bool("write-bigdecimal-in-scientific-notation") {
		flink.AddText("decimals", "trimmed")
	}
}

func parquetLayout(own *options, to, flink *document.Node) {
	if unit := own.choice("timestamp.time.unit"); own.bool("write.int64.timestamp") {
		flink.AddText("parquet_timestamps", unit)
	}
	// Without it Flink goes by its machine's zone, which here is always taken to be UTC.
	own.value("utc-timezone")
	switch codec := own.choice("compression"); codec {
	case "":
	case "uncompressed", "none":
		to.AddText("compression", "none")
	case "snappy", "gzip", "zstd":
		to.AddText("compression", codec)
	default:
		syntax.Unsupported(own.value("compression").At, "the compression "+own.text("compression"), "use SNAPPY, GZIP, ZSTD or UNCOMPRESSED")
	}
}
