import java.io.IOException;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.core.JsonFactory;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.core.JsonParser;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.core.JsonToken;

/** The columns that a job uses. Public fields get it Flink's POJO serializer instead of Kryo. */
public final class Row {
  public String key;
  public long millis;
  public double temp;
  public long qty;

  /** Cuts up a line with no regard for quotes, and makes no string of the unused column. */
  static final class FromCsv implements MapFunction<String, Row> {
    private final boolean keyIsFirst;

    FromCsv(String key) {
      keyIsFirst = key.equals("id");
    }

    @Override
    public Row map(String line) {
      int user = line.indexOf(',') + 1;
      int ts = line.indexOf(',', user) + 1;
      int temp = line.indexOf(',', ts) + 1;
      int qty = line.indexOf(',', temp) + 1;
      Row row = new Row();
      row.key = keyIsFirst ? line.substring(0, user - 1) : line.substring(user, ts - 1);
      row.millis = Long.parseLong(line, ts, temp - 1, 10);
      row.temp = Double.parseDouble(line.substring(temp, qty - 1));
      row.qty = Long.parseLong(line, qty, line.length(), 10);
      return row;
    }
  }

  /** Reads Jackson's tokens, with no tree and no binding. */
  static final class FromJson implements MapFunction<String, Row> {
    private static final JsonFactory PARSERS = new JsonFactory();
    private final String key;

    FromJson(String key) {
      this.key = key;
    }

    @Override
    public Row map(String line) throws IOException {
      Row row = new Row();
      try (JsonParser tokens = PARSERS.createParser(line)) {
        for (JsonToken token = tokens.nextValue(); token != JsonToken.END_OBJECT; token = tokens.nextValue()) {
          if (token == JsonToken.START_OBJECT) {
            continue;
          }
          String field = tokens.currentName();
          switch (field) {
            case "ts" -> row.millis = tokens.getLongValue();
            case "temp" -> row.temp = tokens.getDoubleValue();
            case "qty" -> row.qty = tokens.getLongValue();
            default -> {
              if (field.equals(key)) {
                row.key = tokens.getText();
              }
            }
          }
        }
      }
      return row;
    }
  }
}
