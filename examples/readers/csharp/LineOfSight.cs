using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Text;
using System.Threading;

namespace Hexlos
{
    /// <summary>
    /// Reads a built hexlos file of any size, of version 1 or 2. C# 6, with no dependencies and no
    /// unsafe code.
    /// <code>
    /// var los = LineOfSight.FromBytes(asset.bytes); // or LineOfSight.Open("ridge.h5")
    /// bool clear = los.Sees(los.Id("12.07"), los.Id("15.09"));
    /// </code>
    /// Any number of threads may share one. A hex that is not on the map, or a height that is not
    /// stored, is an ArgumentException, and a bad file an IOException. The layout of the file is in
    /// docs/format.md.
    /// </summary>
    public sealed class LineOfSight : IDisposable
    {
        const ulong Magic = 0x0A534F4C58454889;

        // In version 2: where the two shared blocks begin, and the first word after them.
        const int Empty = 0, Full = 2, Shared = 68;

        readonly Bytes file;
        readonly int across, down, layers, layout, firstCol, firstRow;
        readonly int[] heights;
        readonly bool rowsRiseUp;
        readonly bool packed; // version 2
        readonly Tier[] tiers;
        readonly long index, words, wordCount;

        // For each id, its own label or ""; empty if all are CC.RR. Then the ids of those labels,
        // and of second labels.
        readonly List<string> labels = new List<string>();
        readonly Dictionary<string, int> ids = new Dictionary<string, int>();

        public int Rows { get; }

        public int Cols { get; }

        /// <summary>Ids run from 0 to Size - 1.</summary>
        public int Size => Rows * Cols;

        /// <summary>The unit heights that are stored, rising from 0.</summary>
        public IReadOnlyList<int> Heights { get; }

        /// <summary>Opens a file, and reads its pages as queries need them.</summary>
        public static LineOfSight Open(string path)
        {
            var sharing = FileShare.Read | FileShare.Delete;
            var stream = new FileStream(path, FileMode.Open, FileAccess.Read, sharing);
            try
            {
                return new LineOfSight(new PagedBytes(stream));
            }
            catch
            {
                stream.Dispose();
                throw;
            }
        }

        /// <summary>Reads a file that is already in memory. It makes no copy.</summary>
        public static LineOfSight FromBytes(byte[] bytes)
        {
            if (bytes == null) throw new ArgumentNullException(nameof(bytes));
            return new LineOfSight(new MemoryBytes(bytes));
        }

        /// <summary>Releases the file that Open opened.</summary>
        public void Dispose() => file.Close();

        /// <summary>Whether the id is a hex, and not a hole or off the map.</summary>
        public bool Has(int id) =>
            id >= 0 && id < Size && Bit(tiers[TierOf(id, 0)].Present, Place(id));

        /// <summary>The id at a column and a row, in the map's own numbers.</summary>
        public int IdAt(int col, int row)
        {
            int id = Position(col, row);
            if (!Has(id)) throw new ArgumentException($"no such hex: column {col}, row {row}");
            return id;
        }

        /// <summary>The id of a label, as the map spells it.</summary>
        public int Id(string label)
        {
            int id;
            if (!ids.TryGetValue(label, out id)) id = PlainId(label);
            if (!Has(id)) throw new ArgumentException($"no such hex: {label}");
            return id;
        }

        /// <summary>The hex's label.</summary>
        public string Label(int id)
        {
            CheckHex(id);
            return HasOwnLabel(id) ? labels[id] : TwoDigits(Col(id)) + "." + TwoDigits(Row(id));
        }

        /// <summary>The number of steps between two hexes.</summary>
        public int Distance(int a, int b)
        {
            CheckHex(a);
            CheckHex(b);
            long dq = AxialQ(b) - AxialQ(a), dr = AxialR(b) - AxialR(a);
            return (int)((Math.Abs(dq) + Math.Abs(dr) + Math.Abs(dq + dr)) / 2);
        }

        /// <summary>Whether the line from one hex to the other is clear.</summary>
        public bool Sees(int a, int b, int fromHeight = 0, int toHeight = 0)
        {
            CheckHex(a);
            CheckHex(b);
            int from = TierOf(a, Layer(fromHeight)), to = TierOf(b, Layer(toHeight));
            if (!packed) return Bit(PlainView(from, Place(a), to), Place(b));
            return from <= to
                ? PackedBit(PackedBlock(from, to), Place(a), Place(b))
                : PackedBit(PackedBlock(to, from), Place(b), Place(a));
        }

        /// <summary>For each id, whether the hex sees it.</summary>
        public bool[] Viewshed(int a, int fromHeight = 0, int toHeight = 0) =>
            SeenBy(new[] { a }, new[] { fromHeight }, toHeight);

        /// <summary>For each id, whether at least one of the units sees it, at height 0.</summary>
        public bool[] SeenBy(IReadOnlyList<int> units) => SeenBy(units, new int[units.Count], 0);

        /// <summary>The same with a height for each unit, and one for what they look for.</summary>
        public bool[] SeenBy(IReadOnlyList<int> units, IReadOnlyList<int> fromHeights, int toHeight)
        {
            var seen = new bool[Size];
            SeenBy(units, fromHeights, toHeight, seen);
            return seen;
        }

        /// <summary>The same into an array of Size, so that a frame makes no garbage.</summary>
        public void SeenBy(
            IReadOnlyList<int> units, IReadOnlyList<int> fromHeights, int toHeight, bool[] seen)
        {
            if (fromHeights.Count != units.Count)
            {
                throw new ArgumentException("each unit needs one height");
            }
            if (seen.Length != Size) throw new ArgumentException($"the array must hold {Size}");
            int toLayer = Layer(toHeight);
            Array.Clear(seen, 0, seen.Length);
            for (int n = 0; n < units.Count; n++)
            {
                AddView(seen, units[n], Layer(fromHeights[n]), toLayer);
            }
        }

        // ---- Sight ------------------------------------------------------------------------------

        /// <summary>A tile at one stored height, and the tiles that its index covers.</summary>
        struct Tier
        {
            public long Start;
            public int Top, Left, Height, Width;
            public ulong Present;
        }

        int TierOf(int id, int layer) => (id / Cols / 8 * across + id % Cols / 8) * layers + layer;

        int Place(int id) => id / Cols % 8 * 8 + id % Cols % 8;

        int Layer(int height)
        {
            for (int layer = 0; layer < layers; layer++)
            {
                if (heights[layer] == height) return layer;
            }
            string stored = string.Join(", ", heights);
            throw new ArgumentException(
                $"the file does not store that height: {height}; it has {stored}");
        }

        void AddView(bool[] seen, int a, int fromLayer, int toLayer)
        {
            CheckHex(a);
            int from = TierOf(a, fromLayer), place = Place(a);
            // In version 2, any earlier tile may store a block with this one.
            Tier reach = packed ? new Tier { Height = down, Width = across } : tiers[from];
            for (int row = reach.Top; row < reach.Top + reach.Height; row++)
            {
                for (int col = reach.Left; col < reach.Left + reach.Width; col++)
                {
                    int ground = (row * across + col) * layers, to = ground + toLayer;
                    ulong bits = packed ? PackedView(from, place, to) : PlainView(from, place, to);
                    for (bits &= tiers[ground].Present; bits != 0; bits &= bits - 1)
                    {
                        int at = Count(LowestBit(bits) - 1);
                        int y = 8 * row + at / 8, x = 8 * col + at % 8;
                        if (y < Rows && x < Cols) seen[y * Cols + x] = true;
                    }
                }
            }
        }

        /// <summary>Where one tier comes in the index of another, or -1 if it does not.</summary>
        int Slot(int from, int to)
        {
            Tier reach = tiers[from];
            int dy = to / layers / across - reach.Top, dx = to / layers % across - reach.Left;
            bool inside = dy >= 0 && dy < reach.Height && dx >= 0 && dx < reach.Width;
            return inside ? (dy * reach.Width + dx) * layers + to % layers : -1;
        }

        /// <summary>Version 1: what a place of one tile sees in another.</summary>
        ulong PlainView(int from, int place, int to)
        {
            int slot = Slot(from, to);
            if (slot < 0) return 0;
            long block = file.U32(index + 4 * (tiers[from].Start + slot));
            Require(block < wordCount / 64);
            return Word(64 * block + place);
        }

        /// <summary>Version 2: the first word of the block of two tiers, lesser first.</summary>
        long PackedBlock(int from, int to)
        {
            int slot = Slot(from, to);
            if (slot < 0) return Empty;
            long start = tiers[from].Start;
            ulong group = Word(start + slot / 32);
            if (!Bit(group, slot % 32)) return Empty;
            long half = 2 * start + (long)(group >> 32) + Rank(group, slot % 32);
            Require(half / 2 < wordCount);
            long entry = file.U32(words + 4 * half);
            Require(entry <= start);
            return entry == 0 ? Full : start - entry;
        }

        bool PackedBit(long block, int row, int col)
        {
            ulong rowMask = Word(block), colMask = Word(block + 1);
            if (!Bit(rowMask, row) || !Bit(colMask, col)) return false;
            int n = Rank(rowMask, row) * Count(colMask) + Rank(colMask, col);
            Require(block + 2 + n / 64 < wordCount);
            return Bit(Word(block + 2 + n / 64), n % 64);
        }

        /// <summary>What a place of one tier sees in another: a block's row or column.</summary>
        ulong PackedView(int from, int place, int to)
        {
            bool column = from > to;
            long block = PackedBlock(Math.Min(from, to), Math.Max(from, to));
            if (block == Empty || block == Full) return block == Full ? ulong.MaxValue : 0;
            ulong ours = Word(column ? block + 1 : block);
            ulong theirs = Word(column ? block : block + 1);
            if (!Bit(ours, place)) return 0;

            int ourCount = Count(ours), theirCount = Count(theirs);
            Require(block + 2 + (ourCount * theirCount + 63) / 64 <= wordCount);
            int n = Rank(ours, place) * (column ? 1 : theirCount), step = column ? ourCount : 1;
            ulong view = 0;
            for (; theirs != 0; theirs &= theirs - 1, n += step)
            {
                if (Bit(Word(block + 2 + n / 64), n % 64)) view |= LowestBit(theirs);
            }
            return view;
        }

        ulong Word(long number) => file.U64(words + 8 * number);

        static bool Bit(ulong bits, int n) => (bits >> n & 1) != 0;

        static ulong LowestBit(ulong bits) => bits & ~(bits - 1);

        /// <summary>Counts the set bits. Unity has no BitOperations.</summary>
        static int Count(ulong bits)
        {
            bits -= bits >> 1 & 0x5555555555555555;
            bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
            bits = (bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F;
            return (int)(unchecked(bits * 0x0101010101010101) >> 56);
        }

        /// <summary>Counts the set bits below bit n.</summary>
        static int Rank(ulong bits, int n) => Count(bits & ((1UL << n) - 1));

        // ---- Ids and labels ---------------------------------------------------------------------

        void CheckHex(int id)
        {
            if (!Has(id)) throw new ArgumentException($"no such hex: {id}");
        }

        int Position(long col, long row)
        {
            long x = col - firstCol, y = Flip(row - firstRow);
            return x >= 0 && x < Cols && y >= 0 && y < Rows ? (int)(y * Cols + x) : -1;
        }

        long Flip(long y) => rowsRiseUp ? Rows - 1 - y : y;

        long Col(int id) => (long)firstCol + id % Cols;

        long Row(int id) => firstRow + Flip(id / Cols);

        long RowDownThePage(int id) => rowsRiseUp ? -Row(id) : Row(id);

        // In the -r layouts q and r change places, which leaves distances the same.
        long AxialQ(int id) => layout < 2 ? Col(id) : RowDownThePage(id);

        long AxialR(int id) =>
            (layout < 2 ? RowDownThePage(id) : Col(id)) - ((AxialQ(id) + layout % 2) >> 1);

        bool HasOwnLabel(int id) => labels.Count > 0 && labels[id] != "";

        int PlainId(string label)
        {
            string[] parts = label.Split('.');
            long col, row;
            if (parts.Length != 2 || !IsNumber(parts[0], out col) || !IsNumber(parts[1], out row))
            {
                return -1;
            }
            int id = Position(col, row);
            // A hex with a label of its own has no other: on joined sheets, 12.34 would mislead.
            return id >= 0 && HasOwnLabel(id) ? -1 : id;
        }

        static bool IsNumber(string text, out long number)
        {
            int first = text.Length > 0 && text[0] == '-' ? 1 : 0;
            number = 0;
            for (int at = first; at < text.Length; at++)
            {
                if (text[at] < '0' || text[at] > '9' || number > uint.MaxValue) return false;
                number = 10 * number + (text[at] - '0');
            }
            if (first == 1) number = -number;
            return text.Length > first;
        }

        static string TwoDigits(long number) =>
            number.ToString(CultureInfo.InvariantCulture).PadLeft(2, '0');

        // ---- Opening ----------------------------------------------------------------------------

        LineOfSight(Bytes file)
        {
            this.file = file;
            CheckHeader();
            packed = file.U32(8) == 2;
            layers = packed ? (int)file.U32(68) : 1;
            Rows = (int)file.U32(40);
            Cols = (int)file.U32(44);
            across = (Cols + 7) / 8;
            down = (Rows + 7) / 8;
            layout = (int)file.U32(48);
            firstCol = unchecked((int)file.U32(52));
            firstRow = unchecked((int)file.U32(56));
            rowsRiseUp = file.U32(60) != 0;
            heights = new int[layers];
            for (int layer = 1; layer < layers; layer++) heights[layer] = StoredHeight(layer);
            Heights = Array.AsReadOnly(heights);

            long records = DatasetOffset(0);
            index = DatasetOffset(1);
            words = DatasetOffset(packed ? 1 : 2);
            wordCount = DatasetSize(packed ? 1 : 2) / 8;
            long room = packed ? wordCount : DatasetSize(1) / 4; // in the units of Start
            Require(DatasetSize(0) == 32 * down * across * layers && room >= 1);
            Require(wordCount >= (packed ? Shared : 128));
            for (int n = 0; packed && n < Shared; n++)
            {
                Require(Word(n) == (n < Full ? 0 : ulong.MaxValue));
            }
            Require(Crc32(records, DatasetSize(0)) == file.U32(128 + 16));
            tiers = new Tier[down * across * layers];
            for (int n = 0; n < tiers.Length; n++) tiers[n] = ReadTier(records + 32 * n, room);
            if (file.U32(64) != 0) ReadLabels();
        }

        void CheckHeader()
        {
            const string Truncated = "the file is truncated";
            const string Newer = "the file is newer than this reader";
            Require(file.Size >= 8 && file.U64(0) == Magic, "not a hexlos file");
            Require(file.Size >= 4096, Truncated);
            uint version = file.U32(8);
            Require(version <= 2, Newer);
            Require(version != 0);
            Require(file.U64(32) != 0, "the file is unfinished");
            Require(Crc32(16, 4080) == file.U32(12));
            if (version == 2)
            {
                Require(file.U32(96) == 0, Newer);
                Require(Within(68, 1, 8) && StoredHeight(0) == 0);
                for (int layer = 1; layer < file.U32(68); layer++)
                {
                    Require(StoredHeight(layer) > StoredHeight(layer - 1));
                }
            }
            Require(Within(40, 1, 4096) && Within(44, 1, 4096) && Within(48, 0, 3));
            Require(Within(72, version == 2 ? 3 : 4, 62));
            Require(file.U64(32) <= (ulong)file.Size, Truncated);
        }

        bool Within(int at, int least, int most) => file.U32(at) >= least && file.U32(at) <= most;

        int StoredHeight(int layer) => (int)(file.U32(80 + 2 * layer) & 0xFFFF);

        long DatasetOffset(int number)
        {
            ulong offset = file.U64(128 + 64 * number), size = file.U64(128 + 64 * number + 8);
            Require(offset >= 4096 && offset <= file.U64(32) && size <= file.U64(32) - offset);
            long at = (long)offset;
            bool stamped = file.U64(at - 16) == file.U64(16) && file.U64(at - 8) == file.U64(24);
            Require(size < 1024 || stamped, "the file's datasets are moved or damaged");
            return at;
        }

        /// <summary>To be asked after DatasetOffset, which checks it.</summary>
        long DatasetSize(int number) => (long)file.U64(128 + 64 * number + 8);

        Tier ReadTier(long record, long room)
        {
            ulong start = file.U64(record);
            long top = file.U32(record + 8), left = file.U32(record + 12);
            long height = file.U32(record + 16), width = file.U32(record + 20);
            Require(top + height <= down && left + width <= across && start <= (ulong)room);
            long slots = height * width * layers;
            Require((packed ? (slots + 31) / 32 : slots) <= room - (long)start);
            return new Tier
            {
                Start = (long)start,
                Top = (int)top,
                Left = (int)left,
                Height = (int)height,
                Width = (int)width,
                Present = file.U64(record + 24),
            };
        }

        void ReadLabels()
        {
            Json meta = FindJson("meta"), list = FindJson("map/labels");
            meta.Seek("aliases");
            Require(meta.Take('{'));
            for (bool first = true; !meta.Take('}'); first = false)
            {
                Require(first || meta.Take(','));
                string alias = meta.Text();
                Require(meta.Take(':'));
                ids[alias] = meta.WholeBelow(Size);
            }
            for (int id = 0; id < Size; id++)
            {
                Require(list.Take(id == 0 ? '[' : ','));
                labels.Add(list.Text());
                if (labels[id] != "") ids[labels[id]] = id;
            }
            Require(list.Take(']') && list.Peek() < 0);
        }

        Json FindJson(string name)
        {
            string path = name + '\0';
            for (int number = 0; ; number++)
            {
                Require(number < file.U32(72));
                int entry = 128 + 64 * number, same = 0;
                while (same < path.Length && file.U8(entry + 24 + same) == path[same]) same++;
                if (same < path.Length) continue;
                long offset = DatasetOffset(number), size = DatasetSize(number);
                Require(Crc32(offset, size) == file.U32(entry + 16));
                return new Json(file, offset, offset + size);
            }
        }

        uint Crc32(long offset, long size)
        {
            var table = new uint[256];
            for (uint n = 0; n < 256; n++)
            {
                uint value = n;
                for (int bit = 0; bit < 8; bit++) value = value >> 1 ^ (value & 1) * 0xEDB88320;
                table[n] = value;
            }
            uint crc = uint.MaxValue;
            for (long at = offset; at < offset + size; at++)
            {
                crc = crc >> 8 ^ table[(crc ^ file.U8(at)) & 255];
            }
            return ~crc;
        }

        static void Require(bool sound, string otherwise = "the file is damaged")
        {
            if (!sound) throw new IOException(otherwise);
        }

        /// <summary>As much of JSON as labels need.</summary>
        sealed class Json
        {
            readonly Bytes file;
            readonly long end;
            long at;

            public Json(Bytes file, long at, long end)
            {
                this.file = file;
                this.at = at;
                this.end = end;
            }

            /// <summary>Skips blanks. Returns the next character, or -1 at the end.</summary>
            public int Peek()
            {
                while (at < end && file.U8(at) <= ' ') at++;
                return at < end ? file.U8(at) : -1;
            }

            public bool Take(char character)
            {
                if (Peek() != character) return false;
                at++;
                return true;
            }

            /// <summary>Moves to the value of a key of the outermost object.</summary>
            public void Seek(string key)
            {
                for (long depth = 0; ;)
                {
                    if (Peek() == '"')
                    {
                        if (Text() == key && depth == 1 && Take(':')) return;
                        continue;
                    }
                    char mark = Next();
                    depth += mark == '{' || mark == '[' ? 1 : mark == '}' || mark == ']' ? -1 : 0;
                }
            }

            public string Text()
            {
                Require(Take('"'));
                var text = new StringBuilder();
                for (char letter; (letter = Next()) != '"';)
                {
                    text.Append(letter == '\\' ? Escape() : letter);
                }
                return text.ToString();
            }

            public int WholeBelow(int limit)
            {
                Require(Peek() >= '0' && Peek() <= '9');
                int number = 0;
                while (at < end && file.U8(at) >= '0' && file.U8(at) <= '9')
                {
                    number = 10 * number + (Next() - '0');
                    Require(number < limit);
                }
                return number;
            }

            char Escape()
            {
                char letter = Next();
                if (letter != 'u') return "\"\\/\b\f\n\r\t"[Among("\"\\/bfnrt", letter)];
                int code = 0;
                for (int n = 0; n < 4; n++)
                {
                    code = 16 * code + Among("0123456789abcdef", char.ToLowerInvariant(Next()));
                }
                return (char)code;
            }

            static int Among(string letters, char letter)
            {
                int which = letters.IndexOf(letter);
                Require(which >= 0);
                return which;
            }

            char Next()
            {
                Require(at < end && file.U8(at) >= ' ' && file.U8(at) <= 127);
                return (char)file.U8(at++);
            }
        }

        // ---- Bytes ------------------------------------------------------------------------------

        abstract class Bytes
        {
            public long Size { get; protected set; }

            /// <summary>An array that holds the word at an offset, and where in it.</summary>
            protected abstract byte[] Find(long at, out int start);

            public virtual void Close() { }

            public byte U8(long at)
            {
                int start;
                return Find(at, out start)[start];
            }

            public uint U32(long at)
            {
                int start;
                return U32(Find(at, out start), start);
            }

            public ulong U64(long at)
            {
                int start;
                byte[] bytes = Find(at, out start);
                return U32(bytes, start) | (ulong)U32(bytes, start + 4) << 32;
            }

            static uint U32(byte[] bytes, int at) =>
                (uint)(bytes[at] | bytes[at + 1] << 8 | bytes[at + 2] << 16)
                | (uint)bytes[at + 3] << 24;
        }

        sealed class MemoryBytes : Bytes
        {
            readonly byte[] bytes;

            public MemoryBytes(byte[] bytes)
            {
                this.bytes = bytes;
                Size = bytes.Length;
            }

            protected override byte[] Find(long at, out int start)
            {
                start = (int)at;
                return bytes;
            }
        }

        /// <summary>
        /// Keeps up to 256 MiB of a file's pages, each in a fixed slot. That asks less of a game's
        /// platform than mapping the file would.
        /// </summary>
        sealed class PagedBytes : Bytes
        {
            const int PageBits = 12, PageSize = 1 << PageBits, MostSlots = 1 << 16;

            readonly Stream stream;
            readonly Page[] slots;

            public PagedBytes(Stream stream)
            {
                this.stream = stream;
                Size = stream.Length;
                slots = new Page[Math.Min(Size / PageSize + 1, MostSlots)];
            }

            public override void Close()
            {
                lock (stream)
                {
                    stream.Dispose();
                    Array.Clear(slots, 0, slots.Length);
                }
            }

            protected override byte[] Find(long at, out int start)
            {
                long number = at >> PageBits;
                int slot = (int)(number & (MostSlots - 1));
                Page page = Volatile.Read(ref slots[slot]);
                if (page == null || page.Number != number)
                {
                    page = Read(number);
                    Volatile.Write(ref slots[slot], page);
                }
                start = (int)(at & (PageSize - 1));
                return page.Content;
            }

            Page Read(long number)
            {
                // With a word to spare, so that one that begins in a page lies whole in it.
                var content = new byte[Math.Min(PageSize + 8, Size - number * PageSize)];
                lock (stream)
                {
                    stream.Position = number * PageSize;
                    for (int done = 0, count; done < content.Length; done += count)
                    {
                        count = stream.Read(content, done, content.Length - done);
                        Require(count > 0, "the file is truncated");
                    }
                }
                return new Page(number, content);
            }

            /// <summary>Never changed, so threads read it with no lock.</summary>
            sealed class Page
            {
                public readonly long Number;
                public readonly byte[] Content;

                public Page(long number, byte[] content)
                {
                    Number = number;
                    Content = content;
                }
            }
        }
    }
}
