import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Runs one trial on a Flink cluster inside this JVM. Its arguments are the API, then the fields of a Trial. */
public final class Main {
  private static final int PARALLELISM = 2;

  private static Configuration configuration() {
    Configuration settings = Configuration.fromMap(Map.of(
        // Spares a copy of each row between chained operators.
        "pipeline.object-reuse", "true",
        // A local cluster's defaults are far below what a deployment would have.
        "taskmanager.memory.managed.size", "1g",
        "taskmanager.memory.network.min", "256m",
        "taskmanager.memory.network.max", "256m",
        "table.local-time-zone", "UTC",
        "rest.bind-port", "0"));
    // Nothing here should be reachable from another machine.
    List.of("jobmanager.bind-host", "jobmanager.rpc.address", "taskmanager.bind-host", "taskmanager.host",
            "rest.bind-address", "rest.address")
        .forEach(name -> settings.setString(name, "127.0.0.1"));
    return settings;
  }

  private static Duration seconds(String text) {
    return Duration.ofSeconds(Integer.parseInt(text));
  }

  // It exits outright, because the cluster's threads would keep the JVM alive.
  public static void main(String[] args) {
    try {
      Trial trial = new Trial(args[1], args[2], args[3], args[4], args[5], seconds(args[6]), seconds(args[7]));
      var cluster = StreamExecutionEnvironment.createLocalEnvironment(PARALLELISM, configuration());
      JobExecutionResult result = args[0].equals("sql") ? SqlJob.run(cluster, trial) : DataStreamJob.run(cluster, trial);
      System.out.println("net-runtime-ms " + result.getNetRuntime());
      System.exit(0);
    } catch (Throwable failure) {
      failure.printStackTrace();
      System.exit(1);
    }
  }
}
