import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Paths;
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
                answers.append(answer(parts[0], parts[parts.length - 1]));
            } catch (IOException | UncheckedIOException | IllegalArgumentException error) {
                answers.append(error.getMessage().split(":")[0]);
            }
        }
        System.out.print(answers);
    }

    private static Object answer(String op, String rest) throws IOException {
        if (op.equals("open")) {
            los = null;
            los = LineOfSight.open(Paths.get(rest));
            return los.rows() + " " + los.cols();
        }
        if (los == null) {
            return "not open";
        }
        switch (op) {
            case "pairs": return pairs();
            case "id": return los.id(rest);
            case "at": return los.idAt(number(rest, 0), number(rest, 1));
            case "label": return los.label(number(rest, 0));
            case "sees": return los.sees(number(rest, 0), number(rest, 1)) ? 1 : 0;
            default: return digits(los.viewshed(number(rest, 0)));
        }
    }

    private static int number(String numbers, int which) {
        return Integer.parseInt(numbers.split(" ")[which]);
    }

    private static CharSequence pairs() {
        StringBuilder verdicts = new StringBuilder();
        for (int a = 0; a < los.size(); a++) {
            for (int b = 0; b < los.size(); b++) {
                try {
                    verdicts.append(!los.has(a) || !los.has(b) ? '-' : los.sees(a, b) ? '1' : '0');
                } catch (UncheckedIOException error) {
                    verdicts.append('!');
                }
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
