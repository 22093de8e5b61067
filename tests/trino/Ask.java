import com.fasterxml.jackson.databind.ObjectMapper;
import io.trino.testing.LocalQueryRunner;
import io.trino.testing.MaterializedRow;
import io.trino.testing.TestingSession;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** Answers each line of SQL with a line of JSON. Trino runs inside this process, with no server. */
public final class Ask {
    private Ask() {
    }

    public static void main(String[] arguments) throws IOException {
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        var output = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        // Whatever Trino prints must not be taken for a reply.
        System.setOut(System.err);
        var json = new ObjectMapper();
        try (var trino = LocalQueryRunner.create(TestingSession.testSessionBuilder().build())) {
            for (String sql = input.readLine(); sql != null; sql = input.readLine()) {
                output.println(json.writeValueAsString(answer(trino, sql)));
            }
        }
    }

    private static Map<String, Object> answer(LocalQueryRunner trino, String sql) {
        try {
            var rows = trino.execute(sql).getMaterializedRows();
            return Map.of("rows", rows.stream().map(MaterializedRow::getFields).toList());
        } catch (RuntimeException error) {
            return Map.of("error", error.toString());
        }
    }
}
