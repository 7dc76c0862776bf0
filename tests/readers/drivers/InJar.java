import java.io.IOException;

/** Opens the resource that the first argument names, and looks from 22.15 at each of the others. */
public final class InJar {
    public static void main(String[] args) throws IOException {
        LineOfSight los = LineOfSight.fromStream(InJar.class.getResourceAsStream(args[0]));
        for (int n = 1; n < args.length; n++) {
            System.out.println(los.sees(los.id("22.15"), los.id(args[n])) ? "clear" : "blocked");
        }
    }
}
