import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.BitSet;

/** Answers the requests that readers.py describes, with the Java reader. */
public final class Drive {
    private static LineOfSight los;

    public static void main(String[] args) throws IOException {
        BufferedReader requests =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        StringBuilder answers = new StringBuilder();
        for (String request; (request = requests.readLine()) != null; answers.append('\n')) {
            String[] parts = request.split(" ", 2);
            try {
                answers.append(answer(parts[0], parts[1]));
            } catch (IOException | UncheckedIOException | IllegalArgumentException error) {
                answers.append(error.getMessage().split(":")[0]);
            }
        }
        System.out.write(answers.toString().getBytes(StandardCharsets.UTF_8));
        System.out.flush();
    }

    private static Object answer(String op, String rest) throws IOException {
        if (op.equals("open") || op.equals("load")) {
            los = null;
            Path path = Paths.get(rest);
            los = op.equals("open")
                    ? LineOfSight.open(path)
                    : LineOfSight.fromBytes(Files.readAllBytes(path));
            return los.rows() + " " + los.cols();
        }
        if (los == null) {
            return "not open";
        }
        if (op.equals("id")) {
            return los.id(rest);
        }
        String[] words = rest.isEmpty() ? new String[0] : rest.split(" ");
        int[] n = Arrays.stream(words).mapToInt(Integer::parseInt).toArray();
        switch (op) {
            case "heights": return Arrays.toString(los.heights()).replaceAll("[^0-9 ]", "");
            case "at": return los.idAt(n[0], n[1]);
            case "label": return los.label(n[0]);
            case "distance": return los.distance(n[0], n[1]);
            case "pairs": return pairs(n[0], n[1]);
            case "sees": return los.sees(n[0], n[1]) ? 1 : 0;
            case "sees_at": return los.sees(n[0], n[1], n[2], n[3]) ? 1 : 0;
            case "viewshed": return digits(los.viewshed(n[0]));
            case "viewshed_at": return digits(los.viewshed(n[0], n[1], n[2]));
            case "seen_by": return digits(los.seenBy(n));
            default:
                int count = n.length / 2;
                int[] heights = Arrays.copyOfRange(n, count, 2 * count);
                return digits(los.seenBy(Arrays.copyOf(n, count), heights, n[2 * count]));
        }
    }

    private static CharSequence pairs(int from, int to) {
        StringBuilder verdicts = new StringBuilder();
        for (int a = 0; a < los.size(); a++) {
            for (int b = 0; b < los.size(); b++) {
                boolean hole = !los.has(a) || !los.has(b);
                verdicts.append(hole ? '-' : los.sees(a, b, from, to) ? '1' : '0');
            }
        }
        return verdicts;
    }

    private static CharSequence digits(BitSet seen) {
        StringBuilder digits = new StringBuilder();
        for (int id = 0; id < Math.max(los.size(), seen.length()); id++) {
            digits.append(seen.get(id) ? '1' : '0');
        }
        return digits;
    }
}
