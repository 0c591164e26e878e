package connector

import (
	"slices"
	"strings"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

func (w *Writing) toKafka(o *options) {
	o.refuse("topic-pattern", "name the one topic to write to, with 'topic'")
	topic := o.need("topic", "orders")
	topics := o.list("topic")
	if len(topics) != 1 {
		syntax.Unsupported(topic.At, "writing to a list of topics", "name one, and give each of the others a table of its own")
	}
	w.Operator.AddText("type", "kafka-sink").Add("topic", o.setting("topic", topics[0]))
	addKafkaConnection(o, w.Operator)
	addTransactions(o, w.Operator)
	// Flink too leaves both of these to Kafka's client.
	if partitioner := o.choice("sink.partitioner"); partitioner != "default" && partitioner != "round-robin" {
		syntax.Unsupported(o.value("sink.partitioner").At, "the partitioner '"+o.text("sink.partitioner")+"'", "remove it, and set 'key.fields' to keep related records in one partition")
	}
	key := w.takeKey(o)
	format, own := kafkaValueFormat(o)
	if w.addFormat(w.Operator, format, own); key.Names == nil {
		return
	}
	if format, own = o.format("key.format"); format == "parquet" {
		syntax.Fail(o.value("key.format").At, "Parquet is a format of whole files, and cannot be a key's; use json, csv or raw")
	}
	key.addFormat(key.Operator, format, own)
	name := "key"
	for slices.Contains(w.Names, name) {
		name += "_"
	}
	w.add(name, scalar.Row(o.table.At, key.Names, key.Values))
	w.Operator.AddText("key", name).Add("key_format", key.Operator)
}

// addTransactions writes exactly once, which keeps any guarantee that the table asks for.
func addTransactions(o *options, sink *document.Node) {
	o.value("sink.delivery-guarantee")
	o.value("sink.semantic")
	if key := "sink.transactional-id-prefix"; o.has(key) {
		sink.Add("transaction_prefix", o.setting(key, o.text(key)))
	}
	if key := "properties.transaction.timeout.ms"; o.has(key) {
		sink.Add("transaction_timeout", o.setting(key, eventtime.FormatDuration(o.duration(key))))
	}
}

// takeKey returns the key's fields, and leaves the value's.
func (w *Writing) takeKey(o *options) Writing {
	key, value := Writing{Operator: document.NewMapping(o.table.At)}, Writing{Operator: w.Operator}
	names, prefix, exceptKey := o.list("key.fields"), o.text("key.fields-prefix"), o.choice("value.fields-include") == "except_key"
	switch at := o.value("key.fields").At; {
	case o.has("key.format") && names == nil:
		syntax.Fail(o.value("key.format").At, "the key has a format and no fields; list its columns, as in 'key.fields' = '%s'", w.Names[0])
	case names != nil && prefix != "" && !exceptKey:
		syntax.Fail(o.value("key.fields-prefix").At, "a prefix is for fields that only the key has; add 'value.fields-include' = 'EXCEPT_KEY'")
	default:
		for i, name := range names {
			position := slices.Index(w.Names, name)
			if position < 0 {
				syntax.Fail(at, "%s has no physical column %s; %s", o.table.Name, name, suggest.Remedy(name, w.Names))
			}
			if !strings.HasPrefix(name, prefix) || slices.Contains(names[:i], name) {
				syntax.Fail(at, "the key's field %s is listed twice, or lacks the 'key.fields-prefix'; correct the list", name)
			}
			key.add(name[len(prefix):], w.Values[position])
		}
	}
	for i, name := range w.Names {
		if !exceptKey || !slices.Contains(names, name) {
			value.add(name, w.Values[i])
		}
	}
	*w = value
	return key
}
