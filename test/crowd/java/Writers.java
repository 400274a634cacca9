import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.*;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.metrics.CommitReport;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.rest.RESTCatalog;

/**
 * Java writers that commit at the same moment, with default settings. Arguments: URI TABLE LABEL KIND...
 * Writer n is of the nth kind, and writes the row (n, LABEL) to partition n. The output is a JSON list of their outcomes.
 */
public final class Writers {
  /** Tries is 0 for a commit that failed, of which Iceberg makes no report. */
  public record Outcome(long tries, double seconds, String error) {}

  public static void main(String[] args) throws Exception {
    List<String> kinds = List.of(args).subList(3, args.length);
    CyclicBarrier barrier = new CyclicBarrier(kinds.size());
    Configuration hadoop = new Configuration(false);
    List<Callable<Outcome>> writers = new ArrayList<>();
    for (int writer = 0; writer < kinds.size(); writer++) {
      RESTCatalog catalog = new RESTCatalog();
      catalog.setConf(hadoop);
      catalog.initialize("serac", Map.of("uri", args[0]));
      BaseTable table = (BaseTable) catalog.loadTable(TableIdentifier.parse(args[1]));
      AtomicLong tries = new AtomicLong();
      table.combineMetricsReporter(report -> {
        if (report instanceof CommitReport commit) {
          tries.set(commit.commitMetrics().attempts().value());
        }
      });
      SnapshotUpdate<?> update = update(table, kinds.get(writer), writer, writeFile(table, writer, args[2]));
      writers.add(() -> commit(update, barrier, tries));
    }
    List<Outcome> outcomes = new ArrayList<>();
    for (Future<Outcome> outcome : Executors.newCachedThreadPool().invokeAll(writers)) {
      outcomes.add(outcome.get());
    }
    System.out.println(new ObjectMapper().writeValueAsString(outcomes));
    System.exit(0);
  }

  private static DataFile writeFile(Table table, long writer, String label) throws IOException {
    Record row = GenericRecord.create(table.schema()).copy("writer", writer, "label", label);
    PartitionKey partition = new PartitionKey(table.spec(), table.schema());
    partition.partition(row);
    String location = table.locationProvider().newDataLocation(table.spec(), partition, UUID.randomUUID() + ".parquet");
    DataWriter<Record> file = Parquet.writeData(table.io().newOutputFile(location))
        .forTable(table).withPartition(partition).createWriterFunc(GenericParquetWriter::create).build();
    try (file) {
      file.write(row);
    }
    return file.toDataFile();
  }

  /** Builds each kind of commit as the engines do. Overwrites are serializable, so each try checks for conflicts. */
  private static SnapshotUpdate<?> update(Table table, String kind, long writer, DataFile file) {
    long start = table.currentSnapshot().snapshotId();
    Expression partition = Expressions.equal("writer", writer);
    return switch (kind) {
      case "append" -> table.newAppend().appendFile(file);
      case "spark-stream" -> table.newFastAppend().appendFile(file)
          .set("spark.sql.streaming.queryId", "query-" + writer).set("spark.sql.streaming.epochId", "0");
      case "flink" -> table.newAppend().appendFile(file)
          .set("flink.job-id", "job-" + writer).set("flink.operator-id", "sink").set("flink.max-committed-checkpoint-id", "1");
      case "overwrite" -> table.newOverwrite().overwriteByRowFilter(partition).addFile(file)
          .validateFromSnapshot(start).conflictDetectionFilter(partition).validateNoConflictingData().validateNoConflictingDeletes();
      case "dynamic-overwrite" -> table.newReplacePartitions().addFile(file)
          .validateFromSnapshot(start).validateNoConflictingData().validateNoConflictingDeletes();
      default -> throw new IllegalArgumentException("unknown kind of writer: " + kind);
    };
  }

  private static Outcome commit(SnapshotUpdate<?> update, CyclicBarrier barrier, AtomicLong tries) throws Exception {
    barrier.await();
    long start = System.nanoTime();
    String error = "";
    try {
      update.commit();
    } catch (RuntimeException failure) {
      error = failure.toString();
    }
    return new Outcome(tries.get(), (System.nanoTime() - start) / 1e9, error);
  }
}
