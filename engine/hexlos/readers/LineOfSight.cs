using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;
using System.Text.RegularExpressions;
using System.Threading;

namespace Hexlos
{
    /// <summary>
    /// Line of sight from a built hexlos file. C# 6, with no dependencies and no unsafe code.
    /// <code>
    /// var los = LineOfSight.FromBytes(asset.bytes); // or LineOfSight.Open("ridge.h5")
    /// bool clear = los.Sees(los.Id("12.07"), los.Id("15.09"));
    /// </code>
    /// Any number of threads may share one. A bad hex or value is an ArgumentException, and a bad
    /// file an IOException. The rule is in docs/rules.md, and the layout of the file in
    /// docs/format.md. The JavaScript, C and Java readers have the same sections: change all four
    /// alike.
    /// </summary>
    public class LineOfSight : IDisposable
    {
        const int Blocked = -1; // in place of a line's points
        const int NotStored = -1; // in place of a stored bit, or a layer
        const int MaxHeight = 16000;
        const int MaxLevels = 2 * MaxHeight; // of a unit, an obstacle, smoke or a wall
        const int WholeFile = 32 << 20; // up to this size, a file is read and checked on opening
        const string WhyStoredOnly =
            "It is peak-to-peak, or from an older hexlos and needs `hexlos build OLD.h5 -o NEW.h5`";

        readonly Bytes file;
        readonly int across, layers, firstCol, firstRow;
        readonly int shifted; // 1 if the first line of hexes lies further along than the second
        readonly int[] heights;
        readonly bool rowsRiseUp, flatTopped;
        readonly ulong[] present; // for each tile, a bit for each hex
        readonly Tier[] tiers;
        readonly long words, wordCount;
        readonly string[] labels; // for each id, its own label or ""; null if all are CC.RR
        readonly HashSet<string> spellings = new HashSet<string>(); // those, and second labels
        readonly Dictionary<string, int> ids = new Dictionary<string, int>(); // by their keys
        readonly Land changing; // a game's land, or null
        volatile Land built; // the file's, once a query has needed it

        // ---- Queries ----------------------------------------------------------------------------

        public int Rows { get; }

        public int Cols { get; }

        /// <summary>Ids run from 0 to Size - 1.</summary>
        public int Size => Rows * Cols;

        /// <summary>The unit heights that are stored, rising from 0. Others are walked.</summary>
        public IReadOnlyList<int> Heights { get; }

        /// <summary>If so, there are no other heights, and no Hindrance, Explain or Live.</summary>
        public bool StoredOnly { get; }

        /// <summary>Reads a file of up to 32 MiB, or a larger one's pages as needed.</summary>
        public static LineOfSight Open(string path)
        {
            if (new FileInfo(path).Length <= WholeFile) return FromBytes(File.ReadAllBytes(path));
            var sharing = FileShare.Read | FileShare.Delete;
            var stream =
                new FileStream(path, FileMode.Open, FileAccess.Read, sharing, 1); // unbuffered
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
        public void Dispose()
        {
            if (changing == null) file.Close();
        }

        /// <summary>Whether the id is a hex, and not a hole or off the map.</summary>
        public bool Has(int id) => id >= 0 && id < Size && Bit(present[Tile(id)], Place(id));

        /// <summary>The id at a column and a row, in the map's own numbers.</summary>
        public int IdAt(int col, int row)
        {
            int id = Position(col, row);
            if (!Has(id)) throw new ArgumentException($"no such hex: column {col}, row {row}");
            return id;
        }

        /// <summary>The id of a label.</summary>
        public int Id(string label)
        {
            int id = Find(label.Trim());
            if (!Has(id)) throw new ArgumentException($"no such hex: {label}");
            return id;
        }

        /// <summary>The hex's label.</summary>
        public string Label(int id)
        {
            CheckHex(id);
            return LabelAt(id);
        }

        /// <summary>The number of steps between two hexes.</summary>
        public int Distance(int a, int b)
        {
            CheckHex(a);
            CheckHex(b);
            return HexDistance(AxialQ(b) - AxialQ(a), AxialR(b) - AxialR(a));
        }

        /// <summary>The ids of up to six hexes, clockwise from up the page.</summary>
        public int[] Neighbours(int id)
        {
            CheckHex(id);
            Land land = CurrentLand();
            var found = new List<int>();
            foreach (int step in land.around)
            {
                int address = land.AddressOf(id) + step;
                if (!land.IsHole(address)) found.Add(land.ids[address]);
            }
            return found.ToArray();
        }

        /// <summary>What stands in a hex.</summary>
        public HexFields Hex(int id)
        {
            CheckHex(id);
            Land land = CurrentLand();
            int address = land.AddressOf(id);
            return new HexFields {
                Level = land.Field(address, LevelField),
                Crest = land.Field(address, CrestField) > 0,
                Obstacle = land.Field(address, ObstacleField),
                Hindrance = land.Field(address, HindranceField),
                SmokeLevels = land.Field(address, SmokeLevelsField),
                SmokePoints = land.Field(address, SmokePointsField),
                Opaque = land.Field(address, OpaqueField) > 0,
                Enemy = land.Field(address, EnemyField) > 0,
                Friendly = land.Field(address, FriendlyField) > 0,
                Terrain = land.terrain == null ? "" : land.terrain[id],
            };
        }

        /// <summary>The levels of the wall between two hexes that touch, or 0.</summary>
        public int Wall(int a, int b) => CurrentLand().fields[Side(a, b)];

        /// <summary>Whether the line from one hex to the other is clear.</summary>
        public bool Sees(int a, int b, int fromHeight = 0, int toHeight = 0) =>
            IsClear(a, b, fromHeight, toHeight, StoredBit(a, b, fromHeight, toHeight));

        /// <summary>The points on a clear line, or -1 for a blocked one.</summary>
        public int Hindrance(int a, int b, int fromHeight = 0, int toHeight = 0)
        {
            Land land = RuledLand();
            if (StoredBit(a, b, fromHeight, toHeight) == 0 && land.Keeps(a, b, 0)) return Blocked;
            return land.PointsBetween(a, b, fromHeight, toHeight);
        }

        /// <summary>Why a line is clear or blocked.</summary>
        public Sight Explain(int a, int b, int fromHeight = 0, int toHeight = 0)
        {
            Land land = RuledLand();
            StoredBit(a, b, fromHeight, toHeight); // for its checks
            return land.SightBetween(a, b, fromHeight, toHeight);
        }

        /// <summary>For each id, whether the hex sees it.</summary>
        public bool[] Viewshed(int a, int fromHeight = 0, int toHeight = 0, Sector sector = null)
        {
            var seen = new bool[Size];
            AddView(seen, a, fromHeight, toHeight, sector);
            return seen;
        }

        /// <summary>For each id, whether at least one of the units sees it, at height 0.</summary>
        public bool[] SeenBy(IReadOnlyList<int> units) => SeenBy(units, new int[units.Count], 0);

        /// <summary>The same with a height, and perhaps a sector, for each unit.</summary>
        public bool[] SeenBy(IReadOnlyList<int> units, IReadOnlyList<int> fromHeights, int toHeight,
                             IReadOnlyList<Sector> sectors = null)
        {
            var seen = new bool[Size];
            SeenBy(units, fromHeights, toHeight, seen, sectors);
            return seen;
        }

        /// <summary>The same into an array of Size, so that a frame makes no garbage.</summary>
        public void SeenBy(IReadOnlyList<int> units, IReadOnlyList<int> fromHeights, int toHeight,
                           bool[] seen, IReadOnlyList<Sector> sectors = null)
        {
            if (fromHeights.Count != units.Count || sectors != null && sectors.Count != units.Count)
            {
                throw new ArgumentException("each unit needs one height, and one sector");
            }
            if (seen.Length != Size) throw new ArgumentException($"the array must hold {Size}");
            LayerOf(toHeight);
            Array.Clear(seen, 0, seen.Length);
            for (int n = 0; n < units.Count; n++)
            {
                AddView(seen, units[n], fromHeights[n], toHeight, sectors?[n]);
            }
        }

        /// <summary>A new game; or a copy of this one and its marks.</summary>
        public Game Live() => new Game(this);

        /// <summary>Heights are in levels. Only a game has smoke, opaque hexes and units.</summary>
        public struct HexFields
        {
            public int Level, Obstacle, Hindrance, SmokeLevels, SmokePoints;
            public bool Crest, Opaque, Enemy, Friendly;
            /// <summary>Names joined by +, or "".</summary>
            public string Terrain;
        }

        /// <summary>As `hexlos explain --json`, with ids for labels, and -1 for none.</summary>
        public sealed class Sight
        {
            public bool Clear;
            public string Reason;
            public int Range, Lower, Higher, LowerHeight, HigherHeight, Blocker, Hindrance;
            public double OverallSlope;
            /// <summary>The wall that blocks, or null.</summary>
            public LineWall Wall;
            /// <summary>The hexes between the ends, from the lower end.</summary>
            public readonly List<LineHex> Line = new List<LineHex>();
            public readonly List<LineWall> Walls = new List<LineWall>();
            public readonly List<int> Holes = new List<int>();
        }

        public sealed class LineHex
        {
            public int Id, Run, Level, Top, Beside, Points;
            /// <summary>Its rank in the rule's table, or rise / run where there is none.</summary>
            public double Slope;
            /// <summary>The step that it fails, or null. One of a pair may not be enough.</summary>
            public string Blocks;
            public bool Counted;
            internal bool onLeft, onRight;
        }

        public sealed class LineWall
        {
            public int Near, Far, Run, Height, Top;
            /// <summary>Whether it is on a side of an end hex, and so never blocks.</summary>
            public bool Own;
            public string Blocks;
        }

        // A game's land; or else the file's, read when a query first needs it.
        Land CurrentLand() => changing ?? built ?? (built = new Land(this));

        // The height's place among those stored, or NotStored if lines to it must be walked.
        int LayerOf(int height)
        {
            for (int layer = 0; layer < heights.Length; layer++)
            {
                if (heights[layer] == height) return layer;
            }
            if (StoredOnly)
            {
                string stored = "; it has " + string.Join(", ", heights) + ". " + WhyStoredOnly;
                throw new ArgumentException("the file does not store that height: " + height
                                            + stored);
            }
            CheckValue(height >= 0 && height <= MaxLevels, "a unit's height is from 0 to 32000");
            return NotStored;
        }

        int StoredBit(int a, int b, int fromHeight, int toHeight)
        {
            CheckHex(a);
            CheckHex(b);
            int fromLayer = LayerOf(fromHeight), toLayer = LayerOf(toHeight);
            if (fromLayer == NotStored || toLayer == NotStored) return NotStored;
            int from = TierOf(a, fromLayer), to = TierOf(b, toLayer);
            bool clear = from <= to ? PackedBit(PackedBlock(from, to), Place(a), Place(b))
                                    : PackedBit(PackedBlock(to, from), Place(b), Place(a));
            return clear ? 1 : 0;
        }

        // The stored bit where no change can matter, or else a walk.
        bool IsClear(int a, int b, int fromHeight, int toHeight, int stored)
        {
            if (stored != NotStored && (changing == null || changing.Keeps(a, b, stored)))
            {
                return stored == 1;
            }
            return CurrentLand().PointsBetween(a, b, fromHeight, toHeight) != Blocked;
        }

        // Marks what one unit sees, and does not try the hexes that are already marked.
        void AddView(bool[] seen, int a, int fromHeight, int toHeight, Sector sector)
        {
            CheckHex(a);
            int fromLayer = LayerOf(fromHeight), toLayer = LayerOf(toHeight);
            bool isStored = fromLayer != NotStored && toLayer != NotStored;
            bool asBuilt =
                isStored && sector == null && (changing == null || changing.changedCount == 0);
            bool tryAll = !isStored || changing != null && changing.opening > 0;
            int reach = sector == null ? Endless : sector.reach, ya = a / Cols, xa = a % Cols;
            if (tryAll) reach = Math.Min(reach, CurrentLand().rule.maxRange);
            int firstY = Math.Max(ya - reach, 0), lastY = Math.Min(ya + reach, Rows - 1);
            int firstX = Math.Max(xa - reach, 0), lastX = Math.Min(xa + reach, Cols - 1);
            int from = TierOf(a, fromLayer), spot = Place(a), q = AxialQ(a), r = AxialR(a);
            for (int row = firstY / 8; row <= lastY / 8; row++)
            {
                for (int col = firstX / 8; col <= lastX / 8; col++)
                {
                    int tile = row * across + col;
                    ulong view = isStored ? PackedView(from, spot, tile * layers + toLayer) : 0;
                    ulong waiting = tryAll ? present[tile] : present[tile] & view;
                    for (; waiting != 0; waiting &= waiting - 1)
                    {
                        int at = Count(LowestBit(waiting) - 1);
                        int y = 8 * row + at / 8, x = 8 * col + at % 8, b = y * Cols + x;
                        if (y >= Rows || x >= Cols) continue;
                        if (!asBuilt)
                        {
                            if (seen[b]) continue;
                            if (sector != null
                                && !sector.Holds(AxialQ(b) - q, AxialR(b) - r, flatTopped))
                            {
                                continue;
                            }
                            int stored = !isStored ? NotStored : Bit(view, at) ? 1 : 0;
                            if (!IsClear(a, b, fromHeight, toHeight, stored)) continue;
                        }
                        seen[b] = true;
                    }
                }
            }
        }

        // The land of a file that has its rule.
        Land RuledLand()
        {
            if (!StoredOnly) return CurrentLand();
            throw new NotSupportedException("the file has stored answers only. " + WhyStoredOnly);
        }

        // Where a land's fields keep the wall between two ids.
        int Side(int a, int b)
        {
            if (Distance(a, b) != 1) throw new ArgumentException("the two hexes do not touch");
            Land land = CurrentLand();
            return land.WallField(land.AddressOf(a), land.AddressOf(b));
        }

        static void CheckValue(bool fits, string why)
        {
            if (!fits) throw new ArgumentException("a value is out of range: " + why);
        }

        // ---- Range and facing -------------------------------------------------------------------

        /// <summary>The part of the map that one unit looks at.</summary>
        public sealed class Sector
        {
            public const int AnyRange = 1000000000;

            internal readonly int reach;
            readonly double half, leftX, leftY, rightX, rightY;

            /// <summary>All round, as far as this range.</summary>
            public Sector(int maxRange) : this(maxRange, 0, 360)
            {
            }

            /// <summary>
            /// Facing is in degrees clockwise from up the page, and the arc is the whole width.
            /// </summary>
            public Sector(int maxRange, double facing, double arc)
            {
                CheckValue(maxRange >= 0, "a range is from 0");
                CheckValue(Math.Abs(facing) <= 1e9 && arc >= 0 && arc <= 360,
                           "an arc is from 0 to 360");
                reach = Math.Min(maxRange, AnyRange);
                half = arc / 2 + 1e-7; // less than lies between the directions of any two hexes
                double left = (facing % 360 - half) * Math.PI / 180;
                double right = (facing % 360 + half) * Math.PI / 180;
                leftX = Math.Sin(left);
                leftY = -Math.Cos(left);
                rightX = Math.Sin(right);
                rightY = -Math.Cos(right);
            }

            internal bool Holds(int dq, int dr, bool flat)
            {
                if (HexDistance(dq, dr) > reach) return false;
                double x = flat ? dq * Math.Sqrt(0.75) : dq + dr / 2.0;
                double y = flat ? dr + dq / 2.0 : dr * Math.Sqrt(0.75);
                bool pastLeft = leftX * y >= leftY * x, beforeRight = rightX * y <= rightY * x;
                return half < 90 ? pastLeft && beforeRight : pastLeft || beforeRight || half >= 180;
            }
        }

        // ---- A game -----------------------------------------------------------------------------

        /// <summary>
        /// A map that changes during play. It has every query, and belongs to one thread.
        /// </summary>
        public sealed class Game : LineOfSight
        {
            const int LogLength = 1 << 18; // at least this many changes can be undone

            readonly Land land;
            readonly List<Entry> log = new List<Entry>();
            int marks;

            // A changed hex as it was; or a mark, whose number is minus the address.
            sealed class Entry
            {
                internal int address;
                internal short[] fields;
            }

            internal Game(LineOfSight los) : base(los)
            {
                land = changing;
                var original = los as Game;
                if (original == null) return;
                log.AddRange(original.log);
                marks = original.marks;
            }

            /// <summary>
            /// Changes the fields that are given. After an error, nothing has changed.
            /// </summary>
            public void Set(int id, int? level = null, bool? crest = null, int? obstacle = null,
                            int? hindrance = null, int? smokeLevels = null, int? smokePoints = null,
                            bool? opaque = null, bool? enemy = null, bool? friendly = null)
            {
                CheckHex(id);
                short[] hex = land.CopyFields(land.AddressOf(id));
                if (level != null) SetField(hex, LevelField, level.Value);
                if (crest != null) SetField(hex, CrestField, crest.Value ? 1 : 0);
                if (obstacle != null) SetField(hex, ObstacleField, obstacle.Value);
                if (hindrance != null) SetField(hex, HindranceField, hindrance.Value);
                if (smokeLevels != null) SetField(hex, SmokeLevelsField, smokeLevels.Value);
                if (smokePoints != null) SetField(hex, SmokePointsField, smokePoints.Value);
                if (opaque != null) SetField(hex, OpaqueField, opaque.Value ? 1 : 0);
                if (enemy != null) SetField(hex, EnemyField, enemy.Value ? 1 : 0);
                if (friendly != null) SetField(hex, FriendlyField, friendly.Value ? 1 : 0);
                Change(land.AddressOf(id), hex);
            }

            /// <summary>Puts a wall between two hexes that touch, or with 0 removes it.</summary>
            public void SetWall(int a, int b, int levels)
            {
                int at = Side(a, b);
                CheckValue(levels >= 0 && levels <= MaxLevels,
                           "a wall's height is from 0 to 32000");
                short[] hex = land.CopyFields(at / FieldCount);
                hex[at % FieldCount] = (short)levels;
                Change(at / FieldCount, hex);
            }

            /// <summary>A mark of the game as it now stands.</summary>
            public int Mark()
            {
                if (log.Count == 0 || log[log.Count - 1].address > 0)
                {
                    marks = marks % int.MaxValue + 1;
                    AddEntry(-marks, null);
                }
                return -log[log.Count - 1].address;
            }

            /// <summary>
            /// Takes back every change since a mark, which can then be used again.
            /// </summary>
            public void Undo(int mark)
            {
                int count = mark > 0 ? log.Count : 0;
                while (count > 0 && log[count - 1].address != -mark) count--;
                if (count == 0)
                {
                    throw new ArgumentException("no such mark: it has been undone, or is too old");
                }
                while (log.Count > count)
                {
                    Entry entry = log[log.Count - 1];
                    log.RemoveAt(log.Count - 1);
                    if (entry.address > 0) land.Put(entry.address, entry.fields);
                }
            }

            void SetField(short[] hex, int which, int value)
            {
                int least = which == LevelField ? -MaxHeight : 0;
                bool fits = value >= least && value <= FieldLimits[which];
                CheckValue(
                    fits,
                    "levels are within 16000 of 0, heights from 0 to 32000, and points to 255");
                if (which == SmokePointsField && value > 0 && land.rule.limit == 0)
                {
                    throw new ArgumentException(
                        "smoke needs a hindrance limit: without one, make the hex opaque");
                }
                hex[which] = (short)value;
            }

            void Change(int address, short[] hex)
            {
                short[] old = land.CopyFields(address);
                if (old.SequenceEqual(hex)) return;
                bool fits = land.Put(address, hex) <= MaxHeight;
                if (!fits) land.Put(address, old);
                CheckValue(fits, "a top would be above 16000 levels");
                if (marks > 0) AddEntry(address, old);
            }

            void AddEntry(int address, short[] fields)
            {
                if (log.Count == 2 * LogLength) log.RemoveRange(0, LogLength);
                log.Add(new Entry { address = address, fields = fields });
            }
        }

        // ---- The rule ---------------------------------------------------------------------------

        // Why a line is blocked. Of two reasons, the lesser is given. Up to 16 tests follow
        // TooSteep.
        const int NoFault = 0, CloseRange = 1, TooSteep = 2, FirstTest = 3, Overtop = 19;
        const int Walled = 20, Overlay = 21, Hindered = 22, OutOfRange = 23;

        const int ByTable = 1, Exact = 2; // the kinds of slope
        const int Gentle = 8; // most slopes are less, so a search tries those first
        const int Endless = 32767; // more than any rise or range
        const int StackSize = 32;
        const int TabledRanges = 96, TabledClimbs = 16; // see Tabulate

        // How many values each instruction of a test takes from the stack. Each leaves one.
        static readonly int[] Operands = { 0, 0, 2, 2, 2, 1, 1, 2, 2, 2, 2, 2, 3, 2 };

        // The dataset rule/code: when a top is in the way, and the rule's options.
        sealed class Rule
        {
            internal readonly bool both, overtop, greatest, corners;
            internal readonly int maxRange, eye, limit, closeRange, unitsBlock, slopes, runs;
            internal readonly int[][][] tables;
            internal readonly int[][] tests; // an op and an argument for each instruction
            internal readonly string[] reasons = new string[OutOfRange + 1]; // null for NoFault
            internal readonly short[] steeper; // by slope and run: the least rise that is steeper
            internal readonly byte[] passing; // null if there are no tests
            internal readonly int slopeCount;
            readonly Bytes code;
            int read, instructions;

            internal Rule(LineOfSight los)
            {
                code = los.Dataset("rule/code", AnySize);
                both = Next(0, 1) == 1;
                overtop = Next(0, 1) == 1;
                int range = Next(-1, int.MaxValue);
                maxRange = range < 0 ? Endless : range;
                eye = Next(0, MaxLevels);
                limit = Next(0, int.MaxValue);
                greatest = Next(0, 1) == 1;
                corners = Next(0, 1) == 1;
                closeRange = Next(0, 4);
                unitsBlock = Next(0, int.MaxValue);
                slopes = Next(0, Exact);
                tables = new int[Next(0, 16)][][];
                for (int n = 0; n < tables.Length; n++) tables[n] = ReadTable();
                tests = new int[Next(0, 16)][];
                for (int n = 0; n < tests.Length; n++) tests[n] = ReadTest(FirstTest + n);
                Require(read == code.Size);
                reasons[CloseRange] = "close-range";
                reasons[TooSteep] = "slope";
                string[] last = { "overtop", "wall", "overlay", "hindrance", "out-of-range" };
                Array.Copy(last, 0, reasons, Overtop, last.Length);

                // No two positions are further apart than the last run.
                int along = los.flatTopped ? los.Rows : los.Cols, lines = los.Size / along;
                runs = Math.Max(lines, along + lines / 2);
                passing = tests.Length > 0 ? Tabulate() : null;
                Bytes thresholds = slopes == ByTable ? los.Dataset("thresholds", AnySize) : null;
                slopeCount = thresholds == null ? 0 : (int)(thresholds.Size / 2 / runs);
                Require(thresholds == null
                        || slopeCount > 0 && thresholds.Size == 2 * runs * slopeCount);
                steeper = new short[slopeCount * runs];
                for (int n = 0; n < steeper.Length; n++)
                {
                    int slope = n / runs + 1, at = 2 * (n % runs * slopeCount + slope);
                    steeper[n] = slope < slopeCount ? thresholds.I16(at) : (short)Endless;
                }
            }

            int Next(int least, int most)
            {
                Require(read + 4 <= code.Size);
                int word = code.I32(read);
                Require(word >= least && word <= most);
                read += 4;
                return word;
            }

            int[][] ReadTable()
            {
                int[][] table = new int[Next(1, 65536)][];
                int width = Next(1, 65536 / table.Length);
                for (int row = 0; row < table.Length; row++)
                {
                    table[row] = new int[width];
                    for (int n = 0; n < width; n++)
                    {
                        table[row][n] = Next(int.MinValue, int.MaxValue);
                    }
                }
                return table;
            }

            int[] ReadTest(int reason)
            {
                char[] name = new char[Next(1, 40)];
                for (int n = 0; n < name.Length; n++) name[n] = (char)Next(32, 126);
                reasons[reason] = new string(name);
                int[] test = new int[2 * Next(1, 256 - instructions)];
                instructions += test.Length / 2;
                int depth = 0;
                for (int n = 0; n < test.Length; n += 2)
                {
                    int op = test[n] = Next(0, Operands.Length - 1);
                    if (op == 1) test[n + 1] = Next(0, 3);
                    else if (op == 5 || op == 6) test[n + 1] = Next(1, int.MaxValue);
                    else if (op == 13) test[n + 1] = Next(0, tables.Length - 1);
                    else test[n + 1] = Next(int.MinValue, int.MaxValue);
                    depth += 1 - Operands[op];
                    Require(depth >= 1 && depth <= StackSize);
                }
                Require(depth == 1);
                return test;
            }

            // For the commonest lines, by range, climb and run: up to this rise, no test holds.
            byte[] Tabulate()
            {
                var table = new byte[TabledRanges * TabledClimbs * TabledRanges];
                for (int row = 0; row < Math.Min(runs, TabledRanges) * TabledClimbs; row++)
                {
                    int range = row / TabledClimbs, climb = row % TabledClimbs;
                    int most = overtop ? climb : TabledClimbs;
                    for (int run = 1; run < range; run++)
                    {
                        byte rise = 1;
                        while (rise <= most && FailedTest(rise, climb, run, range) == NoFault)
                        {
                            table[row * TabledRanges + run] = rise++;
                        }
                    }
                }
                return table;
            }

            // The slope's rank in the table, or rise / run where there is no table.
            internal double SlopeOf(int rise, int run)
            {
                if (rise <= 0 || run == 0) return 0;
                return slopes == ByTable ? SlopeRank(rise, run) : (double)rise / run;
            }

            // A binary search, by masks, since its branches would be mispredicted.
            internal int SlopeRank(int rise, int run)
            {
                bool isGentle = slopeCount > Gentle && rise < steeper[(Gentle - 1) * runs + run];
                int slope = 0;
                for (int count = isGentle ? Gentle : slopeCount; count > 1; count -= count >> 1)
                {
                    int half = count >> 1;
                    slope += half & (steeper[(slope + half - 1) * runs + run] - rise - 1) >> 31;
                }
                return slope;
            }

            // Hindrance is added up, or its greatest counts.
            internal int AddPoints(int points, int more) =>
                greatest ? Math.Max(points, more) : points + more;

            // The reason of the first test that holds, or NoFault.
            internal int FailedTest(int rise, int climb, int run, int range)
            {
                long[] stack = Stacks.Value;
                for (int number = 0; number < tests.Length; number++)
                {
                    int[] test = tests[number];
                    for (int n = 0, depth = 0; n < test.Length; n += 2)
                    {
                        int op = test[n], k = test[n + 1];
                        depth -= Operands[op];
                        long a = stack[depth], b = stack[(depth + 1) % StackSize], value = k;
                        switch (op)
                        {
                            case 1:
                                value = k == 0 ? rise : k == 1 ? climb : k == 2 ? run : range;
                                break;
                            case 2: value = unchecked(a + b); break;
                            case 3: value = unchecked(a - b); break;
                            case 4: value = unchecked(a * b); break;
                            case 5: value = a / k - (a % k < 0 ? 1 : 0); break;
                            case 6: value = (a % k + k) % k; break;
                            case 7: value = a < b ? 1 : 0; break;
                            case 8: value = a <= b ? 1 : 0; break;
                            case 9: value = a == b ? 1 : 0; break;
                            case 10: value = Math.Min(a, b); break;
                            case 11: value = Math.Max(a, b); break;
                            case 12: value = a != 0 ? b : stack[depth + 2]; break;
                            case 13: value = TableValue(tables[k], a, b); break;
                        }
                        stack[depth++] = value;
                    }
                    if (stack[0] != 0) return FirstTest + number;
                }
                return NoFault;
            }

            static int TableValue(int[][] table, long row, long col) =>
                table[FromOne(row, table.Length)][FromOne(col, table[0].Length)];

            static int FromOne(long index, int count) =>
                index > 1 ? (int)Math.Min(index, count) - 1 : 0;

            static readonly ThreadLocal<long[]> Stacks =
                new ThreadLocal<long[]>(() => new long[StackSize]);
        }

        // ---- The land ---------------------------------------------------------------------------

        // A hex's fields. The last three are its walls towards the neighbours with greater
        // addresses.
        const int LevelField = 0, CrestField = 1, ObstacleField = 2, HindranceField = 3;
        const int SmokeLevelsField = 4, SmokePointsField = 5, OpaqueField = 6, EnemyField = 7;
        const int FriendlyField = 8, WallFields = 9, FieldCount = 12;
        static readonly int[] FieldLimits = {
            MaxHeight, 1, MaxLevels, 255, MaxLevels, 255, 1, 1, 1
        };

        const int Hole = -32768; // the level of a hole
        const int Same = 0, OnlyHides = 1, MayOpen = 2; // how a hex has changed

        // The map as it now stands. A hex's address is linear in its axial coordinates, so that a
        // step is an addition, and there is a margin of holes all round, so that no step needs a
        // check.
        sealed class Land
        {
            internal readonly Rule rule;
            internal readonly int stride, qStep, rStep;
            internal readonly int[] around; // clockwise, from up the page
            internal readonly short[] qs, rs; // by id
            internal readonly string[] terrain; // by id, or null
            internal readonly int[] ids; // by address, or -1
            internal readonly short[] built;

            // A game has its own of the rest.
            internal short[] fields;
            internal short[] highest; // by address: a line above this need not look at the fields
            internal int[] changed = new int[0]; // the ids of the hexes that differ from the file's
            internal int[] entries = new int[0]; // by id: where the hex is in `changed`
            internal int changedCount;
            internal int opening; // how many of those may open a line that was blocked

            internal Land(LineOfSight los)
            {
                bool flat = los.flatTopped;
                rule = los.StoredOnly ? null : new Rule(los);
                stride = (flat ? los.Rows : los.Cols) + 3;
                int q = qStep = flat ? stride : 1, r = rStep = flat ? 1 : stride;
                around = flat ? new int[] { -r, q - r, q, r, r - q, -q }
                              : new int[] { q - r, q, r, r - q, -q, -r };
                int count = ((flat ? los.Cols : los.Rows) + 2) * stride + 2;
                qs = new short[los.Size];
                rs = new short[los.Size];
                ids = new int[count];
                fields = built = new short[FieldCount * count];
                highest = new short[count];
                for (int address = 0; address < count; address++)
                {
                    ids[address] = -1;
                    fields[FieldCount * address + LevelField] = highest[address] = Hole;
                }
                ReadHexes(los);
                if (los.EntryNamed("map/walls") >= 0) ReadWalls(los);
                for (int address = 0; address < count; address++)
                {
                    Require(FindHighest(address) <= MaxHeight);
                }
                terrain = los.EntryNamed("map/terrain") >= 0 ? ReadTerrain(los) : null;
            }

            // A land that can be changed. It shares what cannot.
            internal Land(Land from)
            {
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
                fields = (short[])from.fields.Clone();
                highest = (short[])from.highest.Clone();
                changed = new int[qs.Length];
                from.changed.CopyTo(changed, 0);
                entries = new int[qs.Length];
                from.entries.CopyTo(entries, 0);
                changedCount = from.changedCount;
                opening = from.opening;
            }

            void ReadHexes(LineOfSight los)
            {
                int size = los.Size;
                Bytes levels = los.Dataset("map/level", 2 * size);
                Bytes crests = los.Dataset("map/crest", size);
                Bytes obstacles = los.Dataset("map/obstacle", 2 * size);
                Bytes points =
                    los.EntryNamed("map/hindrance") < 0 ? null : los.Dataset("map/hindrance", size);
                for (int id = 0; id < size; id++)
                {
                    qs[id] = (short)los.AxialQ(id);
                    rs[id] = (short)los.AxialR(id);
                    ids[AddressOf(id)] = id;
                    if (!los.Has(id)) continue;
                    int at = FieldCount * AddressOf(id);
                    fields[at + LevelField] = levels.I16(2 * id);
                    fields[at + CrestField] = crests.U8(id);
                    fields[at + ObstacleField] = obstacles.I16(2 * id);
                    if (points != null) fields[at + HindranceField] = points.U8(id);
                    Require(fields[at + LevelField] >= -MaxHeight && fields[at + CrestField] <= 1);
                    Require(fields[at + ObstacleField] >= 0);
                }
            }

            void ReadWalls(LineOfSight los)
            {
                Bytes walls = los.Dataset("map/walls", AnySize);
                Require(walls.Size % 12 == 0);
                for (int at = 0; at < walls.Size; at += 12)
                {
                    int a = walls.I32(at), b = walls.I32(at + 4), levels = walls.I32(at + 8);
                    Require(los.Has(a) && los.Has(b) && los.Distance(a, b) == 1);
                    Require(levels >= 0 && levels <= MaxLevels);
                    fields[WallField(AddressOf(a), AddressOf(b))] = (short)levels;
                }
            }

            static string[] ReadTerrain(LineOfSight los)
            {
                Bytes codes = los.Dataset("map/terrain", 2 * los.Size);
                Json meta = new Json(los.Dataset("meta", AnySize));
                meta.Seek("terrain");
                meta.Seek("kinds");
                var kinds = new List<string>();
                for (char mark = '['; meta.Take(mark); mark = ',') kinds.Add(meta.Text());
                string[] names = new string[los.Size];
                for (int id = 0; id < names.Length; id++)
                {
                    int code = codes.I16(2 * id) & 0xFFFF;
                    Require(code < kinds.Count);
                    names[id] = kinds[code];
                }
                return names;
            }

            internal int AddressOf(int id) => stride + 1 + qs[id] * qStep + rs[id] * rStep;

            internal int Field(int address, int which) => fields[FieldCount * address + which];

            internal bool IsHole(int address) => Field(address, LevelField) == Hole;

            internal int Ground(int address) =>
                Field(address, LevelField) + Field(address, CrestField);

            // Where the fields keep the wall between two addresses that touch.
            internal int WallField(int one, int other)
            {
                int apart = Math.Abs(one - other);
                int which = apart == 1 ? 0 : apart < stride ? 1 : 2;
                return FieldCount * Math.Min(one, other) + WallFields + which;
            }

            // The top of the wall between two addresses, or Hole if there is none.
            internal int WallTop(int one, int other)
            {
                int levels = fields[WallField(one, other)];
                return levels == 0 ? Hole : Math.Max(Ground(one), Ground(other)) + levels;
            }

            internal short[] CopyFields(int address)
            {
                short[] hex = new short[FieldCount];
                Array.Copy(fields, FieldCount * address, hex, 0, FieldCount);
                return hex;
            }

            // Replaces a hex's fields. Returns the highest of its tops and its walls' tops.
            internal int Put(int address, short[] hex)
            {
                int before = Difference(address);
                Array.Copy(hex, 0, fields, FieldCount * address, FieldCount);
                int after = Difference(address), id = ids[address];
                if (before == Same && after != Same) changed[entries[id] = changedCount++] = id;
                if (before != Same && after == Same)
                {
                    int last = changed[entries[id]] = changed[--changedCount];
                    entries[last] = entries[id];
                }
                opening += (after == MayOpen ? 1 : 0) - (before == MayOpen ? 1 : 0);
                foreach (int step in around) FindHighest(address + step);
                return FindHighest(address);
            }

            // Whether a line's stored bit still holds, as far as is quick to tell.
            internal bool Keeps(int a, int b, int bit)
            {
                if (bit == 0 && opening == 0) return true;
                int dq = qs[b] - qs[a], dr = rs[b] - rs[a];
                if (changedCount > 8 + 2 * HexDistance(dq, dr)) return false; // a walk costs less
                int byQ = 2 * dq + dr, byR = dq + 2 * dr;
                int width = Math.Max(Math.Abs(dq - dr), Math.Max(Math.Abs(byQ), Math.Abs(byR)));
                for (int n = 0; n < changedCount; n++)
                {
                    int q = qs[changed[n]] - qs[a], r = rs[changed[n]] - rs[a];
                    if (3 * Math.Abs(dq * r - dr * q) > width) continue;
                    int along = q * byQ + r * byR;
                    if (along >= 0 && along <= dq * byQ + dr * byR) return false;
                }
                return true;
            }

            int Difference(int address)
            {
                int found = Same;
                for (int which = 0; which < FieldCount; which++)
                {
                    int more = Field(address, which) - built[FieldCount * address + which];
                    if (more == 0) continue;
                    // Higher ground moves an end, or joins a hill, and points make an obstacle
                    // soft. Nor is it certain that a taller top fails every test that a lower one
                    // does.
                    if (more < 0 || which <= CrestField || which == HindranceField) return MayOpen;
                    if (rule.tests.Length > 0 && (which == ObstacleField || which >= WallFields))
                    {
                        return MayOpen;
                    }
                    found = OnlyHides;
                }
                return found;
            }

            int FindHighest(int address)
            {
                if (IsHole(address)) return Hole;
                int top =
                    Ground(address)
                    + Math.Max(Field(address, ObstacleField), Field(address, SmokeLevelsField));
                foreach (int step in around) top = Math.Max(top, WallTop(address, address + step));
                int atAnyHeight = Field(address, OpaqueField) | Field(address, EnemyField)
                                  | Field(address, FriendlyField);
                highest[address] = (short)(atAnyHeight > 0 ? Endless : Math.Min(top, Endless));
                return top;
            }

            int EndHeight(int id, int height)
            {
                int end = Ground(AddressOf(id)) + rule.eye + height;
                CheckValue(end <= MaxHeight, "an end would be above 16000 levels");
                return end;
            }

            // The hindrance between two ids, or Blocked.
            internal int PointsBetween(int a, int b, int fromHeight, int toHeight)
            {
                int aEnd = EndHeight(a, fromHeight), bEnd = EndHeight(b, toHeight);
                int low = Math.Min(aEnd, bEnd), high = Math.Max(aEnd, bEnd);
                int points =
                    new Line(this, aEnd == low ? a : b, aEnd == low ? b : a, low, high).Walk();
                // Between level ends the two directions can differ, unless overtop decides.
                if (points == Blocked || low != high || rule.overtop) return points;
                int back = new Line(this, b, a, low, high).Walk();
                return back == Blocked ? Blocked : Math.Max(points, back);
            }

            internal Sight SightBetween(int a, int b, int fromHeight, int toHeight)
            {
                int aEnd = EndHeight(a, fromHeight), bEnd = EndHeight(b, toHeight);
                int low = Math.Min(aEnd, bEnd), high = Math.Max(aEnd, bEnd);
                Sight sight =
                    new Line(this, aEnd == low ? a : b, aEnd == low ? b : a, low, high).Look();
                if (!sight.Clear || low != high) return sight;
                Sight back = new Line(this, b, a, low, high).Look();
                return !back.Clear || back.Hindrance > sight.Hindrance ? back : sight;
            }
        }

        // ---- One line ---------------------------------------------------------------------------

        // Walks the line between two centres, from its lower end.
        //
        // The offset between the ends is made of steps in two neighbouring directions: mostly
        // `step`, and `turns` times `step + aside`. At each run the line passes between an inner
        // hex and the outer one, `aside` from it. As in Bresenham's algorithm, `error` is its
        // distance from the inner one, in parts of which `span` reach the outer. It crosses one of
        // the two, or both, and then the outer first.
        struct Line
        {
            readonly Land land;
            readonly Rule rule;
            readonly int start, end, step, aside; // addresses, and differences of address
            readonly int turns, span;
            readonly int crosses; // it passes through a hex that is fewer than these parts away
            readonly int touches; // the same for the hexes that count as on the line
            readonly bool alongSides;
            readonly int low, climb; // the lower end's height, and the higher end's rise above it
            readonly int slopeRow; // where the overall slope is in `steeper`
            readonly int testRow; // where the range and climb are in `passing`, or -1
            readonly bool close; // whether the close-range rule takes the place of slopes
            int reason, blocker;
            int left, right; // the points so far, with each hexside's first hex, and its second
            Sight notes; // what `look` collects, or null

            internal Line(Land land, int a, int b, int low, int high) : this()
            {
                this.land = land;
                this.low = low;
                rule = land.rule;
                int dq = land.qs[b] - land.qs[a], dr = land.rs[b] - land.rs[a];
                span = HexDistance(dq, dr);
                bool forward = dq > 0;
                int ahead = land.qStep, across = -land.rStep, count = Math.Abs(dr);
                if (span == Math.Abs(dq + dr))
                {
                    forward = dq + dr > 0;
                    across = land.rStep - land.qStep;
                }
                else if (span == Math.Abs(dr))
                {
                    forward = dr > 0;
                    ahead = land.rStep;
                    across = -land.qStep;
                    count = Math.Abs(dq);
                }
                // Take the commoner direction as `step`. Along hexsides, put the lesser q and r
                // first.
                if (2 * count > span || 2 * count == span && !forward)
                {
                    ahead += across;
                    across = -across;
                    count = span - count;
                }
                int corner = 2 * span - count; // corners reach a third of this to either side
                start = land.AddressOf(a);
                end = land.AddressOf(b);
                step = forward ? ahead : -ahead;
                aside = forward ? across : -across;
                turns = count;
                alongSides = 2 * turns == span;
                crosses = (corner + 2) / 3;
                touches = alongSides || rule.corners ? corner / 3 + 1 : crosses;
                climb = high - low;
                slopeRow = rule.SlopeRank(climb, span) * rule.runs;
                bool isTabled = span < TabledRanges && climb < TabledClimbs;
                testRow = isTabled ? (span * TabledClimbs + climb) * TabledRanges : -1;
                close = span <= rule.closeRange;
                reason = span > rule.maxRange ? OutOfRange : NoFault;
            }

            // The line's points, or Blocked.
            internal int Walk()
            {
                if (reason != NoFault) return Blocked;
                bool wasHigh = false;
                for (int run = 1, inner = start, error = 0; run < span; run++)
                {
                    // By masks, since branches here would be mispredicted.
                    int turning = (span - 1 - error - turns) >> 31;
                    inner += step + (aside & turning);
                    error += turns - (span & turning);
                    int first = inner + (aside & (span - error - touches) >> 31);
                    int last = inner + (aside & (touches - 1 - error) >> 31);
                    bool isHigh = MayBeInTheWay(first, last, run);
                    if (isHigh || wasHigh || close)
                    {
                        Judge(run);
                        if (reason != NoFault || rule.limit > 0 && Total() >= rule.limit)
                        {
                            return Blocked;
                        }
                    }
                    wasHigh = isHigh && alongSides; // the walls before a hexside are judged with it
                }
                return Total();
            }

            int Total() => rule.both ? Math.Min(left, right) : Math.Max(left, right);

            // The quick look at a run's hexes, which most lines pass over.
            bool MayBeInTheWay(int first, int last, int run)
            {
                int top = Math.Max(land.highest[first], land.highest[last]), rise = top - low;
                if (top == Endless || IsSteeper(rise, run)) return true;
                if (rule.overtop && rise > climb) return true;
                byte[] passing = rule.passing;
                return passing != null && rise > (testRow < 0 ? 0 : passing[testRow + run]);
            }

            bool IsSteeper(int rise, int run)
            {
                if (rule.slopes == ByTable) return rise >= rule.steeper[slopeRow + run];
                return rule.slopes == Exact && rise * span > climb * run;
            }

            // Why a top is in the way, or NoFault. At close range, whatever stands on the line is.
            int FaultOf(int top, int run)
            {
                int rise = top - low;
                if (close) return CloseRange;
                if (rise <= 0) return NoFault;
                if (IsSteeper(rise, run)) return TooSteep;
                int failed =
                    rule.tests.Length > 0 ? rule.FailedTest(rise, climb, run, span) : NoFault;
                if (failed != NoFault) return failed;
                return rule.overtop && rise > climb ? Overtop : NoFault;
            }

            void Block(int why, int address)
            {
                if (reason != NoFault && reason <= why) return;
                reason = why;
                blocker = address;
            }

            // The inner hex at a run, were the line this many parts further aside.
            int InnerAt(int run, int parts) =>
                start + run * step + (run * turns + parts) / span * aside;

            // The first hex at a run whose centre is within these parts of the line.
            int FirstAt(int run, int within) => InnerAt(run, within - 1);

            int LastAt(int run, int within) => InnerAt(run, span - within);

            // Judges the one or two hexes at a run, and the walls met in leaving them.
            void Judge(int run)
            {
                int first = FirstAt(run, touches), last = LastAt(run, touches);
                int hill = close ? LowestAfter(run) : 0;
                if (alongSides || first == last)
                {
                    Pass(first, last, run, hill);
                }
                else
                {
                    int next = land.IsHole(last) ? hill : land.Field(last, LevelField);
                    Pass(first, first, run, Math.Min(hill, next));
                    Pass(last, last, run, hill);
                }
                if (reason != NoFault && notes == null) return;
                if (!alongSides) CrossWalls(run);
                else if (first != last) GoRoundWalls(first, last, run);
            }

            // At close range, a hex no higher than this is part of the higher end's hill.
            int LowestAfter(int run)
            {
                int lowest = low + climb;
                for (int later = run + 1; later < span; later++)
                {
                    int one = land.Field(FirstAt(later, touches), LevelField);
                    int other = land.Field(LastAt(later, touches), LevelField);
                    int level = Math.Min(one, other);
                    if (level == Hole || alongSides && !rule.both) level = Math.Max(one, other);
                    if (level != Hole) lowest = Math.Min(lowest, level);
                }
                return lowest;
            }

            // Passes between the two hexes of a hexside, or through one, which is then given twice.
            void Pass(int one, int other, int run, int hill)
            {
                bool friends = IsFriend(one) && IsFriend(other);
                if (land.IsHole(one)) one = other;
                if (land.IsHole(other)) other = one;
                if (land.IsHole(one)) return;
                bool isPair = one != other;

                int oneFault = SolidFault(one, run, hill);
                int otherFault = isPair ? SolidFault(other, run, hill) : oneFault;
                if (oneFault != NoFault && otherFault != NoFault)
                {
                    int taller = Bulk(other) - Bulk(one);
                    if (rule.both ? taller < 0 : taller > 0) Block(otherFault, other);
                    else Block(oneFault, one);
                }
                else if (!rule.both && oneFault != otherFault)
                {
                    Block(Math.Max(oneFault, otherFault), oneFault != NoFault ? one : other);
                }
                bool oneUnit =
                    span <= rule.unitsBlock && (friends || land.Field(one, EnemyField) > 0);
                bool otherUnit =
                    span <= rule.unitsBlock && (friends || land.Field(other, EnemyField) > 0);
                if (oneUnit || otherUnit) Block(Overlay, oneUnit ? one : other);

                // Beside a hex that is solidly in the way, a hex counts on both sides.
                int onePoints = SoftPoints(one, run),
                    otherPoints = isPair ? SoftPoints(other, run) : 0;
                bool oneOnRight = !isPair || otherFault != NoFault,
                     otherOnLeft = oneFault != NoFault;
                int bothPoints = rule.AddPoints(onePoints, otherPoints);
                left = rule.AddPoints(left, otherOnLeft ? bothPoints : onePoints);
                right = rule.AddPoints(right, oneOnRight ? bothPoints : otherPoints);

                if (notes == null) return;
                if (oneFault == NoFault && oneUnit) oneFault = Overlay;
                if (otherFault == NoFault && otherUnit) otherFault = Overlay;
                Note(one, other, run, oneFault, true, oneOnRight);
                if (isPair) Note(other, one, run, otherFault, otherOnLeft, true);
            }

            bool IsFriend(int address) =>
                land.Field(address, FriendlyField) > land.Field(address, EnemyField);

            // The ground, with the obstacle unless that is soft.
            int SolidTop(int address)
            {
                bool isSoft = rule.limit > 0 && land.Field(address, HindranceField) > 0;
                return land.Ground(address) + (isSoft ? 0 : land.Field(address, ObstacleField));
            }

            // Of a pair that both fail, the one with more of this blocks; under `both`, the other.
            int Bulk(int address) =>
                SolidTop(address) + 2 * Endless * land.Field(address, OpaqueField);

            int SolidFault(int address, int run, int hill)
            {
                int top = SolidTop(address);
                bool passes =
                    close && top == land.Field(address, LevelField) && top <= Math.Max(low, hill);
                int fault = passes ? NoFault : FaultOf(top, run);
                return fault == NoFault && land.Field(address, OpaqueField) > 0 ? Overlay : fault;
            }

            // The points of a hex's soft obstacle and its smoke, where those are in the way.
            int SoftPoints(int address, int run)
            {
                if (rule.limit == 0) return 0;
                int own = land.Field(address, HindranceField),
                    smoke = land.Field(address, SmokePointsField);
                int foot = land.Ground(address);
                if (own > 0 && FaultOf(foot + land.Field(address, ObstacleField), run) == NoFault)
                {
                    own = 0;
                }
                if (smoke > 0
                    && FaultOf(foot + land.Field(address, SmokeLevelsField), run) == NoFault)
                {
                    smoke = 0;
                }
                return rule.AddPoints(own, smoke);
            }

            // The sides that the line crosses within a run, and in leaving it.
            void CrossWalls(int run)
            {
                int first = FirstAt(run, crosses), last = LastAt(run, crosses);
                if (first != last && WallBlocks(first, last, run)) Block(Walled, first);
                if (WallBlocks(last, FirstAt(run + 1, crosses), run)) Block(Walled, last);
            }

            // The wall along a hexside, and those on the two ways round it.
            void GoRoundWalls(int first, int last, int run)
            {
                if (WallBlocks(first, last, run)) Block(Walled, first);
                int one = BarredWay(first, run), other = BarredWay(last, run);
                bool needsBoth = rule.both && !land.IsHole(first) && !land.IsHole(last);
                if (needsBoth ? one > 0 && other > 0 : one > 0 || other > 0)
                {
                    Block(Walled, one > 0 ? one : other);
                }
            }

            // The nearer hex of the first wall that blocks the way round through a hex, or 0.
            int BarredWay(int by, int run)
            {
                bool entering = WallBlocks(InnerAt(run - 1, 0), by, run - 1);
                bool leaving = WallBlocks(by, InnerAt(run + 1, 0), run);
                return entering ? InnerAt(run - 1, 0) : leaving ? by : 0;
            }

            bool WallBlocks(int near, int far, int run)
            {
                int top = land.WallTop(near, far);
                if (top == Hole) return false;
                bool own = near == start || far == end; // a unit looks over its own wall
                int fault = own ? NoFault : FaultOf(top, run);
                if (notes != null)
                {
                    LineWall wall = new LineWall();
                    wall.Near = land.ids[near];
                    wall.Far = land.ids[far];
                    wall.Run = run;
                    wall.Height = land.fields[land.WallField(near, far)];
                    wall.Top = top;
                    wall.Own = own;
                    wall.Blocks = rule.reasons[fault];
                    notes.Walls.Add(wall);
                }
                return fault != NoFault;
            }

            // The walk, with nothing skipped, and with notes.
            internal Sight Look()
            {
                bool isInRange = reason == NoFault;
                notes = new Sight();
                if (!alongSides) CrossWalls(0);
                for (int run = 1; run < span; run++)
                {
                    Judge(run);
                    NoteHoles(run);
                }

                int sum = 0;
                foreach (LineHex passed in notes.Line)
                {
                    if (!(left == Total() ? passed.onLeft : passed.onRight)) continue;
                    int before = sum;
                    sum = rule.AddPoints(sum, passed.Points);
                    passed.Counted = sum > before && (!rule.greatest || sum == Total());
                    if (before >= rule.limit || sum < rule.limit) continue;
                    if (passed.Blocks == null) passed.Blocks = rule.reasons[Hindered];
                    Block(Hindered, land.AddressOf(passed.Id));
                }
                if (!isInRange) reason = OutOfRange;
                notes.Clear = reason == NoFault;
                notes.Reason = notes.Clear ? "clear" : rule.reasons[reason];
                notes.Range = span;
                notes.Lower = land.ids[start];
                notes.Higher = land.ids[end];
                notes.LowerHeight = low;
                notes.HigherHeight = low + climb;
                notes.OverallSlope = rule.SlopeOf(climb, span);
                notes.Blocker = isInRange && !notes.Clear ? land.ids[blocker] : -1;
                notes.Hindrance = Total();
                foreach (LineWall wall in notes.Walls)
                {
                    bool decides =
                        reason == Walled && wall.Blocks != null && wall.Near == notes.Blocker;
                    if (decides && notes.Wall == null) notes.Wall = wall;
                }
                return notes;
            }

            void Note(int address, int beside, int run, int fault, bool onLeft, bool onRight)
            {
                int fullTop = land.Ground(address) + land.Field(address, ObstacleField);
                LineHex passed = new LineHex();
                passed.Id = land.ids[address];
                passed.Run = run;
                passed.Level = land.Field(address, LevelField);
                passed.Top = fault == NoFault || fault == Overlay ? fullTop : SolidTop(address);
                passed.Slope = rule.SlopeOf(passed.Top - low, run);
                passed.Blocks = rule.reasons[fault];
                passed.Beside = beside == address ? -1 : land.ids[beside];
                passed.Points = SoftPoints(address, run);
                passed.onLeft = onLeft;
                passed.onRight = onRight;
                notes.Line.Add(passed);
            }

            // The holes crossed. One that has a hex beside it, along a hexside, is left out.
            void NoteHoles(int run)
            {
                int within = alongSides ? touches : crosses;
                int first = FirstAt(run, within), last = LastAt(run, within);
                if (alongSides && !(land.IsHole(first) && land.IsHole(last))) return;
                if (land.IsHole(first) && land.ids[first] >= 0) notes.Holes.Add(land.ids[first]);
                if (last != first && land.IsHole(last) && land.ids[last] >= 0)
                {
                    notes.Holes.Add(land.ids[last]);
                }
            }
        }

        // ---- Ids and labels ---------------------------------------------------------------------

        void CheckHex(int id)
        {
            if (!Has(id)) throw new ArgumentException("no such hex: " + id);
        }

        int Position(long col, long row)
        {
            long x = col - firstCol, y = Flip(row - firstRow);
            return x >= 0 && x < Cols && y >= 0 && y < Rows ? (int)(y * Cols + x) : -1;
        }

        long Flip(long y) => rowsRiseUp ? Rows - 1 - y : y;

        long ColOf(int id) => (long)firstCol + id % Cols;

        long RowOf(int id) => firstRow + Flip(id / Cols);

        // Axial coordinates from id 0: q grows to the right, and r down the page.
        int AxialQ(int id) => id % Cols - (flatTopped ? 0 : (id / Cols + shifted) / 2);

        int AxialR(int id) => id / Cols - (flatTopped ? (id % Cols + shifted) / 2 : 0);

        static int HexDistance(int dq, int dr) =>
            (Math.Abs(dq) + Math.Abs(dr) + Math.Abs(dq + dr)) / 2;

        bool HasOwnLabel(int id) => labels != null && labels[id] != "";

        string LabelAt(int id) =>
            HasOwnLabel(id) ? labels[id] : TwoDigits(ColOf(id)) + "." + TwoDigits(RowOf(id));

        // The id of a label with no blanks round it, or -1.
        int Find(string text)
        {
            int id = Match(text);
            if (!Has(id) || !Decimal.IsMatch(text) || LabelAt(id) == text) return id;
            if (spellings.Contains(text)) return id;
            // 12.3 may be 12.30 that has been through a spreadsheet.
            for (int zeros = 0; zeros < 3; zeros++)
            {
                text += "0";
                int other = Match(text);
                if (other == id || !Has(other)) continue;
                string fraction = text.Split('.', ',')[1];
                if (LabelAt(other).EndsWith(fraction, StringComparison.Ordinal)) return -1;
            }
            return id;
        }

        int Match(string text)
        {
            string key = LabelKey(text);
            if (ids.ContainsKey(key)) return ids[key];
            if (labels == null && Digits.IsMatch(text)) return RunTogether(text);
            if (!PlainKey.IsMatch(key)) return -1;
            int point = key.IndexOf('.');
            int id = Position(Number(key, 0, point), Number(key, point + 1, key.Length));
            // A hex with a label of its own has no other: on joined sheets, 12.34 would mislead.
            return id >= 0 && HasOwnLabel(id) ? -1 : id;
        }

        // The one id whose label is these digits without its point, as boards print them: 0505.
        int RunTogether(string digits)
        {
            int found = -1, count = 0;
            for (int at = 2; at < digits.Length - 1; at++)
            {
                int id = Position(Number(digits, 0, at), Number(digits, at, digits.Length));
                if (id < 0 || LabelAt(id).Replace(".", "") != digits) continue;
                found = id;
                count++;
            }
            return count == 1 ? found : -1;
        }

        static readonly Regex Blanks = new Regex(@"\s+");
        static readonly Regex Gap = new Regex(@"(?<=[0-9])\s+(?=[0-9])");
        static readonly Regex Separator = new Regex(@"(?<=[0-9])[-\u2013.,:/_](?=-?[0-9])");
        static readonly Regex LeadingZeros = new Regex("(?<![0-9])0+(?=[0-9])");
        static readonly Regex PlainKey = new Regex(@"^-?[0-9]{1,10}\.-?[0-9]{1,10}$");
        static readonly Regex Decimal = new Regex("^-?[0-9]+[.,][0-9]+$");
        static readonly Regex Digits = new Regex("^[0-9]{4,12}$");

        // What is left without case, spaces, leading zeros and separator style.
        static string LabelKey(string label)
        {
            string squeezed = Blanks.Replace(Gap.Replace(label, "."), "");
            return LeadingZeros.Replace(Separator.Replace(squeezed, "."), "").ToLowerInvariant();
        }

        static long Number(string text, int start, int end) =>
            long.Parse(text.Substring(start, end - start), CultureInfo.InvariantCulture);

        static string TwoDigits(long number) =>
            number.ToString(CultureInfo.InvariantCulture).PadLeft(2, '0');

        // ---- The matrix -------------------------------------------------------------------------

        // Where the two shared blocks begin, and the first word after them.
        const int Empty = 0, Full = 2, Shared = 68;

        // A tile at one stored height, and the tiles that its index covers.
        struct Tier
        {
            public long Start;
            public int Top, Left, Height, Width;
        }

        int Tile(int id) => id / Cols / 8 * across + id % Cols / 8;

        int TierOf(int id, int layer) => Tile(id) * layers + layer;

        int Place(int id) => id / Cols % 8 * 8 + id % Cols % 8;

        // Where one tier comes in the index of another, or -1 if it does not.
        int Slot(int from, int to)
        {
            Tier reach = tiers[from];
            int dy = to / layers / across - reach.Top, dx = to / layers % across - reach.Left;
            bool inside = dy >= 0 && dy < reach.Height && dx >= 0 && dx < reach.Width;
            return inside ? (dy * reach.Width + dx) * layers + to % layers : -1;
        }

        // The first word of the block of two tiers, lesser first.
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

        // What a place of one tier sees in another: a block's row or column.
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

        // Counts the set bits. Unity has no BitOperations.
        static int Count(ulong bits)
        {
            bits -= bits >> 1 & 0x5555555555555555;
            bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
            bits = (bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F;
            return (int)(unchecked(bits * 0x0101010101010101) >> 56);
        }

        // Counts the set bits below bit n.
        static int Rank(ulong bits, int n) => Count(bits & ((1UL << n) - 1));

        // ---- Opening ----------------------------------------------------------------------------

        const ulong Magic = 0x0A534F4C58454889;
        const int NoMatrix = 1; // the one feature that this reader knows
        const int AnySize = -1;

        LineOfSight(Bytes file)
        {
            this.file = file;
            CheckHeader();
            Rows = file.I32(40);
            Cols = file.I32(44);
            across = (Cols + 7) / 8;
            firstCol = file.I32(52);
            firstRow = file.I32(56);
            rowsRiseUp = file.U32(60) != 0;
            flatTopped = file.U32(48) < 2;
            shifted = (int)(file.U32(48) + (flatTopped ? ColOf(0) : RowOf(0)) & 1);
            StoredOnly = EntryNamed("rule/code") < 0;
            layers = file.U32(96) == NoMatrix ? 0 : file.I32(68);
            heights = new int[layers];
            for (int layer = 1; layer < layers; layer++) heights[layer] = StoredHeight(layer);
            Heights = Array.AsReadOnly(heights);
            for (int number = 0; file.Size <= WholeFile && number < file.U32(72); number++)
            {
                CheckedDataset(number);
            }

            present = new ulong[(Rows + 7) / 8 * across];
            tiers = new Tier[present.Length * layers];
            words = layers > 0 ? DatasetOffset(1) : 0;
            wordCount = layers > 0 ? DatasetSize(1) / 8 : 0;
            if (layers > 0) ReadMatrix();
            else ReadHoles();
            if (file.U32(64) != 0) labels = ReadLabels();
        }

        // For a game, which shares all but its land.
        LineOfSight(LineOfSight from)
        {
            changing = new Land(from.RuledLand());
            file = from.file;
            Rows = from.Rows;
            Cols = from.Cols;
            Heights = from.Heights;
            across = from.across;
            layers = from.layers;
            firstCol = from.firstCol;
            firstRow = from.firstRow;
            shifted = from.shifted;
            heights = from.heights;
            rowsRiseUp = from.rowsRiseUp;
            flatTopped = from.flatTopped;
            present = from.present;
            tiers = from.tiers;
            words = from.words;
            wordCount = from.wordCount;
            labels = from.labels;
            spellings = from.spellings;
            ids = from.ids;
        }

        void ReadMatrix()
        {
            Bytes records = CheckedDataset(0);
            Require(records.Size == 32 * tiers.Length && wordCount >= Shared);
            for (int n = 0; n < Shared; n++) Require(Word(n) == (n < Full ? 0 : ulong.MaxValue));
            for (int n = 0; n < tiers.Length; n++) tiers[n] = ReadTier(records, 32 * n);
            for (int n = 0; n < present.Length; n++) present[n] = records.U64(32 * n * layers + 24);
        }

        void ReadHoles()
        {
            Require(!StoredOnly);
            Bytes flags = Dataset("map/present", Size);
            for (int id = 0; id < Size; id++)
            {
                if (flags.U8(id) != 0) present[Tile(id)] |= 1UL << Place(id);
            }
        }

        void CheckHeader()
        {
            const string Truncated = "the file is truncated";
            const string Newer = "the file is newer than this reader";
            const string Version1 =
                "the file is of format version 1; convert it with `hexlos build OLD.h5 -o NEW.h5`";
            Require(file.Size >= 8 && file.U64(0) == Magic, "not a hexlos file");
            Require(file.Size >= 4096, Truncated);
            uint version = file.U32(8);
            Require(version <= 2, Newer);
            Require(version != 0);
            Require(version != 1, Version1);
            Require(file.U64(32) != 0, "the file is unfinished");
            Require(Crc32(file.Slice(16, 4080)) == file.U32(12));
            Require(file.U32(96) <= NoMatrix, Newer);
            Require(Within(68, 1, 8) && StoredHeight(0) == 0);
            for (int layer = 1; layer < file.U32(68); layer++)
            {
                Require(StoredHeight(layer) > StoredHeight(layer - 1));
            }
            Require(Within(40, 1, 4096) && Within(44, 1, 4096) && Within(48, 0, 3));
            Require(Within(72, 3, 62));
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

        // To be asked after DatasetOffset, which checks it.
        long DatasetSize(int number) => (long)file.U64(128 + 64 * number + 8);

        Tier ReadTier(Bytes records, int at)
        {
            ulong start = records.U64(at);
            long top = records.U32(at + 8), left = records.U32(at + 12);
            long height = records.U32(at + 16), width = records.U32(at + 20);
            Require(top + height <= (Rows + 7) / 8 && left + width <= across
                    && start <= (ulong)wordCount);
            long slots = height * width * layers;
            Require((slots + 31) / 32 <= wordCount - (long)start);
            return new Tier {
                Start = (long)start,  Top = (int)top,     Left = (int)left,
                Height = (int)height, Width = (int)width,
            };
        }

        string[] ReadLabels()
        {
            var meta = new Json(Dataset("meta", AnySize));
            var list = new Json(Dataset("map/labels", AnySize));
            meta.Seek("aliases");
            Require(meta.Take('{'));
            for (bool first = true; !meta.Take('}'); first = false)
            {
                Require(first || meta.Take(','));
                string alias = meta.Text();
                Require(meta.Take(':'));
                AddName(alias, meta.WholeBelow(Size));
            }
            var own = new string[Size];
            for (int id = 0; id < Size; id++)
            {
                Require(list.Take(id == 0 ? '[' : ','));
                own[id] = list.Text();
                if (own[id] != "") AddName(own[id], id);
            }
            Require(list.Take(']') && list.Peek() < 0);
            return own;
        }

        void AddName(string text, int id)
        {
            spellings.Add(text);
            ids[LabelKey(text)] = id;
        }

        // A dataset's number in the directory, or -1.
        int EntryNamed(string name)
        {
            string path = name + '\0';
            for (int number = 0; number < file.U32(72); number++)
            {
                int entry = 128 + 64 * number, same = 0;
                while (same < path.Length && file.U8(entry + 24 + same) == path[same]) same++;
                if (same == path.Length) return number;
            }
            return -1;
        }

        // A checked copy of a dataset, which must have this size.
        Bytes Dataset(string name, int size)
        {
            int number = EntryNamed(name);
            Require(number >= 0);
            Bytes bytes = CheckedDataset(number);
            Require(size == AnySize || bytes.Size == size);
            return bytes;
        }

        Bytes CheckedDataset(int number)
        {
            long offset = DatasetOffset(number);
            Require(DatasetSize(number) < int.MaxValue);
            byte[] bytes = file.Slice(offset, (int)DatasetSize(number));
            Require(Crc32(bytes) == file.U32(128 + 64 * number + 16));
            return new MemoryBytes(bytes);
        }

        static uint Crc32(byte[] bytes)
        {
            var table = new uint[256];
            for (uint n = 0; n < 256; n++)
            {
                uint value = n;
                for (int bit = 0; bit < 8; bit++) value = value >> 1 ^ (value & 1) * 0xEDB88320;
                table[n] = value;
            }
            uint crc = uint.MaxValue;
            foreach (byte next in bytes) crc = crc >> 8 ^ table[(crc ^ next) & 255];
            return ~crc;
        }

        static void Require(bool sound, string otherwise = "the file is damaged")
        {
            if (!sound) throw new IOException(otherwise);
        }

        // As much of JSON as labels and terrain need.
        sealed class Json
        {
            readonly Bytes file;
            readonly long end;
            long at;

            public Json(Bytes file)
            {
                this.file = file;
                end = file.Size;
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

            /// <summary>Moves to the value of a key of the object that comes next.</summary>
            public void Seek(string key)
            {
                for (long depth = 0;;)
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

            // An array that holds the word at an offset, and where in it.
            protected abstract byte[] Find(long at, out int start);

            public virtual void Close()
            {
            }

            public byte U8(long at)
            {
                int start;
                return Find(at, out start)[start];
            }

            public short I16(long at) => unchecked((short)(U8(at) | U8(at + 1) << 8));

            public int I32(long at) => unchecked((int)U32(at));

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

            public byte[] Slice(long at, int size)
            {
                var slice = new byte[size];
                for (int done = 0, count, start; done < size; done += count)
                {
                    byte[] bytes = Find(at + done, out start);
                    count = Math.Min(bytes.Length - start, size - done);
                    Array.Copy(bytes, start, slice, done, count);
                }
                return slice;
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

        // Keeps up to 256 MiB of a file's pages, each in a fixed slot. That asks less of a game's
        // platform than mapping the file would.
        sealed class PagedBytes : Bytes
        {
            const int PageBits = 12, PageSize = 1 << PageBits, MostSlots = 1 << 16;
            const string Overwritten = "the file was overwritten while open; open it again";

            readonly Stream stream;
            readonly Page[] slots;
            readonly byte[] identity = new byte[20]; // the header's checksum, and the fingerprint

            public PagedBytes(Stream stream)
            {
                this.stream = stream;
                Size = stream.Length;
                slots = new Page[Math.Min(Size / PageSize + 1, MostSlots)];
                Fill(identity, 12);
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
                var now = new byte[identity.Length];
                lock (stream)
                {
                    Fill(content, number * PageSize);
                    Fill(now, 12);
                }
                // A copy over the file begins at its start, so the pages kept are the old file's.
                for (int n = 0; n < now.Length; n++) Require(now[n] == identity[n], Overwritten);
                return new Page(number, content);
            }

            void Fill(byte[] bytes, long at)
            {
                stream.Position = at;
                for (int done = 0, count; done < bytes.Length; done += count)
                {
                    count = stream.Read(bytes, done, bytes.Length - done);
                    Require(count > 0, Overwritten);
                }
            }

            // Never changed, so threads read it with no lock.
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
