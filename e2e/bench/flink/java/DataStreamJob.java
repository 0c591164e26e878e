import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.reader.TextLineInputFormat;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.WindowAssigner;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;

/** A trial in the DataStream API, with state on the heap and no checkpoints. */
final class DataStreamJob {
  static JobExecutionResult run(StreamExecutionEnvironment cluster, Trial trial) throws Exception {
    DataStream<String> results = read(cluster, trial)
        .keyBy(row -> row.key, Types.STRING)
        .window(windows(trial))
        .aggregate(new Totals.Aggregate(), new Totals.ToJson(trial.key()));
    results.sinkTo(FileSink.<String>forRowFormat(new Path(trial.output()), new SimpleStringEncoder<>()).build());
    return cluster.execute();
  }

  // There are as many files as instances, so each instance's watermark is that of one file.
  private static DataStream<Row> read(StreamExecutionEnvironment cluster, Trial trial) {
    var files = FileSource.forRecordStreamFormat(new TextLineInputFormat(), new Path(trial.input())).build();
    MapFunction<String, Row> decode =
        trial.format().equals("json") ? new Row.FromJson(trial.key()) : new Row.FromCsv(trial.key());
    WatermarkStrategy<Row> delayed = WatermarkStrategy.forBoundedOutOfOrderness(Trial.DELAY);
    return cluster.fromSource(files, WatermarkStrategy.noWatermarks(), "readings")
        .map(decode)
        .assignTimestampsAndWatermarks(delayed.withTimestampAssigner((row, unset) -> row.millis));
  }

  private static WindowAssigner<Object, TimeWindow> windows(Trial trial) {
    return switch (trial.shape()) {
      case "session" -> EventTimeSessionWindows.withGap(trial.size());
      case "sliding" -> SlidingEventTimeWindows.of(trial.size(), trial.slide());
      case "tumbling" -> TumblingEventTimeWindows.of(trial.size());
      default -> throw new IllegalArgumentException("no window shape is called " + trial.shape());
    };
  }
}
