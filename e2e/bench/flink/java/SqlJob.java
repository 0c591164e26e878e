import java.time.Duration;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** A trial in Flink SQL, with window table functions. */
final class SqlJob {
  static JobExecutionResult run(StreamExecutionEnvironment cluster, Trial trial) throws Exception {
    StreamTableEnvironment tables = StreamTableEnvironment.create(cluster);
    Schema columns = Schema.newBuilder()
        .column("id", "STRING").column("user", "STRING").column("ts", "BIGINT")
        .column("temp", "DOUBLE").column("qty", "BIGINT")
        .columnByExpression("event_time", "TO_TIMESTAMP_LTZ(ts, 3)")
        .watermark("event_time", "event_time - " + interval(Trial.DELAY))
        .build();
    tables.createTemporaryTable("readings", folder(trial.input(), trial.format()).schema(columns).build());
    Table results = tables.sqlQuery("""
        SELECT `%1$s`, window_start, window_end, COUNT(*) AS n, SUM(qty) AS total, MAX(temp) AS hi
        FROM TABLE(%2$s)
        GROUP BY `%1$s`, window_start, window_end
        """.formatted(trial.key(), windows(trial)));
    TableDescriptor output = folder(trial.output(), "json").option("json.timestamp-format.standard", "ISO-8601").build();
    return results.executeInsert(output).getJobClient().orElseThrow().getJobExecutionResult().get();
  }

  private static TableDescriptor.Builder folder(String path, String format) {
    return TableDescriptor.forConnector("filesystem").option("path", path).format(format);
  }

  private static String windows(Trial trial) {
    String call = switch (trial.shape()) {
      case "session" -> "SESSION(TABLE readings PARTITION BY `%1$s`, DESCRIPTOR(event_time), %2$s)";
      case "sliding" -> "HOP(TABLE readings, DESCRIPTOR(event_time), %3$s, %2$s)";
      case "tumbling" -> "TUMBLE(TABLE readings, DESCRIPTOR(event_time), %2$s)";
      default -> throw new IllegalArgumentException("no window shape is called " + trial.shape());
    };
    return call.formatted(trial.key(), interval(trial.size()), interval(trial.slide()));
  }

  private static String interval(Duration length) {
    return "INTERVAL '" + length.toSeconds() + "' SECOND";
  }
}
