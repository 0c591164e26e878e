package connector

import "strings"

// knownOption is an option that Flink 2.1 has.
type knownOption struct {
	// key may hold a *, which stands for any text.
	key string
	// kind is text, bool, int, duration, size or list, or else the choices with | between them.
	kind  string
	usual string
	// matters has the uses whose results it can change. It is 0 for one that only tunes Flink.
	matters use
}

const tuning use = 0

// listed reads options that are written as KEY, KEY:KIND or KEY:KIND=DEFAULT.
func listed(groups map[use]string) (known []knownOption) {
	for matters, list := range groups {
		for _, word := range strings.Fields(list) {
			word, usual, _ := strings.Cut(word, "=")
			key, kind, _ := strings.Cut(word, ":")
			known = append(known, knownOption{key, kind, usual, matters})
		}
	}
	return known
}

// commonOptions suit every connector. The binder reads those of the watermark.
var commonOptions = listed(map[use]string{tuning: `connector property-version:int scan.parallelism:int sink.parallelism:int
	scan.watermark.emit.strategy:on-event|on-periodic scan.watermark.idle-timeout:duration
	scan.watermark.alignment.group scan.watermark.alignment.max-drift:duration scan.watermark.alignment.update-interval:duration`})

type flinkConnector struct {
	// uses are those that Flink has for it, and supported those that tidemark has.
	uses, supported use
	options         []knownOption
}

var flinkConnectors = map[string]flinkConnector{
	"filesystem": {reading | writing, reading | writing, listed(map[use]string{
		reading | writing: `path format partition.default-name=__DEFAULT_PARTITION__`,
		reading:           `source.monitor-interval:duration source.path.regex-pattern`,
		writing: `sink.partition-commit.trigger:process-time|partition-time=process-time sink.partition-commit.delay:duration=0s
			sink.partition-commit.watermark-time-zone=UTC sink.partition-commit.policy.kind sink.partition-commit.policy.class
			sink.partition-commit.policy.class.parameters:list sink.partition-commit.success-file.name=_SUCCESS
			partition.time-extractor.kind=default partition.time-extractor.class
			partition.time-extractor.timestamp-formatter partition.time-extractor.timestamp-pattern`,
		tuning: `source.report-statistics:none|all sink.shuffle-by-partition.enable:bool=false sink.rolling-policy.file-size:size=128MB
			sink.rolling-policy.rollover-interval:duration=30min sink.rolling-policy.inactivity-interval:duration=30min
			sink.rolling-policy.check-interval:duration=1min auto-compaction:bool=false compaction.file-size:size compaction.parallelism:int`,
	})},
	"datagen": {reading, reading, listed(map[use]string{
		reading: `rows-per-second:int=10000 number-of-rows:int fields.*.kind:random|sequence=random fields.*.min fields.*.max
			fields.*.max-past:duration=0s fields.*.length:int fields.*.var-len:bool=false fields.*.start fields.*.end fields.*.null-rate=0`,
	})},
	"print":     {writing, writing, listed(map[use]string{writing: `print-identifier standard-error:bool=false`})},
	"blackhole": {writing, writing, nil},
	"kafka": {reading | writing, reading | writing, append(kafkaOptions(), listed(map[use]string{
		reading | writing: `format`,
		reading: `scan.startup.mode:earliest-offset|latest-offset|group-offsets|timestamp|specific-offsets=group-offsets
			scan.startup.specific-offsets scan.startup.timestamp-millis:int`,
		writing: `sink.partitioner=default sink.semantic:at-least-once|exactly-once|none`,
	})...)},
	"upsert-kafka": {reading | writing, 0, append(kafkaOptions(), listed(map[use]string{
		tuning: `sink.buffer-flush.max-rows:int sink.buffer-flush.interval:duration`,
	})...)},
	"jdbc": {reading | writing, writing, listed(map[use]string{
		reading | writing: `url table-name username password compatible-mode`,
		reading:           `scan.partition.column scan.partition.num:int scan.partition.lower-bound:int scan.partition.upper-bound:int`,
		tuning: `driver connection.max-retry-timeout:duration scan.fetch-size:int scan.auto-commit:bool filter.handling.policy
			lookup.cache:none|partial|full lookup.max-retries:int lookup.partial-cache.max-rows:int lookup.partial-cache.cache-missing-key:bool
			lookup.partial-cache.expire-after-write:duration lookup.partial-cache.expire-after-access:duration
			lookup.cache.max-rows:int lookup.cache.ttl:duration lookup.cache.caching-missing-key:bool
			sink.buffer-flush.max-rows:int sink.buffer-flush.interval:duration sink.max-retries:int`,
	})},
}

func kafkaOptions() []knownOption {
	properties := func(names string) string { return " properties." + strings.Join(strings.Fields(names), " properties.") }
	return listed(map[use]string{
		reading | writing: `topic:list topic-pattern value.format value.fields-include:all|except_key=all key.format key.fields:list key.fields-prefix` +
			properties(`bootstrap.servers security.protocol:plaintext|ssl|sasl_plaintext|sasl_ssl=plaintext sasl.mechanism=GSSAPI sasl.jaas.config sasl.*
				ssl.truststore.type=JKS ssl.truststore.location ssl.truststore.password ssl.truststore.certificates
				ssl.keystore.type=JKS ssl.keystore.location ssl.keystore.password ssl.keystore.key ssl.keystore.certificate.chain ssl.key.password
				ssl.endpoint.identification.algorithm=https ssl.* interceptor.classes`),
		reading: `scan.bounded.mode:unbounded|latest-offset|group-offsets|timestamp|specific-offsets=unbounded
			scan.bounded.specific-offsets scan.bounded.timestamp-millis:int scan.topic-partition-discovery.interval:duration` +
			properties(`group.id auto.offset.reset:earliest|latest|none=none isolation.level:read_committed|read_uncommitted=read_committed`),
		writing: `sink.delivery-guarantee:at-least-once|exactly-once|none=at-least-once sink.transactional-id-prefix` + properties(`partitioner.class`),
		tuning: `sink.transaction-naming-strategy:incrementing|pooling` + properties(`* acks allow.auto.create.topics auto.commit.interval.ms batch.size
			buffer.memory check.crcs client.dns.lookup client.id client.id.prefix client.rack commit.offsets.on.checkpoint compression.type
			connections.max.idle.ms default.api.timeout.ms delivery.timeout.ms enable.auto.commit enable.idempotence enable.metrics.push
			exclude.internal.topics fetch.max.bytes fetch.max.wait.ms fetch.min.bytes flink.partition-discovery.interval-millis group.instance.id group.protocol
			heartbeat.interval.ms key.deserializer key.serializer linger.ms max.block.ms max.in.flight.requests.per.connection
			max.partition.fetch.bytes max.poll.interval.ms max.poll.records max.request.size metadata.max.age.ms metadata.max.idle.ms metric.reporters
			partition.assignment.strategy partition.discovery.interval.ms receive.buffer.bytes reconnect.backoff.max.ms reconnect.backoff.ms
			register.consumer.metrics register.producer.metrics request.timeout.ms retries retry.backoff.max.ms retry.backoff.ms send.buffer.bytes
			session.timeout.ms socket.connection.setup.timeout.max.ms socket.connection.setup.timeout.ms ssl.protocol ssl.enabled.protocols
			transaction.timeout.ms transactional.id value.deserializer value.serializer`),
	})
}

var flinkFormats = map[string][]knownOption{
	"csv": listed(map[use]string{
		reading | writing: `field-delimiter=, quote-character=" disable-quote-character:bool=false array-element-delimiter=; escape-character null-literal`,
		reading:           `allow-comments:bool=false ignore-parse-errors:bool=false`,
		writing:           `write-bigdecimal-in-scientific-notation:bool=true escape-formulas:bool=true`,
	}),
	"json": listed(map[use]string{
		reading | writing: `timestamp-format.standard:sql|iso-8601=sql`,
		reading:           `fail-on-missing-field:bool=false ignore-parse-errors:bool=false`,
		writing: `map-null-key.mode:fail|drop|literal=fail map-null-key.literal=null
			encode.decimal-as-plain-number:bool=false encode.ignore-null-fields:bool=false`,
		tuning: `decode.json-parser.enabled:bool=true`,
	}),
	"raw": listed(map[use]string{reading | writing: `charset=UTF-8 endianness:big-endian|little-endian=big-endian`}),
	"parquet": listed(map[use]string{
		reading | writing: `utc-timezone:bool=false`,
		writing:           `timestamp.time.unit:millis|micros|nanos=micros write.int64.timestamp:bool=false encryption.* crypto.*`,
		tuning: `* batch-size:int compression block.size page.size dictionary.page.size enable.dictionary writer.max-padding writer.version
			validation bloom.filter.enabled page.row.count.limit`,
	}),
}

// These have been heard of, so their names are no misspellings.
var (
	otherConnectors = strings.Fields(`cassandra clickhouse doris dynamodb elasticsearch elasticsearch-6 elasticsearch-7 elasticsearch-8 faker firehose
		hbase-1.4 hbase-2.2 hive hudi iceberg delta fluss kinesis kudu mongodb nexmark opensearch opensearch-2 paimon prometheus pubsub pulsar rabbitmq redis
		sqs starrocks upsert-pulsar`)
	otherFormats = strings.Fields(`avro avro-confluent canal-json debezium-avro-confluent debezium-json maxwell-json ogg-json orc protobuf sequence-file`)
)
