package bind

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/jobs/sql/connector"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// These keys have an effect. Any other only tunes Flink, or is refused.
const (
	nameKey               = "pipeline.name"
	parallelismKey        = "parallelism.default"
	tableParallelismKey   = "table.exec.resource.default-parallelism"
	checkpointIntervalKey = "execution.checkpointing.interval"
	checkpointPlaceKey    = "execution.checkpointing.dir"
	checkpointsKeptKey    = "execution.checkpointing.num-retained"
	zoneKey               = "table.local-time-zone"
	idleTimeoutKey        = "table.exec.source.idle-timeout"
	watermarkIntervalKey  = "pipeline.auto-watermark-interval"
	stateTTLKey           = "table.exec.state.ttl"
	nullEnforcerKey       = "table.exec.sink.not-null-enforcer"
	lengthEnforcerKey     = "table.exec.sink.type-length-enforcer"
)

const savepointKey = "execution.state-recovery.path"

// renamedKeys leads from the deprecated names of those that matter here.
var renamedKeys = map[string]string{
	"state.checkpoints.dir": checkpointPlaceKey, "state.backend.fs.checkpointdir": checkpointPlaceKey,
	"state.checkpoints.num-retained": checkpointsKeptKey, "execution.savepoint.path": savepointKey,
}

// refusedKeys would change the results, and so may have only their default.
var refusedKeys = map[string]struct{ usual, remedy string }{
	savepointKey:                                 {"", "remove it, and give the savepoint to tidemark with --from"},
	"execution.runtime-mode":                     {"streaming", "remove it; a script runs as a stream, and ends when its tables do"},
	"table.sql-dialect":                          {"default", "remove it, and write Flink's own dialect"},
	"table.exec.legacy-cast-behaviour":           {"disabled", "remove it, and write TRY_CAST where a failed cast is to give NULL"},
	"table.exec.emit.early-fire.enabled":         {"false", "remove it; a CUMULATE window gives results before its end"},
	"table.exec.emit.late-fire.enabled":          {"false", "remove it, and lengthen the WATERMARK's INTERVAL, or read the late rows from TABLE$late"},
	"table.column-expansion-strategy":            {"", "remove it, and list the columns in place of *"},
	"table.exec.sink.nested-constraint-enforcer": {"ignore", "remove it, and test nested values with a WHERE"},
	"table.exec.source.cdc-events-duplicate":     {"false", "remove it, since no table holds changes yet"},
}

// openFamilies start the keys that Flink's plugins, file systems and deployments may add to.
var openFamilies = strings.Fields(`$internal. akka. blob. classloader. cleanup-strategy. cluster. compiler. containerized. dstl. env. events.
	execution.batch. external-resource flink. fs. gs. hadoop. high-availability historyserver. jmx. job-event. job-result-store.
	jobmanager.adaptive-batch-scheduler. jobstore. kubernetes. metrics. pekko. plugin. presto. python. query. queryable-state. recovery. rest.
	s3. s3a. savepoints. security. slow-task-detector. sql-gateway. state.backend.changelog. state.backend.forst. state.backend.latency-track.
	state.backend.rocksdb. state.changelog. state.latency-track. state.size-track. table.catalog-store. table.exec.hive. table.exec.iceberg.
	taskmanager.network. traces. user. web. workflow-scheduler. yarn. zookeeper.`)

//go:embed keys.txt
var keyList string

// keyKinds has the kind of each key's value, as connector.CheckValue takes it.
var keyKinds = sync.OnceValue(func() map[string]string {
	kinds := map[string]string{}
	for line := range strings.Lines(keyList) {
		if key, kind, _ := strings.Cut(strings.TrimSpace(line), " "); key != "" && key != "#" {
			kinds[key] = kind
		}
	}
	return kinds
})

// knownKey returns a key's present name.
func knownKey(key syntax.Name) string {
	if present, renamed := renamedKeys[key.Text]; renamed {
		return present
	}
	if _, known := keyKinds()[key.Text]; known || slices.ContainsFunc(openFamilies, func(start string) bool { return strings.HasPrefix(key.Text, start) }) {
		return key.Text
	}
	const longestKey = 200
	if closest, near := suggest.Closest(key.Text[:min(len(key.Text), longestKey)], slices.Sorted(maps.Keys(keyKinds()))); near {
		syntax.Fail(key.At, "there is no setting '%.200s'; did you mean '%s'?", key.Text, closest)
	}
	syntax.Fail(key.At, "there is no setting '%.200s'; remove it, or use one of Flink's, such as '%s' or '%s'", key.Text, parallelismKey, zoneKey)
	return ""
}

// checkSetting returns the present name of a key whose value is sound and supported.
func checkSetting(s syntax.Option) string {
	key := knownKey(s.Key)
	connector.CheckValue(keyKinds()[key], s.Value)
	if refusal, limited := refusedKeys[key]; limited && !strings.EqualFold(s.Value.Text, refusal.usual) {
		syntax.Unsupported(s.Key.At, "'"+s.Key.Text+"' = '"+s.Value.Text+"'", refusal.remedy)
	}
	return key
}
