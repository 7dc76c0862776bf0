import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

/**
 * Line of sight from a built hexlos file. Java 8 or later, with no dependencies.
 *
 * <pre>
 * LineOfSight los = LineOfSight.open(Paths.get("ridge.h5"));
 * boolean clear = los.sees(los.id("12.07"), los.id("15.09"));
 * </pre>
 *
 * <p>Any number of threads may share one. A query throws IllegalArgumentException for a bad hex or
 * value, and UncheckedIOException if it meets damage. The garbage collector releases the file.
 *
 * <p>The rule is in docs/rules.md, and the layout of the file in docs/format.md. The JavaScript, C
 * and C# readers have the same sections: change all four alike.
 */
public class LineOfSight {
    private static final int BLOCKED = -1; // in place of a line's points
    private static final int NOT_STORED = -1; // in place of a stored bit, or a layer
    private static final int MAX_HEIGHT = 16000;
    private static final int MAX_LEVELS = 2 * MAX_HEIGHT; // of a unit, an obstacle, smoke or a wall
    private static final int WHOLE_FILE = 32 << 20; // up to this size, a file is checked on opening
    private static final String WHY_STORED_ONLY =
            "It is peak-to-peak, or from an older hexlos and needs `hexlos build OLD.h5 -o NEW.h5`";

    private final Bytes file;
    private final int rows, cols, across, layers, firstCol, firstRow;
    private final int shifted; // 1 if the first line of hexes lies further along than the second
    private final int[] heights;
    private final boolean rowsRiseUp, flatTopped, storedOnly;
    private final long[] present; // for each tile, a bit for each hex
    private final ByteBuffer tiers;
    private final long words, wordCount;
    private final String[] labels; // for each id, its own label or ""; null if all are CC.RR
    private final Set<String> spellings; // those, and second labels
    private final Map<String, Integer> ids; // by their keys
    private final Land changing; // a game's land, or null
    private volatile Land built; // the file's, once a query has needed it

    // ---- Queries --------------------------------------------------------------------------------

    /** Reads a file of up to 32 MiB, or maps a larger one, and checks it. */
    public static LineOfSight open(Path path) throws IOException {
        if (Files.size(path) <= WHOLE_FILE) return fromBytes(Files.readAllBytes(path));
        try (FileChannel channel = FileChannel.open(path)) {
            return new LineOfSight(new Bytes(channel));
        }
    }

    /** Reads a file that is already in memory. It makes no copy. */
    public static LineOfSight fromBytes(byte[] bytes) throws IOException {
        return new LineOfSight(new Bytes(bytes));
    }

    /** Reads a stream of under 2 GiB, such as a resource in a JAR, to its end, and closes it. */
    public static LineOfSight fromStream(InputStream stream) throws IOException {
        if (stream == null) { // as getResourceAsStream gives for a wrong name
            throw new FileNotFoundException("no such resource: the stream is null");
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (InputStream source = stream) {
            byte[] buffer = new byte[1 << 16];
            for (int count; (count = source.read(buffer)) >= 0;) {
                bytes.write(buffer, 0, count);
            }
        }
        return fromBytes(bytes.toByteArray());
    }

    public int rows() {
        return rows;
    }

    public int cols() {
        return cols;
    }

    /** Ids run from 0 to {@code size() - 1}. */
    public int size() {
        return rows * cols;
    }

    /** The unit heights that are stored, rising from 0. Lines between any others are walked. */
    public int[] heights() {
        return heights.clone();
    }

    /** If so, there are no other heights, and no hindrance, explain or live. */
    public boolean storedOnly() {
        return storedOnly;
    }

    /** Whether the id is a hex, and not a hole or off the map. */
    public boolean has(int id) {
        return id >= 0 && id < size() && bit(present[tile(id)], place(id));
    }

    /** The id at a column and a row, in the map's own numbers. */
    public int idAt(int col, int row) {
        int id = position(col, row);
        if (!has(id)) {
            throw new IllegalArgumentException("no such hex: column " + col + ", row " + row);
        }
        return id;
    }

    /** The id of a label. */
    public int id(String label) {
        int id = find(OUTER_BLANKS.matcher(label).replaceAll(""));
        if (!has(id)) throw new IllegalArgumentException("no such hex: " + label);
        return id;
    }

    /** The hex's label. */
    public String label(int id) {
        checkHex(id);
        return labelAt(id);
    }

    /** The number of steps between two hexes. */
    public int distance(int a, int b) {
        checkHex(a);
        checkHex(b);
        return hexDistance(axialQ(b) - axialQ(a), axialR(b) - axialR(a));
    }

    /** The ids of up to six hexes, clockwise from up the page. */
    public int[] neighbours(int id) {
        checkHex(id);
        Land land = currentLand();
        return Arrays.stream(land.around)
                .map(step -> land.addressOf(id) + step)
                .filter(address -> !land.isHole(address))
                .map(address -> land.ids[address])
                .toArray();
    }

    /** What stands in a hex, as a copy that can be changed and given to a game. */
    public Hex hex(int id) {
        checkHex(id);
        Land land = currentLand();
        short[] fields = land.copyFields(land.addressOf(id));
        Hex hex = new Hex();
        hex.level = fields[LEVEL];
        hex.crest = fields[CREST] > 0;
        hex.obstacle = fields[OBSTACLE];
        hex.hindrance = fields[HINDRANCE];
        hex.smokeLevels = fields[SMOKE_LEVELS];
        hex.smokePoints = fields[SMOKE_POINTS];
        hex.opaque = fields[OPAQUE] > 0;
        hex.enemy = fields[ENEMY] > 0;
        hex.friendly = fields[FRIENDLY] > 0;
        hex.terrain = land.terrain == null ? "" : land.terrain[id];
        return hex;
    }

    /** The levels of the wall between two hexes that touch, or 0. */
    public int wall(int a, int b) {
        return currentLand().fields[side(a, b)];
    }

    /** Whether the line from one hex to the other is clear, at height 0. */
    public boolean sees(int a, int b) {
        return sees(a, b, 0, 0);
    }

    /** The same for units of these heights. */
    public boolean sees(int a, int b, int fromHeight, int toHeight) {
        return isClear(a, b, fromHeight, toHeight, storedBit(a, b, fromHeight, toHeight));
    }

    /** The points on a clear line, or -1 for a blocked one. */
    public int hindrance(int a, int b, int fromHeight, int toHeight) {
        Land land = ruledLand();
        if (storedBit(a, b, fromHeight, toHeight) == 0 && land.keeps(a, b, 0)) return BLOCKED;
        return land.pointsBetween(a, b, fromHeight, toHeight);
    }

    /** Why a line is clear or blocked. */
    public Sight explain(int a, int b, int fromHeight, int toHeight) {
        Land land = ruledLand();
        storedBit(a, b, fromHeight, toHeight); // for its checks
        return land.sightBetween(a, b, fromHeight, toHeight);
    }

    /** The ids that the hex sees, at height 0. */
    public BitSet viewshed(int a) {
        return viewshed(a, 0, 0);
    }

    /** The same for units of these heights. */
    public BitSet viewshed(int a, int fromHeight, int toHeight) {
        return seenBy(new int[] {a}, new int[] {fromHeight}, toHeight);
    }

    /** The same within a range and an arc. */
    public BitSet viewshed(int a, int fromHeight, int toHeight, Sector sector) {
        return seenBy(new int[] {a}, new int[] {fromHeight}, toHeight, new Sector[] {sector});
    }

    /** The ids that at least one of the units sees, at height 0. */
    public BitSet seenBy(int[] units) {
        return seenBy(units, new int[units.length], 0);
    }

    /** The same with a height for each unit, and one for what they look for. */
    public BitSet seenBy(int[] units, int[] fromHeights, int toHeight) {
        return seenBy(units, fromHeights, toHeight, new Sector[units.length]);
    }

    /** The same with a sector for each unit, or null for one that looks everywhere. */
    public BitSet seenBy(int[] units, int[] fromHeights, int toHeight, Sector[] sectors) {
        if (fromHeights.length != units.length || sectors.length != units.length) {
            throw new IllegalArgumentException("each unit needs one height, and one sector");
        }
        layerOf(toHeight);
        BitSet seen = new BitSet(size());
        file.checkSame();
        for (int n = 0; n < units.length; n++) {
            addView(seen, units[n], fromHeights[n], toHeight, sectors[n]);
        }
        file.checkSame();
        return seen;
    }

    /** A new game; or a copy of this one and its marks, which goes its own way. */
    public Game live() {
        return new Game(this);
    }

    /** Heights are in levels. Only a game has smoke, opaque hexes and units. */
    public static final class Hex {
        public int level, obstacle, hindrance, smokeLevels, smokePoints;
        public boolean crest, opaque, enemy, friendly;
        /** Names joined by +, or "". */
        public String terrain = "";
    }

    /** It has the fields of `hexlos explain --json`, with ids for labels, and -1 for none. */
    public static final class Sight {
        public boolean clear;
        public String reason;
        public int range, lower, higher, lowerHeight, higherHeight, blocker, hindrance;
        public double overallSlope;
        /** The wall that blocks, or null. */
        public LineWall wall;
        /** The hexes between the ends, from the lower end. */
        public final List<LineHex> line = new ArrayList<>();
        public final List<LineWall> walls = new ArrayList<>();
        public final List<Integer> holes = new ArrayList<>();
    }

    public static final class LineHex {
        public int id, run, level, top, beside, points;
        /** Its rank in the rule's table, or rise / run where there is no table. */
        public double slope;
        /** The step that it fails, or null. One hex of a pair may not be enough. */
        public String blocks;
        public boolean counted;
        private boolean onLeft, onRight;
    }

    public static final class LineWall {
        public int near, far, run, height, top;
        /** Whether it is on a side of an end hex, and so never blocks. */
        public boolean own;
        public String blocks;
    }

    /** A game's land; or else the file's, which is read when a query first needs it. */
    private Land currentLand() {
        if (changing != null) return changing;
        if (built != null) return built;
        file.checkSame();
        try {
            built = new Land(this);
            return built;
        } catch (IOException error) {
            throw new UncheckedIOException(error.getMessage(), error);
        }
    }

    /** The height's place among those stored, or NOT_STORED if lines to it must be walked. */
    private int layerOf(int height) {
        for (int layer = 0; layer < heights.length; layer++) {
            if (heights[layer] == height) return layer;
        }
        if (storedOnly) {
            String stored = "; it has " + Arrays.toString(heights) + ". " + WHY_STORED_ONLY;
            throw new IllegalArgumentException(
                    "the file does not store that height: " + height + stored);
        }
        checkValue(height >= 0 && height <= MAX_LEVELS, "a unit's height is from 0 to 32000");
        return NOT_STORED;
    }

    private int storedBit(int a, int b, int fromHeight, int toHeight) {
        checkHex(a);
        checkHex(b);
        int fromLayer = layerOf(fromHeight), toLayer = layerOf(toHeight);
        if (fromLayer == NOT_STORED || toLayer == NOT_STORED) return NOT_STORED;
        int from = tierOf(a, fromLayer), to = tierOf(b, toLayer);
        file.checkSame();
        boolean clear = from <= to ? packedBit(packedBlock(from, to), place(a), place(b))
                                   : packedBit(packedBlock(to, from), place(b), place(a));
        file.checkSame();
        return clear ? 1 : 0;
    }

    /** The stored bit where no change can matter, or else a walk. */
    private boolean isClear(int a, int b, int fromHeight, int toHeight, int stored) {
        if (stored != NOT_STORED && (changing == null || changing.keeps(a, b, stored))) {
            return stored == 1;
        }
        return currentLand().pointsBetween(a, b, fromHeight, toHeight) != BLOCKED;
    }

    /** Marks what one unit sees, and does not try the hexes that are already marked. */
    private void addView(BitSet seen, int a, int fromHeight, int toHeight, Sector sector) {
        checkHex(a);
        int fromLayer = layerOf(fromHeight), toLayer = layerOf(toHeight);
        boolean isStored = fromLayer != NOT_STORED && toLayer != NOT_STORED;
        boolean asBuilt =
                isStored && sector == null && (changing == null || changing.changedCount == 0);
        boolean tryAll = !isStored || changing != null && changing.opening > 0;
        int reach = sector == null ? ENDLESS : sector.reach;
        if (tryAll) reach = Math.min(reach, currentLand().rule.maxRange);
        int firstY = Math.max(a / cols - reach, 0), lastY = Math.min(a / cols + reach, rows - 1);
        int firstX = Math.max(a % cols - reach, 0), lastX = Math.min(a % cols + reach, cols - 1);
        int from = tierOf(a, fromLayer), spot = place(a), q = axialQ(a), r = axialR(a);
        for (int row = firstY / 8; row <= lastY / 8; row++) {
            for (int col = firstX / 8; col <= lastX / 8; col++) {
                int tile = row * across + col;
                long view = isStored ? packedView(from, spot, tile * layers + toLayer) : 0;
                long waiting = tryAll ? present[tile] : present[tile] & view;
                for (; waiting != 0; waiting &= waiting - 1) {
                    int at = Long.numberOfTrailingZeros(waiting);
                    int y = 8 * row + at / 8, x = 8 * col + at % 8, b = y * cols + x;
                    if (y >= rows || x >= cols) continue;
                    if (!asBuilt) {
                        if (seen.get(b)) continue;
                        if (sector != null
                                && !sector.holds(axialQ(b) - q, axialR(b) - r, flatTopped)) {
                            continue;
                        }
                        int stored = !isStored ? NOT_STORED : bit(view, at) ? 1 : 0;
                        if (!isClear(a, b, fromHeight, toHeight, stored)) continue;
                    }
                    seen.set(b);
                }
            }
        }
    }

    /** The land of a file that has its rule. */
    private Land ruledLand() {
        if (!storedOnly) return currentLand();
        throw new UnsupportedOperationException(
                "the file has stored answers only. " + WHY_STORED_ONLY);
    }

    /** Where a land's fields keep the wall between two ids. */
    private int side(int a, int b) {
        if (distance(a, b) != 1) throw new IllegalArgumentException("the two hexes do not touch");
        Land land = currentLand();
        return land.wallField(land.addressOf(a), land.addressOf(b));
    }

    private static void checkValue(boolean fits, String why) {
        if (!fits) throw new IllegalArgumentException("a value is out of range: " + why);
    }

    // ---- Range and facing -----------------------------------------------------------------------

    /** The part of the map that one unit looks at. */
    public static final class Sector {
        public static final int ANY_RANGE = 1000000000;

        final int reach;
        private final double half, leftX, leftY, rightX, rightY;

        /** All round, as far as this range. */
        public Sector(int maxRange) {
            this(maxRange, 0, 360);
        }

        /** Facing is in degrees clockwise from up the page, and the arc is the whole width. */
        public Sector(int maxRange, double facing, double arc) {
            checkValue(maxRange >= 0, "a range is from 0");
            checkValue(
                    Math.abs(facing) <= 1e9 && arc >= 0 && arc <= 360, "an arc is from 0 to 360");
            reach = Math.min(maxRange, ANY_RANGE);
            half = arc / 2 + 1e-7; // less than lies between the directions of any two hexes
            double left = (facing % 360 - half) * Math.PI / 180;
            double right = (facing % 360 + half) * Math.PI / 180;
            leftX = Math.sin(left);
            leftY = -Math.cos(left);
            rightX = Math.sin(right);
            rightY = -Math.cos(right);
        }

        boolean holds(int dq, int dr, boolean flat) {
            if (hexDistance(dq, dr) > reach) return false;
            double x = flat ? dq * Math.sqrt(0.75) : dq + dr / 2.0;
            double y = flat ? dr + dq / 2.0 : dr * Math.sqrt(0.75);
            boolean pastLeft = leftX * y >= leftY * x, beforeRight = rightX * y <= rightY * x;
            return half < 90 ? pastLeft && beforeRight : pastLeft || beforeRight || half >= 180;
        }
    }

    // ---- A game ---------------------------------------------------------------------------------

    /** A map that changes during play. It has every query, and belongs to one thread. */
    public static final class Game extends LineOfSight {
        private static final int LOG_LENGTH = 1 << 18; // at least this many changes can be undone

        private final Land land;
        private final List<Entry> log = new ArrayList<>();
        private int marks;

        /** A changed hex as it was; or a mark, whose number is minus the address. */
        private static final class Entry {
            int address;
            short[] fields;
        }

        Game(LineOfSight los) {
            super(los);
            land = super.changing;
            if (los instanceof Game) {
                log.addAll(((Game) los).log);
                marks = ((Game) los).marks;
            }
        }

        /** Sets all that stands in a hex but its terrain. After an error, nothing has changed. */
        public void set(int id, Hex hex) {
            super.checkHex(id);
            short[] fields = land.copyFields(land.addressOf(id));
            setField(fields, LEVEL, hex.level);
            setField(fields, CREST, hex.crest ? 1 : 0);
            setField(fields, OBSTACLE, hex.obstacle);
            setField(fields, HINDRANCE, hex.hindrance);
            setField(fields, SMOKE_LEVELS, hex.smokeLevels);
            setField(fields, SMOKE_POINTS, hex.smokePoints);
            setField(fields, OPAQUE, hex.opaque ? 1 : 0);
            setField(fields, ENEMY, hex.enemy ? 1 : 0);
            setField(fields, FRIENDLY, hex.friendly ? 1 : 0);
            change(land.addressOf(id), fields);
        }

        /** Puts a wall between two hexes that touch, or with 0 removes it. */
        public void setWall(int a, int b, int levels) {
            int at = super.side(a, b);
            checkValue(levels >= 0 && levels <= MAX_LEVELS, "a wall's height is from 0 to 32000");
            short[] hex = land.copyFields(at / FIELDS);
            hex[at % FIELDS] = (short) levels;
            change(at / FIELDS, hex);
        }

        /** A mark of the game as it now stands. */
        public int mark() {
            if (log.size() == 0 || log.get(log.size() - 1).address > 0) {
                marks = marks % Integer.MAX_VALUE + 1;
                addEntry(-marks, null);
            }
            return -log.get(log.size() - 1).address;
        }

        /** Takes back every change since a mark, which can then be used again. */
        public void undo(int mark) {
            int count = mark > 0 ? log.size() : 0;
            while (count > 0 && log.get(count - 1).address != -mark) count--;
            if (count == 0) {
                throw new IllegalArgumentException(
                        "no such mark: it has been undone, or is too old");
            }
            while (log.size() > count) {
                Entry entry = log.remove(log.size() - 1);
                if (entry.address > 0) land.put(entry.address, entry.fields);
            }
        }

        private void setField(short[] hex, int which, int value) {
            int least = which == LEVEL ? -MAX_HEIGHT : 0;
            boolean fits = value >= least && value <= FIELD_LIMITS[which];
            checkValue(fits,
                    "levels are within 16000 of 0, heights from 0 to 32000, and points to 255");
            if (which == SMOKE_POINTS && value > 0 && land.rule.limit == 0) {
                throw new IllegalArgumentException(
                        "smoke needs a hindrance limit: without one, make the hex opaque");
            }
            hex[which] = (short) value;
        }

        private void change(int address, short[] hex) {
            short[] old = land.copyFields(address);
            if (Arrays.equals(old, hex)) return;
            boolean fits = land.put(address, hex) <= MAX_HEIGHT;
            if (!fits) land.put(address, old);
            checkValue(fits, "a top would be above 16000 levels");
            if (marks > 0) addEntry(address, old);
        }

        private void addEntry(int address, short[] fields) {
            if (log.size() == 2 * LOG_LENGTH) log.subList(0, LOG_LENGTH).clear();
            Entry entry = new Entry();
            entry.address = address;
            entry.fields = fields;
            log.add(entry);
        }
    }

    // ---- The rule -------------------------------------------------------------------------------

    // Why a line is blocked. Of two reasons, the lesser is given. Up to 16 tests follow SLOPE.
    private static final int CLEAR = 0, CLOSE_RANGE = 1, SLOPE = 2, FIRST_TEST = 3, OVERTOP = 19;
    private static final int WALL = 20, OVERLAY = 21, HINDERED = 22, OUT_OF_RANGE = 23;

    private static final int BY_TABLE = 1, EXACT = 2; // the kinds of slope
    private static final int GENTLE = 8; // most slopes are less, so a search tries those first
    private static final int ENDLESS = 32767; // more than any rise or range
    private static final int STACK = 32;
    private static final int TABLED_RANGES = 96, TABLED_CLIMBS = 16; // see `tabulate`

    // How many values each instruction of a test takes from the stack. Each leaves one.
    private static final int[] OPERANDS = {0, 0, 2, 2, 2, 1, 1, 2, 2, 2, 2, 2, 3, 2};

    /** The dataset rule/code: when a top is in the way, and the rule's options. */
    private static final class Rule {
        final boolean both, overtop, greatest, corners;
        final int maxRange, eye, limit, closeRange, unitsBlock, slopes, runs;
        final int[][][] tables;
        final int[][] tests; // an op and an argument for each instruction
        final String[] reasons = new String[OUT_OF_RANGE + 1]; // null for CLEAR
        final short[] steeper; // by slope and then run: the least rise that is steeper than that
        final byte[] passing; // null if there are no tests
        final int slopeCount;
        private final Bytes code;
        private int read, instructions;

        Rule(LineOfSight los) throws IOException {
            code = los.dataset("rule/code", ANY_SIZE);
            both = next(0, 1) == 1;
            overtop = next(0, 1) == 1;
            int range = next(-1, Integer.MAX_VALUE);
            maxRange = range < 0 ? ENDLESS : range;
            eye = next(0, MAX_LEVELS);
            limit = next(0, Integer.MAX_VALUE);
            greatest = next(0, 1) == 1;
            corners = next(0, 1) == 1;
            closeRange = next(0, 4);
            unitsBlock = next(0, Integer.MAX_VALUE);
            slopes = next(0, EXACT);
            tables = new int[next(0, 16)][][];
            for (int n = 0; n < tables.length; n++) tables[n] = readTable();
            tests = new int[next(0, 16)][];
            for (int n = 0; n < tests.length; n++) tests[n] = readTest(FIRST_TEST + n);
            require(read == code.size);
            reasons[CLOSE_RANGE] = "close-range";
            reasons[SLOPE] = "slope";
            String[] last = {"overtop", "wall", "overlay", "hindrance", "out-of-range"};
            System.arraycopy(last, 0, reasons, OVERTOP, last.length);

            // No two positions are further apart than the last run.
            int along = los.flatTopped ? los.rows : los.cols, lines = los.size() / along;
            runs = Math.max(lines, along + lines / 2);
            passing = tests.length > 0 ? tabulate() : null;
            Bytes thresholds = slopes == BY_TABLE ? los.dataset("thresholds", ANY_SIZE) : null;
            slopeCount = thresholds == null ? 0 : (int) (thresholds.size / 2 / runs);
            require(thresholds == null
                    || slopeCount > 0 && thresholds.size == 2 * runs * slopeCount);
            steeper = new short[slopeCount * runs];
            for (int n = 0; n < steeper.length; n++) {
                int slope = n / runs + 1, at = 2 * (n % runs * slopeCount + slope);
                steeper[n] = slope < slopeCount ? thresholds.i16(at) : (short) ENDLESS;
            }
        }

        private int next(int least, int most) throws IOException {
            require(read + 4 <= code.size);
            int word = code.i32(read);
            require(word >= least && word <= most);
            read += 4;
            return word;
        }

        private int[][] readTable() throws IOException {
            int[][] table = new int[next(1, 65536)][];
            int width = next(1, 65536 / table.length);
            for (int row = 0; row < table.length; row++) {
                table[row] = new int[width];
                for (int n = 0; n < width; n++) {
                    table[row][n] = next(Integer.MIN_VALUE, Integer.MAX_VALUE);
                }
            }
            return table;
        }

        private int[] readTest(int reason) throws IOException {
            char[] name = new char[next(1, 40)];
            for (int n = 0; n < name.length; n++) name[n] = (char) next(32, 126);
            reasons[reason] = new String(name);
            int[] test = new int[2 * next(1, 256 - instructions)];
            instructions += test.length / 2;
            int depth = 0;
            for (int n = 0; n < test.length; n += 2) {
                int op = test[n] = next(0, OPERANDS.length - 1);
                if (op == 1) test[n + 1] = next(0, 3);
                else if (op == 5 || op == 6) test[n + 1] = next(1, Integer.MAX_VALUE);
                else if (op == 13) test[n + 1] = next(0, tables.length - 1);
                else test[n + 1] = next(Integer.MIN_VALUE, Integer.MAX_VALUE);
                depth += 1 - OPERANDS[op];
                require(depth >= 1 && depth <= STACK);
            }
            require(depth == 1);
            return test;
        }

        /** For the commonest lines, by range, climb and run: up to this rise, no test holds. */
        private byte[] tabulate() {
            byte[] table = new byte[TABLED_RANGES * TABLED_CLIMBS * TABLED_RANGES];
            for (int row = 0; row < Math.min(runs, TABLED_RANGES) * TABLED_CLIMBS; row++) {
                int range = row / TABLED_CLIMBS, climb = row % TABLED_CLIMBS;
                int most = overtop ? climb : TABLED_CLIMBS;
                for (int run = 1; run < range; run++) {
                    byte rise = 0;
                    while (rise < most && failedTest(rise + 1, climb, run, range) == CLEAR) rise++;
                    table[row * TABLED_RANGES + run] = rise;
                }
            }
            return table;
        }

        /** The slope's rank in the table, or rise / run where there is no table. */
        double slopeOf(int rise, int run) {
            if (rise <= 0 || run == 0) return 0;
            return slopes == BY_TABLE ? slopeRank(rise, run) : (double) rise / run;
        }

        /** A binary search, by masks, since its branches would be mispredicted. */
        int slopeRank(int rise, int run) {
            boolean isGentle = slopeCount > GENTLE && rise < steeper[(GENTLE - 1) * runs + run];
            int slope = 0;
            for (int count = isGentle ? GENTLE : slopeCount; count > 1; count -= count >> 1) {
                int half = count >> 1;
                slope += half & (steeper[(slope + half - 1) * runs + run] - rise - 1) >> 31;
            }
            return slope;
        }

        /** Hindrance is added up, or its greatest counts. */
        int addPoints(int points, int more) {
            return greatest ? Math.max(points, more) : points + more;
        }

        /** The reason of the first test that holds, or CLEAR. */
        int failedTest(int rise, int climb, int run, int range) {
            long[] stack = STACKS.get();
            for (int number = 0; number < tests.length; number++) {
                int[] test = tests[number];
                for (int n = 0, depth = 0; n < test.length; n += 2) {
                    int op = test[n], k = test[n + 1];
                    depth -= OPERANDS[op];
                    long a = stack[depth], b = stack[(depth + 1) % STACK], value = k;
                    switch (op) {
                        case 1:
                            value = k == 0 ? rise : k == 1 ? climb : k == 2 ? run : range;
                            break;
                        case 2: value = a + b; break;
                        case 3: value = a - b; break;
                        case 4: value = a * b; break;
                        case 5: value = a / k - (a % k < 0 ? 1 : 0); break;
                        case 6: value = (a % k + k) % k; break;
                        case 7: value = a < b ? 1 : 0; break;
                        case 8: value = a <= b ? 1 : 0; break;
                        case 9: value = a == b ? 1 : 0; break;
                        case 10: value = Math.min(a, b); break;
                        case 11: value = Math.max(a, b); break;
                        case 12: value = a != 0 ? b : stack[depth + 2]; break;
                        case 13: value = tableValue(tables[k], a, b); break;
                    }
                    stack[depth++] = value;
                }
                if (stack[0] != 0) return FIRST_TEST + number;
            }
            return CLEAR;
        }

        private static int tableValue(int[][] table, long row, long col) {
            return table[fromOne(row, table.length)][fromOne(col, table[0].length)];
        }

        private static int fromOne(long index, int count) {
            return index > 1 ? (int) Math.min(index, count) - 1 : 0;
        }

        private static final ThreadLocal<long[]> STACKS =
                ThreadLocal.withInitial(() -> new long[STACK]);
    }

    // ---- The land -------------------------------------------------------------------------------

    // A hex's fields. The last three are its walls towards the neighbours with greater addresses.
    private static final int LEVEL = 0, CREST = 1, OBSTACLE = 2, HINDRANCE = 3, SMOKE_LEVELS = 4;
    private static final int SMOKE_POINTS = 5, OPAQUE = 6, ENEMY = 7, FRIENDLY = 8, WALLS = 9;
    private static final int FIELDS = 12;
    private static final int[] FIELD_LIMITS = {
            MAX_HEIGHT, 1, MAX_LEVELS, 255, MAX_LEVELS, 255, 1, 1, 1};

    private static final int HOLE = -32768; // the level of a hole
    private static final int SAME = 0, ONLY_HIDES = 1, MAY_OPEN = 2; // how a hex has changed

    /**
     * The map as it now stands. A hex's address is linear in its axial coordinates, so that a step
     * is an addition, and there is a margin of holes all round, so that no step needs a check.
     */
    private static final class Land {
        final Rule rule;
        final int stride, qStep, rStep;
        final int[] around; // clockwise, from up the page
        final short[] qs, rs; // by id
        final String[] terrain; // by id, or null
        final int[] ids; // by address, or -1
        final short[] built;

        // A game has its own of the rest.
        short[] fields;
        short[] highest; // by address: a line that passes over this need not look at the fields
        int[] changed = new int[0]; // the ids of the hexes that differ from the file's
        int[] entries = new int[0]; // by id: where the hex is in `changed`
        int changedCount;
        int opening; // how many of those may open a line that was blocked

        Land(LineOfSight los) throws IOException {
            boolean flat = los.flatTopped;
            rule = los.storedOnly ? null : new Rule(los);
            stride = (flat ? los.rows : los.cols) + 3;
            int q = qStep = flat ? stride : 1, r = rStep = flat ? 1 : stride;
            around = flat ? new int[] {-r, q - r, q, r, r - q, -q}
                          : new int[] {q - r, q, r, r - q, -q, -r};
            int count = ((flat ? los.cols : los.rows) + 2) * stride + 2;
            qs = new short[los.size()];
            rs = new short[los.size()];
            ids = new int[count];
            fields = built = new short[FIELDS * count];
            highest = new short[count];
            for (int address = 0; address < count; address++) {
                ids[address] = -1;
                fields[FIELDS * address + LEVEL] = highest[address] = HOLE;
            }
            readHexes(los);
            if (los.entryNamed("map/walls") >= 0) readWalls(los);
            for (int address = 0; address < count; address++) {
                require(findHighest(address) <= MAX_HEIGHT);
            }
            terrain = los.entryNamed("map/terrain") >= 0 ? readTerrain(los) : null;
        }

        /** A land that can be changed. It shares what cannot. */
        Land(Land from) {
            rule = from.rule;
            stride = from.stride;
            qStep = from.qStep;
            rStep = from.rStep;
            around = from.around;
            qs = from.qs;
            rs = from.rs;
            terrain = from.terrain;
            ids = from.ids;
            built = from.built;
            fields = from.fields.clone();
            highest = from.highest.clone();
            changed = Arrays.copyOf(from.changed, qs.length);
            entries = Arrays.copyOf(from.entries, qs.length);
            changedCount = from.changedCount;
            opening = from.opening;
        }

        private void readHexes(LineOfSight los) throws IOException {
            int size = los.size();
            Bytes levels = los.dataset("map/level", 2 * size);
            Bytes crests = los.dataset("map/crest", size);
            Bytes obstacles = los.dataset("map/obstacle", 2 * size);
            Bytes points =
                    los.entryNamed("map/hindrance") < 0 ? null : los.dataset("map/hindrance", size);
            for (int id = 0; id < size; id++) {
                qs[id] = (short) los.axialQ(id);
                rs[id] = (short) los.axialR(id);
                ids[addressOf(id)] = id;
                if (!los.has(id)) continue;
                int at = FIELDS * addressOf(id);
                fields[at + LEVEL] = levels.i16(2 * id);
                fields[at + CREST] = crests.u8(id);
                fields[at + OBSTACLE] = obstacles.i16(2 * id);
                if (points != null) fields[at + HINDRANCE] = points.u8(id);
                require(fields[at + LEVEL] >= -MAX_HEIGHT && fields[at + CREST] <= 1);
                require(fields[at + OBSTACLE] >= 0);
            }
        }

        private void readWalls(LineOfSight los) throws IOException {
            Bytes walls = los.dataset("map/walls", ANY_SIZE);
            require(walls.size % 12 == 0);
            for (int at = 0; at < walls.size; at += 12) {
                int a = walls.i32(at), b = walls.i32(at + 4), levels = walls.i32(at + 8);
                require(los.has(a) && los.has(b) && los.distance(a, b) == 1);
                require(levels >= 0 && levels <= MAX_LEVELS);
                fields[wallField(addressOf(a), addressOf(b))] = (short) levels;
            }
        }

        private static String[] readTerrain(LineOfSight los) throws IOException {
            Bytes codes = los.dataset("map/terrain", 2 * los.size());
            Json meta = new Json(los.dataset("meta", ANY_SIZE));
            meta.seek("terrain");
            meta.seek("kinds");
            List<String> kinds = new ArrayList<>();
            for (char mark = '['; meta.take(mark); mark = ',') kinds.add(meta.string());
            String[] names = new String[los.size()];
            for (int id = 0; id < names.length; id++) {
                int code = codes.i16(2 * id) & 0xFFFF;
                require(code < kinds.size());
                names[id] = kinds.get(code);
            }
            return names;
        }

        int addressOf(int id) {
            return stride + 1 + qs[id] * qStep + rs[id] * rStep;
        }

        int field(int address, int which) {
            return fields[FIELDS * address + which];
        }

        boolean isHole(int address) {
            return field(address, LEVEL) == HOLE;
        }

        int ground(int address) {
            return field(address, LEVEL) + field(address, CREST);
        }

        /** Where the fields keep the wall between two addresses that touch. */
        int wallField(int one, int other) {
            int apart = Math.abs(one - other);
            int which = apart == 1 ? 0 : apart < stride ? 1 : 2;
            return FIELDS * Math.min(one, other) + WALLS + which;
        }

        /** The top of the wall between two addresses, or HOLE if there is none. */
        int wallTop(int one, int other) {
            int levels = fields[wallField(one, other)];
            return levels == 0 ? HOLE : Math.max(ground(one), ground(other)) + levels;
        }

        short[] copyFields(int address) {
            short[] hex = new short[FIELDS];
            System.arraycopy(fields, FIELDS * address, hex, 0, FIELDS);
            return hex;
        }

        /** Replaces a hex's fields. Returns the highest of its tops and its walls' tops. */
        int put(int address, short[] hex) {
            int before = difference(address);
            System.arraycopy(hex, 0, fields, FIELDS * address, FIELDS);
            int after = difference(address), id = ids[address];
            if (before == SAME && after != SAME) changed[entries[id] = changedCount++] = id;
            if (before != SAME && after == SAME) {
                int last = changed[entries[id]] = changed[--changedCount];
                entries[last] = entries[id];
            }
            opening += (after == MAY_OPEN ? 1 : 0) - (before == MAY_OPEN ? 1 : 0);
            for (int step : around) findHighest(address + step);
            return findHighest(address);
        }

        /** Whether a line's stored bit still holds, as far as is quick to tell. */
        boolean keeps(int a, int b, int bit) {
            if (bit == 0 && opening == 0) return true;
            int dq = qs[b] - qs[a], dr = rs[b] - rs[a];
            if (changedCount > 8 + 2 * hexDistance(dq, dr)) return false; // a walk costs less
            int byQ = 2 * dq + dr, byR = dq + 2 * dr;
            int width = Math.max(Math.abs(dq - dr), Math.max(Math.abs(byQ), Math.abs(byR)));
            for (int n = 0; n < changedCount; n++) {
                int q = qs[changed[n]] - qs[a], r = rs[changed[n]] - rs[a];
                if (3 * Math.abs(dq * r - dr * q) > width) continue;
                int along = q * byQ + r * byR;
                if (along >= 0 && along <= dq * byQ + dr * byR) return false;
            }
            return true;
        }

        private int difference(int address) {
            int found = SAME;
            for (int which = 0; which < FIELDS; which++) {
                int more = field(address, which) - built[FIELDS * address + which];
                if (more == 0) continue;
                // Higher ground moves an end, or joins a hill, and points make an obstacle soft.
                // Nor is it certain that a taller top fails every test that a lower one does.
                if (more < 0 || which <= CREST || which == HINDRANCE) return MAY_OPEN;
                if (rule.tests.length > 0 && (which == OBSTACLE || which >= WALLS)) return MAY_OPEN;
                found = ONLY_HIDES;
            }
            return found;
        }

        private int findHighest(int address) {
            if (isHole(address)) return HOLE;
            int top = ground(address)
                    + Math.max(field(address, OBSTACLE), field(address, SMOKE_LEVELS));
            for (int step : around) top = Math.max(top, wallTop(address, address + step));
            int atAnyHeight =
                    field(address, OPAQUE) | field(address, ENEMY) | field(address, FRIENDLY);
            highest[address] = (short) (atAnyHeight > 0 ? ENDLESS : Math.min(top, ENDLESS));
            return top;
        }

        private int endHeight(int id, int height) {
            int end = ground(addressOf(id)) + rule.eye + height;
            checkValue(end <= MAX_HEIGHT, "an end would be above 16000 levels");
            return end;
        }

        /** The hindrance between two ids, or BLOCKED. */
        int pointsBetween(int a, int b, int fromHeight, int toHeight) {
            int aEnd = endHeight(a, fromHeight), bEnd = endHeight(b, toHeight);
            int low = Math.min(aEnd, bEnd), high = Math.max(aEnd, bEnd);
            int points = new Line(this, aEnd == low ? a : b, aEnd == low ? b : a, low, high).walk();
            // Between level ends the two directions can differ, unless overtop decides.
            if (points == BLOCKED || low != high || rule.overtop) return points;
            int back = new Line(this, b, a, low, high).walk();
            return back == BLOCKED ? BLOCKED : Math.max(points, back);
        }

        Sight sightBetween(int a, int b, int fromHeight, int toHeight) {
            int aEnd = endHeight(a, fromHeight), bEnd = endHeight(b, toHeight);
            int low = Math.min(aEnd, bEnd), high = Math.max(aEnd, bEnd);
            Sight sight =
                    new Line(this, aEnd == low ? a : b, aEnd == low ? b : a, low, high).look();
            if (!sight.clear || low != high) return sight;
            Sight back = new Line(this, b, a, low, high).look();
            return !back.clear || back.hindrance > sight.hindrance ? back : sight;
        }
    }

    // ---- One line -------------------------------------------------------------------------------

    /**
     * Walks the line between two centres, from its lower end.
     *
     * <p>The offset between the ends is made of steps in two neighbouring directions: mostly
     * `step`, and `turns` times `step + aside`. At each run the line passes between an inner hex
     * and the outer one, `aside` from it. As in Bresenham's algorithm, `error` is its distance from
     * the inner one, in parts of which `span` reach the outer. It crosses one of the two, or both,
     * and then the outer first.
     */
    private static final class Line {
        private final Land land;
        private final Rule rule;
        private final int start, end, step, aside; // addresses, and differences of address
        private final int turns, span;
        private final int crosses; // it passes through a hex that is fewer than these parts away
        private final int touches; // the same for the hexes that count as on the line
        private final boolean alongSides;
        private final int low, climb; // the lower end's height, and the higher end's rise above it
        private final int slopeRow; // where the overall slope is in `steeper`
        private final int testRow; // where the range and climb are in `passing`, or -1
        private final boolean close; // whether the close-range rule takes the place of slopes
        private int reason, blocker;
        private int left, right; // the points so far, with each hexside's first hex, and its second
        private Sight notes; // what `look` collects, or null

        Line(Land land, int a, int b, int low, int high) {
            this.land = land;
            this.low = low;
            rule = land.rule;
            int dq = land.qs[b] - land.qs[a], dr = land.rs[b] - land.rs[a];
            span = hexDistance(dq, dr);
            boolean forward = dq > 0;
            int ahead = land.qStep, across = -land.rStep, count = Math.abs(dr);
            if (span == Math.abs(dq + dr)) {
                forward = dq + dr > 0;
                across = land.rStep - land.qStep;
            } else if (span == Math.abs(dr)) {
                forward = dr > 0;
                ahead = land.rStep;
                across = -land.qStep;
                count = Math.abs(dq);
            }
            // Take the commoner direction as `step`. Along hexsides, put the lesser q and r first.
            if (2 * count > span || 2 * count == span && !forward) {
                ahead += across;
                across = -across;
                count = span - count;
            }
            int corner = 2 * span - count; // a hex's corners reach a third of this to either side
            start = land.addressOf(a);
            end = land.addressOf(b);
            step = forward ? ahead : -ahead;
            aside = forward ? across : -across;
            turns = count;
            alongSides = 2 * turns == span;
            crosses = (corner + 2) / 3;
            touches = alongSides || rule.corners ? corner / 3 + 1 : crosses;
            climb = high - low;
            slopeRow = rule.slopeRank(climb, span) * rule.runs;
            boolean isTabled = span < TABLED_RANGES && climb < TABLED_CLIMBS;
            testRow = isTabled ? (span * TABLED_CLIMBS + climb) * TABLED_RANGES : -1;
            close = span <= rule.closeRange;
            reason = span > rule.maxRange ? OUT_OF_RANGE : CLEAR;
        }

        /** The line's points, or BLOCKED. */
        int walk() {
            if (reason != CLEAR) return BLOCKED;
            boolean wasHigh = false;
            for (int run = 1, inner = start, error = 0; run < span; run++) {
                // By masks, since branches here would be mispredicted.
                int turning = (span - 1 - error - turns) >> 31;
                inner += step + (aside & turning);
                error += turns - (span & turning);
                int first = inner + (aside & (span - error - touches) >> 31);
                int last = inner + (aside & (touches - 1 - error) >> 31);
                boolean isHigh = mayBeInTheWay(first, last, run);
                if (isHigh || wasHigh || close) {
                    judge(run);
                    if (reason != CLEAR || rule.limit > 0 && total() >= rule.limit) return BLOCKED;
                }
                wasHigh = isHigh && alongSides; // the walls before a hexside are judged with it
            }
            return total();
        }

        private int total() {
            return rule.both ? Math.min(left, right) : Math.max(left, right);
        }

        /** The quick look at a run's hexes, which most lines pass over. */
        private boolean mayBeInTheWay(int first, int last, int run) {
            int top = Math.max(land.highest[first], land.highest[last]), rise = top - low;
            if (top == ENDLESS || isSteeper(rise, run) || rule.overtop && rise > climb) return true;
            return rule.passing != null && rise > (testRow < 0 ? 0 : rule.passing[testRow + run]);
        }

        private boolean isSteeper(int rise, int run) {
            if (rule.slopes == BY_TABLE) return rise >= rule.steeper[slopeRow + run];
            return rule.slopes == EXACT && rise * span > climb * run;
        }

        /** Why a top is in the way, or CLEAR. At close range, whatever stands on the line is. */
        private int faultOf(int top, int run) {
            int rise = top - low;
            if (close) return CLOSE_RANGE;
            if (rise <= 0) return CLEAR;
            if (isSteeper(rise, run)) return SLOPE;
            int failed = rule.tests.length > 0 ? rule.failedTest(rise, climb, run, span) : CLEAR;
            if (failed != CLEAR) return failed;
            return rule.overtop && rise > climb ? OVERTOP : CLEAR;
        }

        private void block(int why, int address) {
            if (reason != CLEAR && reason <= why) return;
            reason = why;
            blocker = address;
        }

        /** The inner hex at a run, were the line this many parts further aside. */
        private int innerAt(int run, int parts) {
            return start + run * step + (run * turns + parts) / span * aside;
        }

        /** The first hex at a run whose centre is within these parts of the line. */
        private int firstAt(int run, int within) {
            return innerAt(run, within - 1);
        }

        private int lastAt(int run, int within) {
            return innerAt(run, span - within);
        }

        /** Judges the one or two hexes at a run, and the walls met in leaving them. */
        private void judge(int run) {
            int first = firstAt(run, touches), last = lastAt(run, touches);
            int hill = close ? lowestAfter(run) : 0;
            if (alongSides || first == last) {
                pass(first, last, run, hill);
            } else {
                int next = land.isHole(last) ? hill : land.field(last, LEVEL);
                pass(first, first, run, Math.min(hill, next));
                pass(last, last, run, hill);
            }
            if (reason != CLEAR && notes == null) return;
            if (!alongSides) crossWalls(run);
            else if (first != last) goRoundWalls(first, last, run);
        }

        /** At close range, a hex no higher than this is part of the higher end's hill. */
        private int lowestAfter(int run) {
            int lowest = low + climb;
            for (int later = run + 1; later < span; later++) {
                int one = land.field(firstAt(later, touches), LEVEL);
                int other = land.field(lastAt(later, touches), LEVEL);
                int level = Math.min(one, other);
                if (level == HOLE || alongSides && !rule.both) level = Math.max(one, other);
                if (level != HOLE) lowest = Math.min(lowest, level);
            }
            return lowest;
        }

        /** Passes between the two hexes of a hexside, or through one, which is then given twice. */
        private void pass(int one, int other, int run, int hill) {
            boolean friends = isFriend(one) && isFriend(other);
            if (land.isHole(one)) one = other;
            if (land.isHole(other)) other = one;
            if (land.isHole(one)) return;
            boolean isPair = one != other;

            int oneFault = solidFault(one, run, hill);
            int otherFault = isPair ? solidFault(other, run, hill) : oneFault;
            if (oneFault != CLEAR && otherFault != CLEAR) {
                int taller = bulk(other) - bulk(one);
                if (rule.both ? taller < 0 : taller > 0) block(otherFault, other);
                else block(oneFault, one);
            } else if (!rule.both && oneFault != otherFault) {
                block(Math.max(oneFault, otherFault), oneFault != CLEAR ? one : other);
            }
            boolean oneUnit = span <= rule.unitsBlock && (friends || land.field(one, ENEMY) > 0);
            boolean otherUnit =
                    span <= rule.unitsBlock && (friends || land.field(other, ENEMY) > 0);
            if (oneUnit || otherUnit) block(OVERLAY, oneUnit ? one : other);

            // Beside a hex that is solidly in the way, a hex counts on both sides.
            int onePoints = softPoints(one, run), otherPoints = isPair ? softPoints(other, run) : 0;
            boolean oneOnRight = !isPair || otherFault != CLEAR, otherOnLeft = oneFault != CLEAR;
            int bothPoints = rule.addPoints(onePoints, otherPoints);
            left = rule.addPoints(left, otherOnLeft ? bothPoints : onePoints);
            right = rule.addPoints(right, oneOnRight ? bothPoints : otherPoints);

            if (notes == null) return;
            if (oneFault == CLEAR && oneUnit) oneFault = OVERLAY;
            if (otherFault == CLEAR && otherUnit) otherFault = OVERLAY;
            note(one, other, run, oneFault, true, oneOnRight);
            if (isPair) note(other, one, run, otherFault, otherOnLeft, true);
        }

        private boolean isFriend(int address) {
            return land.field(address, FRIENDLY) > land.field(address, ENEMY);
        }

        /** The ground, with the obstacle unless that is soft. */
        private int solidTop(int address) {
            boolean isSoft = rule.limit > 0 && land.field(address, HINDRANCE) > 0;
            return land.ground(address) + (isSoft ? 0 : land.field(address, OBSTACLE));
        }

        /** Of a pair that both fail, the one with more of this blocks; under `both`, the other. */
        private int bulk(int address) {
            return solidTop(address) + 2 * ENDLESS * land.field(address, OPAQUE);
        }

        private int solidFault(int address, int run, int hill) {
            int top = solidTop(address);
            boolean passes =
                    close && top == land.field(address, LEVEL) && top <= Math.max(low, hill);
            int fault = passes ? CLEAR : faultOf(top, run);
            return fault == CLEAR && land.field(address, OPAQUE) > 0 ? OVERLAY : fault;
        }

        /** The points of a hex's soft obstacle and its smoke, where those are in the way. */
        private int softPoints(int address, int run) {
            if (rule.limit == 0) return 0;
            int own = land.field(address, HINDRANCE), smoke = land.field(address, SMOKE_POINTS);
            int foot = land.ground(address);
            if (own > 0 && faultOf(foot + land.field(address, OBSTACLE), run) == CLEAR) own = 0;
            if (smoke > 0 && faultOf(foot + land.field(address, SMOKE_LEVELS), run) == CLEAR) {
                smoke = 0;
            }
            return rule.addPoints(own, smoke);
        }

        /** The sides that the line crosses within a run, and in leaving it. */
        private void crossWalls(int run) {
            int first = firstAt(run, crosses), last = lastAt(run, crosses);
            if (first != last && wallBlocks(first, last, run)) block(WALL, first);
            if (wallBlocks(last, firstAt(run + 1, crosses), run)) block(WALL, last);
        }

        /** The wall along a hexside, and those on the two ways round it. */
        private void goRoundWalls(int first, int last, int run) {
            if (wallBlocks(first, last, run)) block(WALL, first);
            int one = barredWay(first, run), other = barredWay(last, run);
            boolean needsBoth = rule.both && !land.isHole(first) && !land.isHole(last);
            if (needsBoth ? one > 0 && other > 0 : one > 0 || other > 0) {
                block(WALL, one > 0 ? one : other);
            }
        }

        /** The nearer hex of the first wall that blocks the way round through a hex, or 0. */
        private int barredWay(int by, int run) {
            boolean entering = wallBlocks(innerAt(run - 1, 0), by, run - 1);
            boolean leaving = wallBlocks(by, innerAt(run + 1, 0), run);
            return entering ? innerAt(run - 1, 0) : leaving ? by : 0;
        }

        private boolean wallBlocks(int near, int far, int run) {
            int top = land.wallTop(near, far);
            if (top == HOLE) return false;
            boolean own = near == start || far == end; // a unit looks over its own wall
            int fault = own ? CLEAR : faultOf(top, run);
            if (notes != null) {
                LineWall wall = new LineWall();
                wall.near = land.ids[near];
                wall.far = land.ids[far];
                wall.run = run;
                wall.height = land.fields[land.wallField(near, far)];
                wall.top = top;
                wall.own = own;
                wall.blocks = rule.reasons[fault];
                notes.walls.add(wall);
            }
            return fault != CLEAR;
        }

        /** The walk, with nothing skipped, and with notes. */
        Sight look() {
            boolean isInRange = reason == CLEAR;
            notes = new Sight();
            if (!alongSides) crossWalls(0);
            for (int run = 1; run < span; run++) {
                judge(run);
                noteHoles(run);
            }

            int sum = 0;
            for (LineHex passed : notes.line) {
                if (!(left == total() ? passed.onLeft : passed.onRight)) continue;
                int before = sum;
                sum = rule.addPoints(sum, passed.points);
                passed.counted = sum > before && (!rule.greatest || sum == total());
                if (before >= rule.limit || sum < rule.limit) continue;
                if (passed.blocks == null) passed.blocks = rule.reasons[HINDERED];
                block(HINDERED, land.addressOf(passed.id));
            }
            if (!isInRange) reason = OUT_OF_RANGE;
            notes.clear = reason == CLEAR;
            notes.reason = notes.clear ? "clear" : rule.reasons[reason];
            notes.range = span;
            notes.lower = land.ids[start];
            notes.higher = land.ids[end];
            notes.lowerHeight = low;
            notes.higherHeight = low + climb;
            notes.overallSlope = rule.slopeOf(climb, span);
            notes.blocker = isInRange && !notes.clear ? land.ids[blocker] : -1;
            notes.hindrance = total();
            for (LineWall wall : notes.walls) {
                boolean decides =
                        reason == WALL && wall.blocks != null && wall.near == notes.blocker;
                if (decides && notes.wall == null) notes.wall = wall;
            }
            return notes;
        }

        private void note(
                int address, int beside, int run, int fault, boolean onLeft, boolean onRight) {
            int fullTop = land.ground(address) + land.field(address, OBSTACLE);
            LineHex passed = new LineHex();
            passed.id = land.ids[address];
            passed.run = run;
            passed.level = land.field(address, LEVEL);
            passed.top = fault == CLEAR || fault == OVERLAY ? fullTop : solidTop(address);
            passed.slope = rule.slopeOf(passed.top - low, run);
            passed.blocks = rule.reasons[fault];
            passed.beside = beside == address ? -1 : land.ids[beside];
            passed.points = softPoints(address, run);
            passed.onLeft = onLeft;
            passed.onRight = onRight;
            notes.line.add(passed);
        }

        /** The holes crossed. One that has a hex beside it, along a hexside, is left out. */
        private void noteHoles(int run) {
            int within = alongSides ? touches : crosses;
            int first = firstAt(run, within), last = lastAt(run, within);
            if (alongSides && !(land.isHole(first) && land.isHole(last))) return;
            if (land.isHole(first) && land.ids[first] >= 0) notes.holes.add(land.ids[first]);
            if (last != first && land.isHole(last) && land.ids[last] >= 0) {
                notes.holes.add(land.ids[last]);
            }
        }
    }

    // ---- Ids and labels -------------------------------------------------------------------------

    private void checkHex(int id) {
        if (!has(id)) throw new IllegalArgumentException("no such hex: " + id);
    }

    private int position(long col, long row) {
        long x = col - firstCol, y = flip(row - firstRow);
        return x >= 0 && x < cols && y >= 0 && y < rows ? (int) (y * cols + x) : -1;
    }

    private long flip(long y) {
        return rowsRiseUp ? rows - 1 - y : y;
    }

    private long colOf(int id) {
        return (long) firstCol + id % cols;
    }

    private long rowOf(int id) {
        return firstRow + flip(id / cols);
    }

    /** Axial coordinates from id 0: q grows to the right, and r down the page. */
    private int axialQ(int id) {
        return id % cols - (flatTopped ? 0 : (id / cols + shifted) / 2);
    }

    private int axialR(int id) {
        return id / cols - (flatTopped ? (id % cols + shifted) / 2 : 0);
    }

    private static int hexDistance(int dq, int dr) {
        return (Math.abs(dq) + Math.abs(dr) + Math.abs(dq + dr)) / 2;
    }

    private boolean hasOwnLabel(int id) {
        return labels != null && !labels[id].isEmpty();
    }

    private String labelAt(int id) {
        return hasOwnLabel(id) ? labels[id] : twoDigits(colOf(id)) + "." + twoDigits(rowOf(id));
    }

    /** The id of a label with no blanks round it, or -1. */
    private int find(String text) {
        int id = match(text);
        if (!has(id) || !DECIMAL.matcher(text).matches() || labelAt(id).equals(text)) return id;
        if (spellings.contains(text)) return id;
        // 12.3 may be 12.30 that has been through a spreadsheet.
        for (int zeros = 0; zeros < 3; zeros++) {
            text += "0";
            int other = match(text);
            String fraction = text.split("[.,]")[1];
            if (other != id && has(other) && labelAt(other).endsWith(fraction)) return -1;
        }
        return id;
    }

    private int match(String text) {
        String key = labelKey(text);
        if (ids.containsKey(key)) return ids.get(key);
        if (labels == null && DIGITS.matcher(text).matches()) return runTogether(text);
        if (!PLAIN_KEY.matcher(key).matches()) return -1;
        int point = key.indexOf('.');
        int id = position(number(key, 0, point), number(key, point + 1, key.length()));
        // A hex with a label of its own has no other: on joined sheets, 12.34 would mislead.
        return id >= 0 && hasOwnLabel(id) ? -1 : id;
    }

    /** The one id whose label is these digits without its point, as boards print them: 0505. */
    private int runTogether(String digits) {
        int found = -1, count = 0;
        for (int at = 2; at < digits.length() - 1; at++) {
            int id = position(number(digits, 0, at), number(digits, at, digits.length()));
            if (id < 0 || !labelAt(id).replace(".", "").equals(digits)) continue;
            found = id;
            count++;
        }
        return count == 1 ? found : -1;
    }

    private static final String BLANK = "[\\s\\p{Z}]";
    private static final Pattern BLANKS = Pattern.compile(BLANK + "+");
    private static final Pattern OUTER_BLANKS = Pattern.compile("^" + BLANK + "+|" + BLANK + "+$");
    private static final Pattern GAP = Pattern.compile("(?<=\\d)" + BLANK + "+(?=\\d)");
    private static final Pattern SEPARATOR = Pattern.compile("(?<=\\d)[-\u2013.,:/_](?=-?\\d)");
    private static final Pattern LEADING_ZEROS = Pattern.compile("(?<!\\d)0+(?=\\d)");
    private static final Pattern PLAIN_KEY = Pattern.compile("-?\\d{1,10}\\.-?\\d{1,10}");
    private static final Pattern DECIMAL = Pattern.compile("-?\\d+[.,]\\d+");
    private static final Pattern DIGITS = Pattern.compile("\\d{4,12}");

    /** What is left once case, spaces, leading zeros and the style of separator are gone. */
    private static String labelKey(String label) {
        String squeezed = BLANKS.matcher(GAP.matcher(label).replaceAll(".")).replaceAll("");
        String pointed = SEPARATOR.matcher(squeezed).replaceAll(".");
        return LEADING_ZEROS.matcher(pointed).replaceAll("").toLowerCase(Locale.ROOT);
    }

    private static long number(String text, int start, int end) {
        return Long.parseLong(text.substring(start, end));
    }

    private static String twoDigits(long number) {
        return (number >= 0 && number < 10 ? "0" : "") + number;
    }

    // ---- The matrix -----------------------------------------------------------------------------

    // The fields of a tier's record.
    private static final int START = 0, TOP = 8, LEFT = 12, HEIGHT = 16, WIDTH = 20, PRESENT = 24;

    // Where the two shared blocks begin, and the first word after them.
    private static final int EMPTY = 0, FULL = 2, SHARED = 68;

    /** Where one tier comes in the index of another, or -1 if it is outside the rectangle. */
    private int slot(int from, int to) {
        int tile = to / layers, width = field(from, WIDTH);
        int dy = tile / across - field(from, TOP), dx = tile % across - field(from, LEFT);
        boolean inside = dy >= 0 && dy < field(from, HEIGHT) && dx >= 0 && dx < width;
        return inside ? (dy * width + dx) * layers + to % layers : -1;
    }

    /** The word at which the block of two tiers begins. The lesser tier comes first. */
    private long packedBlock(int from, int to) {
        int slot = slot(from, to);
        long start = start(from), group = slot < 0 ? 0 : word(start + slot / 32);
        if (!bit(group, slot % 32)) return EMPTY;
        long half = 2 * start + (group >>> 32) + rank(group, slot % 32);
        requireInQuery(half / 2 < wordCount);
        long entry = file.u32(words + 4 * half);
        requireInQuery(entry <= start);
        return entry == 0 ? FULL : start - entry;
    }

    private boolean packedBit(long block, int row, int col) {
        long rowMask = word(block), colMask = word(block + 1);
        if (!bit(rowMask, row) || !bit(colMask, col)) return false;
        int n = rank(rowMask, row) * Long.bitCount(colMask) + rank(colMask, col);
        requireInQuery(block + 2 + n / 64 < wordCount);
        return bit(word(block + 2 + n / 64), n % 64);
    }

    /** What a place of one tier sees in another: a row of their block, or else a column. */
    private long packedView(int from, int place, int to) {
        boolean column = from > to;
        long block = packedBlock(Math.min(from, to), Math.max(from, to));
        if (block == EMPTY || block == FULL) return block == FULL ? -1 : 0;
        long ours = word(column ? block + 1 : block), theirs = word(column ? block : block + 1);
        if (!bit(ours, place)) return 0;
        int ourCount = Long.bitCount(ours), theirCount = Long.bitCount(theirs);
        requireInQuery(block + 2 + (ourCount * theirCount + 63) / 64 <= wordCount);
        int n = rank(ours, place) * (column ? 1 : theirCount), step = column ? ourCount : 1;
        long view = 0;
        for (; theirs != 0; theirs &= theirs - 1, n += step) {
            view |= Long.lowestOneBit(theirs) * (word(block + 2 + n / 64) >> n % 64 & 1);
        }
        return view;
    }

    private static boolean bit(long bits, int n) {
        return (bits >> n & 1) != 0;
    }

    /** Counts the set bits below bit n. */
    private static int rank(long bits, int n) {
        return Long.bitCount(bits & ((1L << n) - 1));
    }

    private long word(long number) {
        return file.i64(words + 8 * number);
    }

    private int field(int tier, int field) {
        return tiers.getInt(32 * tier + field);
    }

    private long start(int tier) {
        return tiers.getLong(32 * tier + START);
    }

    /** A tier is a tile at one of the stored heights. Layer 0 is the ground. */
    private int tierOf(int id, int layer) {
        return tile(id) * layers + layer;
    }

    private int tile(int id) {
        return id / cols / 8 * across + id % cols / 8;
    }

    private int place(int id) {
        return id / cols % 8 * 8 + id % cols % 8;
    }

    // ---- Opening --------------------------------------------------------------------------------

    private static final long MAGIC = 0x0A534F4C58454889L;
    private static final int NO_MATRIX = 1; // the one feature that this reader knows
    private static final int ANY_SIZE = -1;
    private static final String VERSION_1 =
            "the file is of format version 1; convert it with `hexlos build OLD.h5 -o NEW.h5`";

    private LineOfSight(Bytes file) throws IOException {
        this.file = file;
        checkHeader();
        rows = file.i32(40);
        cols = file.i32(44);
        across = (cols + 7) / 8;
        firstCol = file.i32(52);
        firstRow = file.i32(56);
        rowsRiseUp = file.u32(60) != 0;
        flatTopped = file.u32(48) < 2;
        shifted = (int) (file.u32(48) + (flatTopped ? colOf(0) : rowOf(0)) & 1);
        storedOnly = entryNamed("rule/code") < 0;
        layers = file.u32(96) == NO_MATRIX ? 0 : file.i32(68);
        heights = new int[layers];
        for (int layer = 1; layer < layers; layer++) heights[layer] = (int) height(layer);
        for (int number = 0; file.size <= WHOLE_FILE && number < file.u32(72); number++) {
            checkedDataset(number);
        }

        present = new long[(rows + 7) / 8 * across];
        tiers = layers > 0 ? ByteBuffer.wrap(checkedDataset(0)).order(ByteOrder.LITTLE_ENDIAN)
                           : null;
        words = layers > 0 ? datasetOffset(1) : 0;
        wordCount = layers > 0 ? datasetSize(1) / 8 : 0;
        if (layers > 0) readMatrix();
        else readHoles();
        spellings = new HashSet<>();
        ids = new HashMap<>();
        labels = file.u32(64) != 0 ? readLabels() : null;
        changing = null;
    }

    /** For a game, which shares all but its land. */
    private LineOfSight(LineOfSight from) {
        changing = new Land(from.ruledLand());
        file = from.file;
        rows = from.rows;
        cols = from.cols;
        across = from.across;
        layers = from.layers;
        firstCol = from.firstCol;
        firstRow = from.firstRow;
        shifted = from.shifted;
        heights = from.heights;
        rowsRiseUp = from.rowsRiseUp;
        flatTopped = from.flatTopped;
        storedOnly = from.storedOnly;
        present = from.present;
        tiers = from.tiers;
        words = from.words;
        wordCount = from.wordCount;
        labels = from.labels;
        spellings = from.spellings;
        ids = from.ids;
    }

    private void readMatrix() throws IOException {
        require(tiers.capacity() == 32 * present.length * layers && wordCount >= SHARED);
        for (int n = 0; n < SHARED; n++) require(word(n) == (n < FULL ? 0 : -1));
        for (int tier = 0; tier < present.length * layers; tier++) {
            long top = field(tier, TOP), left = field(tier, LEFT);
            long height = field(tier, HEIGHT), width = field(tier, WIDTH);
            require((start(tier) | top | left | height | width) >= 0);
            require(top + height <= present.length / across && left + width <= across);
            require((height * width * layers + 31) / 32 <= wordCount - start(tier));
            if (tier % layers == 0) present[tier / layers] = tiers.getLong(32 * tier + PRESENT);
        }
    }

    private void readHoles() throws IOException {
        require(!storedOnly);
        Bytes flags = dataset("map/present", size());
        for (int id = 0; id < size(); id++) {
            if (flags.u8(id) != 0) present[tile(id)] |= 1L << place(id);
        }
    }

    private void checkHeader() throws IOException {
        require(file.size >= 8 && file.i64(0) == MAGIC, "not a hexlos file");
        require(file.size >= 4096, "the file is truncated");
        long version = file.u32(8);
        require(version <= 2, "the file is newer than this reader");
        require(version != 0);
        require(version != 1, VERSION_1);
        long length = file.i64(32);
        require(length != 0, "the file is unfinished");
        require(crc32(file.slice(16, 4080)) == file.u32(12));
        require(file.u32(96) <= NO_MATRIX, "the file is newer than this reader");
        require(within(68, 1, 8) && height(0) == 0);
        for (int layer = 1; layer < file.u32(68); layer++) {
            require(height(layer) > height(layer - 1));
        }
        require(within(40, 1, 4096) && within(44, 1, 4096) && within(48, 0, 3));
        require(within(72, 3, 62));
        require(length > 0 && length <= file.size, "the file is truncated");
    }

    private long height(int layer) {
        return file.u32(80 + 2 * layer) & 0xFFFF;
    }

    private boolean within(int at, int least, int most) {
        return file.u32(at) >= least && file.u32(at) <= most;
    }

    private long datasetSize(int number) {
        return file.i64(128 + 64 * number + 8);
    }

    private long datasetOffset(int number) throws IOException {
        long offset = file.i64(128 + 64 * number), size = datasetSize(number);
        require(offset >= 4096 && size >= 0 && size <= file.i64(32) - offset);
        require(size < 1024
                        || file.i64(offset - 16) == file.i64(16)
                                && file.i64(offset - 8) == file.i64(24),
                "the file's datasets are moved or damaged");
        return offset;
    }

    /** Returns the label of each id, and fills {@code ids}. */
    private String[] readLabels() throws IOException {
        Json meta = new Json(dataset("meta", ANY_SIZE));
        Json list = new Json(dataset("map/labels", ANY_SIZE));
        meta.seek("aliases");
        require(meta.take('{'));
        for (boolean first = true; !meta.take('}'); first = false) {
            require(first || meta.take(','));
            String alias = meta.string();
            require(meta.take(':'));
            addName(alias, meta.wholeBelow(size()));
        }
        String[] own = new String[size()];
        for (int id = 0; id < own.length; id++) {
            require(list.take(id == 0 ? '[' : ','));
            own[id] = list.string();
            if (!own[id].isEmpty()) addName(own[id], id);
        }
        require(list.take(']') && list.peek() < 0);
        return own;
    }

    private void addName(String text, int id) {
        spellings.add(text);
        ids.put(labelKey(text), id);
    }

    /** A dataset's number in the directory, or -1. */
    private int entryNamed(String name) {
        byte[] path = (name + '\0').getBytes(StandardCharsets.US_ASCII);
        for (int number = 0; number < Math.min(file.u32(72), 62); number++) {
            if (Arrays.equals(path, file.slice(128 + 64 * number + 24, path.length))) return number;
        }
        return -1;
    }

    /** A checked copy of a dataset, which must have this size. */
    private Bytes dataset(String name, int size) throws IOException {
        int number = entryNamed(name);
        require(number >= 0 && (size == ANY_SIZE || datasetSize(number) == size));
        return new Bytes(checkedDataset(number));
    }

    private byte[] checkedDataset(int number) throws IOException {
        long offset = datasetOffset(number);
        require(datasetSize(number) < Integer.MAX_VALUE);
        byte[] bytes = file.slice(offset, (int) datasetSize(number));
        require(crc32(bytes) == file.u32(128 + 64 * number + 16));
        return bytes;
    }

    private static void require(boolean sound) throws IOException {
        if (!sound) throw damaged();
    }

    private static void require(boolean sound, String otherwise) throws IOException {
        if (!sound) throw new IOException(otherwise);
    }

    private static void requireInQuery(boolean sound) {
        if (!sound) throw new UncheckedIOException("the file is damaged", damaged());
    }

    private static IOException damaged() {
        return new IOException("the file is damaged");
    }

    private static long crc32(byte[] bytes) {
        CRC32 crc = new CRC32();
        crc.update(bytes);
        return crc.getValue();
    }

    /** As much of JSON as labels and terrain need. */
    private static final class Json {
        private final byte[] bytes;
        private int at;

        Json(Bytes dataset) {
            bytes = dataset.slice(0, (int) dataset.size);
        }

        /** Skips blanks. Returns the next character, or -1 at the end. */
        int peek() {
            while (at < bytes.length && (bytes[at] & 255) <= ' ') at++;
            return at < bytes.length ? bytes[at] & 255 : -1;
        }

        boolean take(char character) {
            boolean found = peek() == character;
            at += found ? 1 : 0;
            return found;
        }

        /** Moves to the value of a key of the object that comes next. */
        void seek(String key) throws IOException {
            for (int depth = 0;;) {
                if (peek() != '"') {
                    char mark = next();
                    depth += mark == '{' || mark == '[' ? 1 : mark == '}' || mark == ']' ? -1 : 0;
                } else if (string().equals(key) && depth == 1 && take(':')) {
                    return;
                }
            }
        }

        String string() throws IOException {
            require(take('"'));
            StringBuilder text = new StringBuilder();
            for (char letter; (letter = next()) != '"';) {
                text.append(letter == '\\' ? escape() : letter);
            }
            return text.toString();
        }

        int wholeBelow(int limit) throws IOException {
            require(peek() >= '0' && peek() <= '9');
            int number = 0;
            while (at < bytes.length && bytes[at] >= '0' && bytes[at] <= '9') {
                number = 10 * number + next() - '0';
                require(number < limit);
            }
            return number;
        }

        private char escape() throws IOException {
            char letter = next();
            if (letter != 'u') {
                int which = "\"\\/bfnrt".indexOf(letter);
                require(which >= 0);
                return "\"\\/\b\f\n\r\t".charAt(which);
            }
            int code = 0;
            for (int n = 0; n < 4; n++) {
                int digit = Character.digit(next(), 16);
                require(digit >= 0);
                code = 16 * code + digit;
            }
            return (char) code;
        }

        private char next() throws IOException {
            require(at < bytes.length && bytes[at] >= ' '); // past ASCII, a byte is negative
            return (char) bytes[at++];
        }
    }

    /** A buffer holds under 2 GiB, so this keeps the file in pieces that overlap by a word. */
    private static final class Bytes {
        private static final int PIECE_BITS = 30, PIECE = 1 << PIECE_BITS;

        final long size;
        private final ByteBuffer[] pieces;
        private final boolean isMapped;
        private volatile int checksum; // volatile, so that no loop reads the header only once

        Bytes(byte[] bytes) {
            size = bytes.length;
            pieces = new ByteBuffer[(int) ((size + PIECE - 1) / PIECE)];
            for (int n = 0; n < pieces.length; n++) {
                ByteBuffer piece = ByteBuffer.wrap(bytes, n * PIECE, bytes.length - n * PIECE);
                pieces[n] = piece.slice().order(ByteOrder.LITTLE_ENDIAN);
            }
            isMapped = false;
        }

        Bytes(FileChannel channel) throws IOException {
            size = channel.size();
            pieces = new ByteBuffer[(int) ((size + PIECE - 1) / PIECE)];
            for (int n = 0; n < pieces.length; n++) {
                long start = (long) n * PIECE, length = Math.min(PIECE + 8, size - start);
                pieces[n] = channel.map(FileChannel.MapMode.READ_ONLY, start, length);
                pieces[n].order(ByteOrder.LITTLE_ENDIAN);
            }
            isMapped = size >= 16;
            checksum = isMapped ? i32(12) : 0;
        }

        /** The header is the first thing that a copy over the file replaces. */
        void checkSame() {
            if (isMapped && checksum != i32(12)) {
                String message = "the file was overwritten while open; open it again";
                throw new UncheckedIOException(message, new IOException(message));
            }
        }

        short u8(long at) {
            return (short) (piece(at).get((int) at & (PIECE - 1)) & 255);
        }

        short i16(long at) {
            return piece(at).getShort((int) at & (PIECE - 1));
        }

        int i32(long at) {
            return piece(at).getInt((int) at & (PIECE - 1));
        }

        long u32(long at) {
            return Integer.toUnsignedLong(i32(at));
        }

        long i64(long at) {
            return piece(at).getLong((int) at & (PIECE - 1));
        }

        byte[] slice(long at, int length) {
            byte[] bytes = new byte[length];
            for (int i = 0; i < length; i++, at++) {
                bytes[i] = piece(at).get((int) at & (PIECE - 1));
            }
            return bytes;
        }

        private ByteBuffer piece(long at) {
            return pieces[(int) (at >> PIECE_BITS)];
        }
    }
}
