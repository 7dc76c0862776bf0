import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Locale;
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
 * is not on the map, and UncheckedIOException if it meets damage. The garbage collector releases
 * the file. Its layout is in docs/format.md.
 */
public final class LineOfSight {
    private static final long MAGIC = 0x0A534F4C58454889L;
    private static final Pattern LABEL = Pattern.compile("(-?0*\\d{1,10})\\.(-?0*\\d{1,10})");

    // The fields of a tier's record.
    private static final int START = 0, TOP = 8, LEFT = 12, HEIGHT = 16, WIDTH = 20, PRESENT = 24;

    // In version 2: where the two shared blocks begin, and the first word after them.
    private static final int EMPTY = 0, FULL = 2, SHARED = 68;

    private final MappedFile file;
    private final int rows, cols, across, down, layers, firstCol, firstRow;
    private final boolean rowsRiseUp, ownLabels;
    private final boolean packed; // version 2
    private final ByteBuffer tiers;
    private final long index, words, wordCount;

    /** Maps the file into memory and checks it. */
    public static LineOfSight open(Path path) throws IOException {
        return new LineOfSight(new MappedFile(path));
    }

    private LineOfSight(MappedFile file) throws IOException {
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
        ownLabels = file.u32(64) != 0;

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

    /** The id of a CC.RR label. */
    public int id(String label) {
        requirePlainLabels();
        Matcher numbers = LABEL.matcher(label);
        if (numbers.matches()) {
            int id = position(Long.parseLong(numbers.group(1)), Long.parseLong(numbers.group(2)));
            if (has(id)) {
                return id;
            }
        }
        throw new IllegalArgumentException("no such hex: " + label);
    }

    /** The hex's CC.RR label. */
    public String label(int id) {
        requirePlainLabels();
        checkHex(id);
        long col = (long) firstCol + id % cols, row = firstRow + flip(id / cols);
        return String.format(Locale.ROOT, "%02d.%02d", col, row);
    }

    /** Whether the line from one hex to the other is clear. */
    public boolean sees(int a, int b) {
        checkHex(a);
        checkHex(b);
        int from = tier(tile(a), 0), to = tier(tile(b), 0);
        if (!packed) {
            return bit(plainView(from, place(a), to), place(b));
        }
        return from <= to
                ? packedBit(packedBlock(from, to), place(a), place(b))
                : packedBit(packedBlock(to, from), place(b), place(a));
    }

    /** The ids that the hex sees. */
    public BitSet viewshed(int a) {
        checkHex(a);
        int from = tier(tile(a), 0), place = place(a);
        // In version 2, any earlier tile may store a block with this one.
        int top = packed ? 0 : field(from, TOP), left = packed ? 0 : field(from, LEFT);
        int bottom = packed ? down : top + field(from, HEIGHT);
        int right = packed ? across : left + field(from, WIDTH);
        BitSet seen = new BitSet(size());
        for (int row = top; row < bottom; row++) {
            for (int col = left; col < right; col++) {
                int tile = row * across + col, to = tier(tile, 0);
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
        return seen;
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

    private void requirePlainLabels() {
        if (ownLabels) {
            throw new IllegalArgumentException(
                    "this map has labels of its own; use ids, or columns and rows");
        }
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
        require(within(40, 1, 4096) && within(44, 1, 4096) && within(72, version == 2 ? 3 : 4, 62));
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

    /** A buffer holds under 2 GiB, so this maps the file in pieces that overlap by a word. */
    private static final class MappedFile {
        private static final int PIECE_BITS = 30, PIECE = 1 << PIECE_BITS;

        final long size;
        private final ByteBuffer[] pieces;

        MappedFile(Path path) throws IOException {
            try (FileChannel channel = FileChannel.open(path)) {
                size = channel.size();
                pieces = new ByteBuffer[(int) ((size + PIECE - 1) / PIECE)];
                for (int i = 0; i < pieces.length; i++) {
                    long start = (long) i * PIECE, length = Math.min(PIECE + 8, size - start);
                    pieces[i] = channel.map(FileChannel.MapMode.READ_ONLY, start, length);
                    pieces[i].order(ByteOrder.LITTLE_ENDIAN);
                }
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
