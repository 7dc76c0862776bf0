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
 * Reads a built hexlos file of any size. Java 8 or later, with no dependencies.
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

    // The fields of a tile's record.
    private static final int START = 0, TOP = 8, LEFT = 12, HEIGHT = 16, WIDTH = 20, PRESENT = 24;

    private final MappedFile file;
    private final int rows, cols, across, down, firstCol, firstRow;
    private final boolean rowsRiseUp, ownLabels;
    private final ByteBuffer tiles;
    private final long index, blocks, blockCount;

    /** Maps the file into memory and checks it. */
    public static LineOfSight open(Path path) throws IOException {
        return new LineOfSight(new MappedFile(path));
    }

    private LineOfSight(MappedFile file) throws IOException {
        this.file = file;
        checkHeader();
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
        blocks = datasetOffset(2);
        long entries = datasetSize(1) / 4;
        blockCount = datasetSize(2) / 512;
        require(datasetSize(0) == 32 * down * across && entries >= 1 && blockCount >= 2);
        byte[] bytes = file.slice(records, 32 * down * across);
        require(crc32(bytes) == file.u32(128 + 16));
        tiles = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        for (int record = 0; record < bytes.length; record += 32) {
            long start = tiles.getLong(record + START);
            long top = tiles.getInt(record + TOP), left = tiles.getInt(record + LEFT);
            long height = tiles.getInt(record + HEIGHT), width = tiles.getInt(record + WIDTH);
            require((start | top | left | height | width) >= 0);
            require(top + height <= down && left + width <= across);
            require(height * width <= entries - start);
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
        return id >= 0
                && id < size()
                && (tiles.getLong(record(id) + PRESENT) >> place(id) & 1) != 0;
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
        int record = record(a), width = tiles.getInt(record + WIDTH);
        int dy = b / cols / 8 - tiles.getInt(record + TOP);
        int dx = b % cols / 8 - tiles.getInt(record + LEFT);
        if (dy < 0 || dy >= tiles.getInt(record + HEIGHT) || dx < 0 || dx >= width) {
            return false;
        }
        long entry = tiles.getLong(record + START) + dy * width + dx;
        return (word(entry, place(a)) >> place(b) & 1) != 0;
    }

    /** The ids that the hex sees. */
    public BitSet viewshed(int a) {
        checkHex(a);
        int record = record(a), from = place(a);
        int top = tiles.getInt(record + TOP), bottom = top + tiles.getInt(record + HEIGHT);
        int left = tiles.getInt(record + LEFT), right = left + tiles.getInt(record + WIDTH);
        long entry = tiles.getLong(record + START);
        BitSet seen = new BitSet(size());
        for (int row = top; row < bottom; row++) {
            for (int col = left; col < right; col++) {
                long bits = word(entry++, from) & tiles.getLong(record(row, col) + PRESENT);
                for (; bits != 0; bits &= bits - 1) {
                    int to = Long.numberOfTrailingZeros(bits);
                    int y = 8 * row + to / 8, x = 8 * col + to % 8;
                    if (y < rows && x < cols) {
                        seen.set(y * cols + x);
                    }
                }
            }
        }
        return seen;
    }

    /** What one place sees in the block that an entry of the index names. */
    private long word(long entry, int place) {
        long block = file.u32(index + 4 * entry);
        if (block >= blockCount) {
            throw new UncheckedIOException("the file is damaged", damaged());
        }
        return file.i64(blocks + 512 * block + 8 * place);
    }

    private int record(int id) {
        return record(id / cols / 8, id % cols / 8);
    }

    private int record(int row, int col) {
        return 32 * (row * across + col);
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
        require(file.u32(8) <= 1, "the file is newer than this reader");
        require(file.u32(8) == 1);
        long length = file.i64(32);
        require(length != 0, "the file is unfinished");
        require(crc32(file.slice(16, 4080)) == file.u32(12));
        require(within(40, 1, 4096) && within(44, 1, 4096) && within(72, 4, 62));
        require(length > 0 && length <= file.size, "the file is truncated");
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
