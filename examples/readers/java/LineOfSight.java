import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

/**
 * Reads a built hexlos file of any size, of version 1 or 2. Java 8 or later, with no dependencies.
 *
 * <pre>
 * LineOfSight los = LineOfSight.open(Paths.get("ridge.h5"));
 * boolean clear = los.sees(los.id("12.07"), los.id("15.09"));
 * </pre>
 *
 * <p>Any number of threads may share one. A query throws IllegalArgumentException for a hex that
 * is not on the map or a height that is not stored, and UncheckedIOException if it meets damage.
 * The garbage collector releases the file. Its layout is in docs/format.md.
 */
public final class LineOfSight {
    private static final long MAGIC = 0x0A534F4C58454889L;
    private static final Pattern LABEL = Pattern.compile("(-?0*\\d{1,10})\\.(-?0*\\d{1,10})");

    // The fields of a tier's record.
    private static final int START = 0, TOP = 8, LEFT = 12, HEIGHT = 16, WIDTH = 20, PRESENT = 24;

    // In version 2: where the two shared blocks begin, and the first word after them.
    private static final int EMPTY = 0, FULL = 2, SHARED = 68;

    private final Bytes file;
    private final int rows, cols, across, down, layers, layout, firstCol, firstRow;
    private final int[] heights;
    private final boolean rowsRiseUp;
    private final String[] labels; // for each id, its own label or ""; null if all are CC.RR
    private final Map<String, Integer> ids = new HashMap<>(); // of those, and of second labels
    private final boolean packed; // version 2
    private final ByteBuffer tiers;
    private final long index, words, wordCount;

    /** Maps the file into memory and checks it. */
    public static LineOfSight open(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            Cutter mapper = (at, size) -> channel.map(FileChannel.MapMode.READ_ONLY, at, size);
            return new LineOfSight(new Bytes(channel.size(), mapper));
        }
    }

    /** Reads a file that is already in memory. It makes no copy. */
    public static LineOfSight fromBytes(byte[] bytes) throws IOException {
        Cutter wrapper = (at, size) -> ByteBuffer.wrap(bytes, (int) at, size).slice();
        return new LineOfSight(new Bytes(bytes.length, wrapper));
    }

    /** Reads a stream of under 2 GiB, such as a resource in a JAR, to its end, and closes it. */
    public static LineOfSight fromStream(InputStream stream) throws IOException {
        if (stream == null) { // as getResourceAsStream gives for a wrong name
            throw new FileNotFoundException("no such resource: the stream is null");
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (InputStream source = stream) {
            byte[] buffer = new byte[1 << 16];
            for (int count; (count = source.read(buffer)) >= 0; ) {
                bytes.write(buffer, 0, count);
            }
        }
        return fromBytes(bytes.toByteArray());
    }

    private LineOfSight(Bytes file) throws IOException {
        this.file = file;
        checkHeader();
        packed = file.u32(8) == 2;
        layers = packed ? (int) file.u32(68) : 1;
        rows = (int) file.u32(40);
        cols = (int) file.u32(44);
        across = (cols + 7) / 8;
        down = (rows + 7) / 8;
        firstCol = (int) file.u32(52);
        firstRow = (int) file.u32(56);
        rowsRiseUp = file.u32(60) != 0;
        layout = (int) file.u32(48);
        heights = new int[layers];
        for (int layer = 1; layer < layers; layer++) {
            heights[layer] = (int) height(layer);
        }

        long records = datasetOffset(0);
        index = datasetOffset(1);
        words = datasetOffset(packed ? 1 : 2);
        wordCount = datasetSize(packed ? 1 : 2) / 8;
        long room = packed ? wordCount : datasetSize(1) / 4; // in the units of `start`
        require(datasetSize(0) == 32 * down * across * layers && room >= 1);
        require(wordCount >= (packed ? SHARED : 128));
        for (int n = 0; packed && n < SHARED; n++) {
            require(word(n) == (n < FULL ? 0 : -1));
        }
        byte[] bytes = file.slice(records, (int) datasetSize(0));
        require(crc32(bytes) == file.u32(128 + 16));
        tiers = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        for (int record = 0; record < bytes.length; record += 32) {
            long start = tiers.getLong(record + START);
            long top = tiers.getInt(record + TOP), left = tiers.getInt(record + LEFT);
            long height = tiers.getInt(record + HEIGHT), width = tiers.getInt(record + WIDTH);
            require((start | top | left | height | width) >= 0);
            require(top + height <= down && left + width <= across);
            long slots = height * width * layers;
            require((packed ? (slots + 31) / 32 : slots) <= room - start);
        }
        labels = file.u32(64) != 0 ? readLabels() : null;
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

    /** The unit heights that are stored, rising from 0. */
    public int[] heights() {
        return heights.clone();
    }

    /** Whether the id is a hex, and not a hole or off the map. */
    public boolean has(int id) {
        return id >= 0 && id < size() && bit(present(tile(id)), place(id));
    }

    /** The id at a column and a row, in the map's own numbers. */
    public int idAt(int col, int row) {
        int id = position(col, row);
        if (!has(id)) {
            throw new IllegalArgumentException("no such hex: column " + col + ", row " + row);
        }
        return id;
    }

    /** The id of a label, as the map spells it. */
    public int id(String label) {
        Integer named = ids.get(label);
        int id = named != null ? named : plainId(label);
        if (!has(id)) {
            throw new IllegalArgumentException("no such hex: " + label);
        }
        return id;
    }

    /** The hex's label. */
    public String label(int id) {
        checkHex(id);
        return hasOwnLabel(id)
                ? labels[id]
                : String.format(Locale.ROOT, "%02d.%02d", col(id), row(id));
    }

    /** The number of steps between two hexes. */
    public int distance(int a, int b) {
        checkHex(a);
        checkHex(b);
        long dq = axialQ(b) - axialQ(a), dr = axialR(b) - axialR(a);
        return (int) ((Math.abs(dq) + Math.abs(dr) + Math.abs(dq + dr)) / 2);
    }

    /** Whether the line from one hex to the other is clear, at height 0. */
    public boolean sees(int a, int b) {
        return sees(a, b, 0, 0);
    }

    /** The same for units of these heights. */
    public boolean sees(int a, int b, int fromHeight, int toHeight) {
        checkHex(a);
        checkHex(b);
        int from = tier(tile(a), layer(fromHeight)), to = tier(tile(b), layer(toHeight));
        if (!packed) {
            return bit(plainView(from, place(a), to), place(b));
        }
        return from <= to
                ? packedBit(packedBlock(from, to), place(a), place(b))
                : packedBit(packedBlock(to, from), place(b), place(a));
    }

    /** The ids that the hex sees, at height 0. */
    public BitSet viewshed(int a) {
        return viewshed(a, 0, 0);
    }

    /** The same for units of these heights. */
    public BitSet viewshed(int a, int fromHeight, int toHeight) {
        return seenBy(new int[] {a}, new int[] {fromHeight}, toHeight);
    }

    /** The ids that at least one of the units sees, at height 0. */
    public BitSet seenBy(int[] units) {
        return seenBy(units, new int[units.length], 0);
    }

    /** The same with a height for each unit, and one for what they look for. */
    public BitSet seenBy(int[] units, int[] fromHeights, int toHeight) {
        if (fromHeights.length != units.length) {
            throw new IllegalArgumentException("each unit needs one height");
        }
        int toLayer = layer(toHeight);
        BitSet seen = new BitSet(size());
        for (int n = 0; n < units.length; n++) {
            addView(seen, units[n], layer(fromHeights[n]), toLayer);
        }
        return seen;
    }

    private void addView(BitSet seen, int a, int fromLayer, int toLayer) {
        checkHex(a);
        int from = tier(tile(a), fromLayer), place = place(a);
        // In version 2, any earlier tile may store a block with this one.
        int top = packed ? 0 : field(from, TOP), left = packed ? 0 : field(from, LEFT);
        int bottom = packed ? down : top + field(from, HEIGHT);
        int right = packed ? across : left + field(from, WIDTH);
        for (int row = top; row < bottom; row++) {
            for (int col = left; col < right; col++) {
                int tile = row * across + col, to = tier(tile, toLayer);
                long bits = packed ? packedView(from, place, to) : plainView(from, place, to);
                bits &= present(tile);
                for (; bits != 0; bits &= bits - 1) {
                    int at = Long.numberOfTrailingZeros(bits);
                    int y = 8 * row + at / 8, x = 8 * col + at % 8;
                    if (y < rows && x < cols) {
                        seen.set(y * cols + x);
                    }
                }
            }
        }
    }

    /** Where one tier comes in the index of another, or -1 if it is outside the rectangle. */
    private int slot(int from, int to) {
        int tile = to / layers, width = field(from, WIDTH);
        int dy = tile / across - field(from, TOP), dx = tile % across - field(from, LEFT);
        boolean inside = dy >= 0 && dy < field(from, HEIGHT) && dx >= 0 && dx < width;
        return inside ? (dy * width + dx) * layers + to % layers : -1;
    }

    /** Version 1: what a place of one tile sees in another. */
    private long plainView(int from, int place, int to) {
        int slot = slot(from, to);
        if (slot < 0) {
            return 0;
        }
        long block = file.u32(index + 4 * (start(from) + slot));
        requireInQuery(block < wordCount / 64);
        return word(64 * block + place);
    }

    /** Version 2: the word at which the block of two tiers begins. The lesser tier comes first. */
    private long packedBlock(int from, int to) {
        int slot = slot(from, to);
        long start = start(from), group = slot < 0 ? 0 : word(start + slot / 32);
        if (!bit(group, slot % 32)) {
            return EMPTY;
        }
        long half = 2 * start + (group >>> 32) + rank(group, slot % 32);
        requireInQuery(half / 2 < wordCount);
        long entry = file.u32(words + 4 * half);
        requireInQuery(entry <= start);
        return entry == 0 ? FULL : start - entry;
    }

    private boolean packedBit(long block, int row, int col) {
        long rowMask = word(block), colMask = word(block + 1);
        if (!bit(rowMask, row) || !bit(colMask, col)) {
            return false;
        }
        int n = rank(rowMask, row) * Long.bitCount(colMask) + rank(colMask, col);
        requireInQuery(block + 2 + n / 64 < wordCount);
        return bit(word(block + 2 + n / 64), n % 64);
    }

    /** What a place of one tier sees in another: a row of their block, or else a column. */
    private long packedView(int from, int place, int to) {
        boolean column = from > to;
        long block = packedBlock(Math.min(from, to), Math.max(from, to));
        if (block == EMPTY || block == FULL) {
            return block == FULL ? -1 : 0;
        }
        long ours = word(column ? block + 1 : block), theirs = word(column ? block : block + 1);
        if (!bit(ours, place)) {
            return 0;
        }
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

    private long present(int tile) {
        return tiers.getLong(32 * tier(tile, 0) + PRESENT);
    }

    /** A tier is a tile at one of the stored heights. Layer 0 is the ground. */
    private int tier(int tile, int layer) {
        return tile * layers + layer;
    }

    private int tile(int id) {
        return id / cols / 8 * across + id % cols / 8;
    }

    private int place(int id) {
        return id / cols % 8 * 8 + id % cols % 8;
    }

    private int position(long col, long row) {
        long x = col - firstCol, y = flip(row - firstRow);
        return x >= 0 && x < cols && y >= 0 && y < rows ? (int) (y * cols + x) : -1;
    }

    private int layer(int height) {
        for (int layer = 0; layer < layers; layer++) {
            if (heights[layer] == height) {
                return layer;
            }
        }
        String stored = Arrays.toString(heights);
        throw new IllegalArgumentException(
                "the file does not store that height: " + height + "; it has " + stored);
    }

    private int plainId(String label) {
        Matcher numbers = LABEL.matcher(label);
        if (!numbers.matches()) {
            return -1;
        }
        int id = position(Long.parseLong(numbers.group(1)), Long.parseLong(numbers.group(2)));
        // A hex with a label of its own has no other: on joined sheets, 12.34 would mislead.
        return id >= 0 && hasOwnLabel(id) ? -1 : id;
    }

    private boolean hasOwnLabel(int id) {
        return labels != null && !labels[id].isEmpty();
    }

    private long col(int id) {
        return (long) firstCol + id % cols;
    }

    private long row(int id) {
        return firstRow + flip(id / cols);
    }

    private long rowDownThePage(int id) {
        return rowsRiseUp ? -row(id) : row(id);
    }

    /** In the -r layouts q and r change places, which leaves distances the same. */
    private long axialQ(int id) {
        return layout < 2 ? col(id) : rowDownThePage(id);
    }

    private long axialR(int id) {
        return (layout < 2 ? rowDownThePage(id) : col(id)) - ((axialQ(id) + layout % 2) >> 1);
    }

    private long flip(long y) {
        return rowsRiseUp ? rows - 1 - y : y;
    }

    private void checkHex(int id) {
        if (!has(id)) {
            throw new IllegalArgumentException("no such hex: " + id);
        }
    }

    private void checkHeader() throws IOException {
        require(file.size >= 8 && file.i64(0) == MAGIC, "not a hexlos file");
        require(file.size >= 4096, "the file is truncated");
        long version = file.u32(8);
        require(version <= 2, "the file is newer than this reader");
        require(version != 0);
        long length = file.i64(32);
        require(length != 0, "the file is unfinished");
        require(crc32(file.slice(16, 4080)) == file.u32(12));
        if (version == 2) {
            require(file.u32(96) == 0, "the file is newer than this reader");
            require(within(68, 1, 8) && height(0) == 0);
            for (int layer = 1; layer < file.u32(68); layer++) {
                require(height(layer) > height(layer - 1));
            }
        }
        require(within(40, 1, 4096) && within(44, 1, 4096) && within(48, 0, 3));
        require(within(72, version == 2 ? 3 : 4, 62));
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
        require(
                size < 1024
                        || file.i64(offset - 16) == file.i64(16)
                                && file.i64(offset - 8) == file.i64(24),
                "the file's datasets are moved or damaged");
        return offset;
    }

    /** Returns the label of each id, and fills {@code ids}. */
    private String[] readLabels() throws IOException {
        Json meta = json("meta"), list = json("map/labels");
        meta.seek("aliases");
        require(meta.take('{'));
        for (boolean first = true; !meta.take('}'); first = false) {
            require(first || meta.take(','));
            String alias = meta.string();
            require(meta.take(':'));
            ids.put(alias, meta.wholeBelow(size()));
        }
        String[] own = new String[size()];
        for (int id = 0; id < own.length; id++) {
            require(list.take(id == 0 ? '[' : ','));
            own[id] = list.string();
            if (!own[id].isEmpty()) {
                ids.put(own[id], id);
            }
        }
        require(list.take(']') && list.peek() < 0);
        return own;
    }

    private Json json(String name) throws IOException {
        byte[] path = (name + '\0').getBytes(StandardCharsets.US_ASCII);
        for (int number = 0; number < file.u32(72); number++) {
            int entry = 128 + 64 * number;
            if (Arrays.equals(path, file.slice(entry + 24, path.length))) {
                long offset = datasetOffset(number);
                require(datasetSize(number) < Integer.MAX_VALUE);
                byte[] bytes = file.slice(offset, (int) datasetSize(number));
                require(crc32(bytes) == file.u32(entry + 16));
                return new Json(bytes);
            }
        }
        throw damaged();
    }

    private static void require(boolean sound) throws IOException {
        if (!sound) {
            throw damaged();
        }
    }

    private static void require(boolean sound, String otherwise) throws IOException {
        if (!sound) {
            throw new IOException(otherwise);
        }
    }

    private static void requireInQuery(boolean sound) {
        if (!sound) {
            throw new UncheckedIOException("the file is damaged", damaged());
        }
    }

    private static IOException damaged() {
        return new IOException("the file is damaged");
    }

    private static long crc32(byte[] bytes) {
        CRC32 crc = new CRC32();
        crc.update(bytes);
        return crc.getValue();
    }

    /** As much of JSON as labels need. */
    private static final class Json {
        private final byte[] bytes;
        private int at;

        Json(byte[] bytes) {
            this.bytes = bytes;
        }

        /** Skips blanks. Returns the next character, or -1 at the end. */
        int peek() {
            while (at < bytes.length && (bytes[at] & 255) <= ' ') {
                at++;
            }
            return at < bytes.length ? bytes[at] & 255 : -1;
        }

        boolean take(char character) {
            boolean found = peek() == character;
            at += found ? 1 : 0;
            return found;
        }

        /** Moves to the value of a key of the outermost object. */
        void seek(String key) throws IOException {
            for (int depth = 0; ; ) {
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
            for (char letter; (letter = next()) != '"'; ) {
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

    private interface Cutter {
        ByteBuffer cut(long at, int size) throws IOException;
    }

    /** A buffer holds under 2 GiB, so this keeps the file in pieces that overlap by a word. */
    private static final class Bytes {
        private static final int PIECE_BITS = 30, PIECE = 1 << PIECE_BITS;

        final long size;
        private final ByteBuffer[] pieces;

        Bytes(long size, Cutter cutter) throws IOException {
            this.size = size;
            pieces = new ByteBuffer[(int) ((size + PIECE - 1) / PIECE)];
            for (int i = 0; i < pieces.length; i++) {
                long start = (long) i * PIECE;
                pieces[i] = cutter.cut(start, (int) Math.min(PIECE + 8, size - start));
                pieces[i].order(ByteOrder.LITTLE_ENDIAN);
            }
        }

        long u32(long at) {
            return Integer.toUnsignedLong(piece(at).getInt((int) at & (PIECE - 1)));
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
