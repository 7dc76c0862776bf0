import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Paths;

/**
 * Says whether one hex sees another, and how many hexes it sees.
 *
 * <pre>javac Sees.java &amp;&amp; java Sees ridge.h5 12.07 15.09</pre>
 */
public final class Sees {
    public static void main(String[] args) {
        if (args.length != 3) {
            System.err.println("usage: java Sees FILE FROM TO");
            System.exit(2);
        }
        try {
            LineOfSight los = LineOfSight.open(Paths.get(args[0]));
            int a = los.id(args[1]), b = los.id(args[2]);
            int count = los.viewshed(a).cardinality();
            String verdict = los.sees(a, b) ? "clear" : "blocked";
            System.out.println(args[1] + " to " + args[2] + ": " + verdict);
            System.out.println(args[1] + " sees " + (count - 1) + " other hexes");
        } catch (NoSuchFileException error) {
            System.err.println("no such file: " + args[0]);
            System.exit(1);
        } catch (IOException | UncheckedIOException | IllegalArgumentException error) {
            System.err.println(error.getMessage());
            System.exit(1);
        }
    }
}
