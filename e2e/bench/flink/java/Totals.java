import java.time.Instant;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/** The state of one key in one window, which is updated in place as rows arrive. */
public final class Totals {
  public long count;
  public long sum;
  public double max = Double.NEGATIVE_INFINITY;

  private Totals include(long moreCount, long moreSum, double otherMax) {
    count += moreCount;
    sum += moreSum;
    max = Math.max(max, otherMax);
    return this;
  }

  static final class Aggregate implements AggregateFunction<Row, Totals, Totals> {
    @Override
    public Totals createAccumulator() {
      return new Totals();
    }

    @Override
    public Totals add(Row row, Totals totals) {
      return totals.include(1, row.qty, row.temp);
    }

    @Override
    public Totals merge(Totals totals, Totals other) {
      return totals.include(other.count, other.sum, other.max);
    }

    @Override
    public Totals getResult(Totals totals) {
      return totals;
    }
  }

  /** Writes the line that tidemark would. The keys need no escapes. */
  static final class ToJson implements WindowFunction<Totals, String, String, TimeWindow> {
    private final String opening;

    ToJson(String keyName) {
      opening = "{\"" + keyName + "\":\"";
    }

    @Override
    public void apply(String key, TimeWindow window, Iterable<Totals> results, Collector<String> lines) {
      for (Totals totals : results) {
        lines.collect(new StringBuilder(160).append(opening).append(key)
            .append("\",\"window_start\":\"").append(Instant.ofEpochMilli(window.getStart()))
            .append("\",\"window_end\":\"").append(Instant.ofEpochMilli(window.getEnd()))
            .append("\",\"n\":").append(totals.count)
            .append(",\"total\":").append(totals.sum)
            .append(",\"hi\":").append(totals.max).append('}').toString());
      }
    }
  }
}
