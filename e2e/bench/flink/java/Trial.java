import java.io.Serializable;
import java.time.Duration;

/** A workload and its folders. The size of a session is its gap. */
record Trial(String input, String output, String format, String key, String shape, Duration size, Duration slide)
    implements Serializable {
  static final Duration DELAY = Duration.ofSeconds(3);
}
