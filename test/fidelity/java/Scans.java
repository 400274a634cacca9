import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.*;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.apache.iceberg.*;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.ExpressionParser;
import org.apache.iceberg.io.*;
import org.apache.iceberg.util.ByteBuffers;

/**
 * Scans tables for readers.py. Each line of input is an object with a metadata file, a ref and filters. Each line of
 * output has, for each filter, the text of the rows by their ids, or else the text of an error. If the input has
 * "lineage", a row's text is its lineage.
 */
public final class Scans {
  public static void main(String[] args) throws IOException {
    ObjectMapper json = new ObjectMapper();
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = requests.readLine()) != null; ) {
      JsonNode request = json.readTree(line);
      Table table = new BaseTable(new StaticTableOperations(request.get("metadata").asText(), new LocalFiles()), "t");
      List<Object> answers = new ArrayList<>();
      for (JsonNode filter : request.get("filters")) {
        answers.add(scan(table, request.get("ref").asText(), filter.asText(), request.has("lineage")));
      }
      System.out.println(json.writeValueAsString(answers));
    }
    System.exit(0);
  }

  private static Object scan(Table table, String ref, String filter, boolean lineage) {
    Map<String, List<String>> rows = new TreeMap<>();
    try {
      IcebergGenerics.ScanBuilder scan = IcebergGenerics.read(table).where(ExpressionParser.fromJson(filter, table.schema()));
      if (lineage) {
        scan.project(MetadataColumns.schemaWithRowLineage(table.schema()));
      }
      try (CloseableIterable<Record> found = (ref.equals("main") ? scan : scan.useSnapshot(table.snapshot(ref).snapshotId())).build()) {
        for (Record row : found) {
          rows.computeIfAbsent(row.getField("id").toString(), id -> new ArrayList<>()).add(lineage ? lineage(row) : text(row));
        }
      }
    } catch (IOException | RuntimeException e) {
      return e + " at " + Arrays.stream(e.getStackTrace()).limit(3).toList();
    }
    return rows;
  }

  private static String lineage(Record row) {
    return "[" + row.getField("_last_updated_sequence_number") + "," + row.getField("_row_id") + "]";
  }

  private static String text(Object value) {
    if (value instanceof Record row) {
      // Rows of a file with position deletes come with their positions.
      return row.struct().fields().stream().map(field -> field.name()).filter(name -> !name.equals("_pos"))
          .map(name -> name + "=" + text(row.getField(name))).sorted().toList().toString();
    } else if (value instanceof List<?> list) {
      return list.stream().map(Scans::text).toList().toString();
    } else if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream().map(entry -> text(entry.getKey()) + ":" + text(entry.getValue())).toList().toString();
    } else if (value instanceof ByteBuffer buffer) {
      return text(ByteBuffers.toByteArray(buffer));
    } else if (value instanceof byte[] bytes) {
      return "0x" + HexFormat.of().formatHex(bytes);
    }
    return value instanceof String ? "'" + value + "'" : String.valueOf(value);
  }

  private static final class LocalFiles implements FileIO {
    @Override
    public InputFile newInputFile(String path) {
      InputFile file = Files.localInput(path.substring("file://".length()));
      // Position deletes name a file by its whole location.
      return new InputFile() {
        public long getLength() { return file.getLength(); }
        public SeekableInputStream newStream() { return file.newStream(); }
        public String location() { return path; }
        public boolean exists() { return file.exists(); }
      };
    }

    @Override
    public OutputFile newOutputFile(String path) {
      throw new UnsupportedOperationException("the scans only read");
    }

    @Override
    public void deleteFile(String path) {
      throw new UnsupportedOperationException("the scans only read");
    }
  }
}
