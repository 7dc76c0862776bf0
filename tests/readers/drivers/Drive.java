import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Collectors;

/** Answers the requests that asking.py describes, with the Java reader. */
public final class Drive {
    private static LineOfSight los;
    private static final List<Integer> marks = new ArrayList<>();

    public static void main(String[] args) throws IOException {
        BufferedReader requests =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        PrintWriter answers =
                new PrintWriter(new OutputStreamWriter(System.out, StandardCharsets.UTF_8));
        for (String request; (request = requests.readLine()) != null;) {
            if (request.isEmpty()) {
                answers.flush();
                continue;
            }
            String[] parts = request.split(" ", 2);
            try {
                answers.println(answer(parts[0], parts[1]));
            } catch (IOException | UncheckedIOException | IllegalArgumentException
                    | UnsupportedOperationException error) {
                answers.println(error.getMessage().split(":|\\. ")[0]);
            }
        }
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
        if (op.equals("copy")) {
            String[] paths = rest.split("\\|");
            Files.write(Paths.get(paths[1]), Files.readAllBytes(Paths.get(paths[0])));
            return "ok";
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
            case "seen_by_at":
                int count = n.length / 2;
                int[] heights = Arrays.copyOfRange(n, count, 2 * count);
                return digits(los.seenBy(Arrays.copyOf(n, count), heights, n[2 * count]));
            case "sector":
                int range = n[3] < 0 ? LineOfSight.Sector.ANY_RANGE : n[3];
                LineOfSight.Sector sector = new LineOfSight.Sector(range, n[4] / 10.0, n[5] / 10.0);
                return digits(los.viewshed(n[0], n[1], n[2], sector));
            case "neighbours":
                return spelled(Arrays.stream(los.neighbours(n[0])).boxed().toArray());
            case "hex":
                LineOfSight.Hex h = los.hex(n[0]);
                return spelled(h.level, h.crest, h.obstacle, h.hindrance, h.smokeLevels,
                        h.smokePoints, h.opaque, h.enemy, h.friendly, h.terrain);
            case "wall": return los.wall(n[0], n[1]);
            case "hindrance": return los.hindrance(n[0], n[1], n[2], n[3]);
            case "explain": return sight(los.explain(n[0], n[1], n[2], n[3]));
            case "live":
                if (!(los instanceof LineOfSight.Game)) marks.clear();
                los = los.live();
                return "ok";
            default:
                if (!(los instanceof LineOfSight.Game)) return "only a game can be changed";
                play((LineOfSight.Game) los, op, n);
                return "ok";
        }
    }

    private static void play(LineOfSight.Game game, String op, int[] n) {
        if (op.equals("mark")) marks.add(game.mark());
        if (op.equals("undo")) game.undo(marks.get(n[0]));
        if (op.equals("set_wall")) game.setWall(n[0], n[1], n[2]);
        if (op.equals("churn_wall")) {
            for (int i = 0; i < n[2]; i++) game.setWall(n[0], n[1], 1 + i % 2);
        }
        if (!op.equals("set")) return;
        LineOfSight.Hex hex = new LineOfSight.Hex();
        hex.level = n[1];
        hex.crest = n[2] > 0;
        hex.obstacle = n[3];
        hex.hindrance = n[4];
        hex.smokeLevels = n[5];
        hex.smokePoints = n[6];
        hex.opaque = n[7] > 0;
        hex.enemy = n[8] > 0;
        hex.friendly = n[9] > 0;
        game.set(n[0], hex);
    }

    private static String sight(LineOfSight.Sight s) {
        List<String> parts = new ArrayList<>();
        parts.add(spelled(s.clear, s.reason, s.blocker, s.hindrance, s.range, s.lower, s.higher,
                s.lowerHeight, s.higherHeight, (int) (1000 * s.overallSlope), s.holes.size()));
        for (LineOfSight.LineHex p : s.line) {
            parts.add(spelled(p.id, p.run, p.level, p.top, (int) (1000 * p.slope), p.blocks,
                    p.beside, p.points, p.counted));
        }
        if (s.wall != null) s.walls.add(s.wall);
        for (LineOfSight.LineWall w : s.walls) {
            parts.add(spelled(w.near, w.far, w.run, w.height, w.top, w.own, w.blocks));
        }
        return String.join("|", parts);
    }

    private static String spelled(Object... words) {
        return Arrays.stream(words)
                .map(w -> w == null ? "-" : w instanceof Boolean ? (Boolean) w ? "1" : "0" : "" + w)
                .collect(Collectors.joining(" "));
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
