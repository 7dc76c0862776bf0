// Answers the requests that asking.py describes, with the C# reader.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using System.Threading.Tasks;
using Hexlos;

static class Drive
{
    static LineOfSight file, los;
    static readonly List<int> marks = new List<int>();

    static void Main()
    {
        var utf8 = new UTF8Encoding(false);
        var requests = new StreamReader(Console.OpenStandardInput(), utf8);
        using (var answers = new StreamWriter(Console.OpenStandardOutput(), utf8))
        {
            for (string request; (request = requests.ReadLine()) != null;)
            {
                string[] parts = request.Split(new[] { ' ' }, 2);
                try
                {
                    if (request == "") answers.Flush();
                    else answers.WriteLine(Answer(parts[0], parts[1]));
                }
                catch (Exception error) when (IsRefusal(error))
                {
                    answers.WriteLine(error.Message.Replace(". ", ":").Split(':')[0]);
                }
            }
        }
    }

    // An index out of range is an ArgumentException too, but is a bug.
    static bool IsRefusal(Exception error) =>
        error is IOException || error is NotSupportedException
        || error.GetType() == typeof(ArgumentException);

    static object Answer(string op, string rest)
    {
        if (op == "open" || op == "load")
        {
            file?.Dispose();
            file = los = null;
            file = los = op == "open"
                ? LineOfSight.Open(rest)
                : LineOfSight.FromBytes(File.ReadAllBytes(rest));
            return $"{los.Rows} {los.Cols}";
        }
        if (op == "copy")
        {
            // By another program, since Mono would keep this one from writing to an open file.
            string paths = "\"" + rest.Replace("|", "\" \"") + "\"";
            System.Diagnostics.Process.Start("cp", paths).WaitForExit();
            return "ok";
        }
        if (los == null) return "not open";
        if (op == "id") return los.Id(rest);
        int[] n = rest == "" ? new int[0] : rest.Split(' ').Select(int.Parse).ToArray();
        switch (op)
        {
            case "heights": return string.Join(" ", los.Heights);
            case "at": return los.IdAt(n[0], n[1]);
            case "label": return los.Label(n[0]);
            case "distance": return los.Distance(n[0], n[1]);
            case "pairs": return Pairs(n[0], n[1]);
            case "sees": return los.Sees(n[0], n[1]) ? 1 : 0;
            case "sees_at": return los.Sees(n[0], n[1], n[2], n[3]) ? 1 : 0;
            case "viewshed": return Digits(los.Viewshed(n[0]));
            case "viewshed_at": return Digits(los.Viewshed(n[0], n[1], n[2]));
            case "seen_by": return Digits(los.SeenBy(n));
            case "seen_by_at":
                int count = n.Length / 2;
                bool[] seen = Enumerable.Repeat(true, los.Size).ToArray(); // it must set them all
                int[] heights = n.Skip(count).Take(count).ToArray();
                los.SeenBy(n.Take(count).ToArray(), heights, n.Last(), seen);
                return Digits(seen);
            case "sector":
                int range = n[3] < 0 ? LineOfSight.Sector.AnyRange : n[3];
                var sector = new LineOfSight.Sector(range, n[4] / 10.0, n[5] / 10.0);
                return Digits(los.Viewshed(n[0], n[1], n[2], sector));
            case "neighbours": return string.Join(" ", los.Neighbours(n[0]));
            case "hex":
                var h = los.Hex(n[0]);
                return Spelled(h.Level, h.Crest, h.Obstacle, h.Hindrance, h.SmokeLevels,
                    h.SmokePoints, h.Opaque, h.Enemy, h.Friendly, h.Terrain);
            case "wall": return los.Wall(n[0], n[1]);
            case "hindrance": return los.Hindrance(n[0], n[1], n[2], n[3]);
            case "explain": return Sight(los.Explain(n[0], n[1], n[2], n[3]));
            case "live":
                if (!(los is LineOfSight.Game)) marks.Clear();
                los = los.Live();
                return "ok";
            default:
                if (los == file) return "only a game can be changed";
                Play((LineOfSight.Game)los, op, n);
                return "ok";
        }
    }

    static void Play(LineOfSight.Game game, string op, int[] n)
    {
        if (op == "mark") marks.Add(game.Mark());
        if (op == "undo") game.Undo(marks[n[0]]);
        if (op == "set_wall") game.SetWall(n[0], n[1], n[2]);
        if (op == "churn_wall")
            for (int i = 0; i < n[2]; i++) game.SetWall(n[0], n[1], 1 + i % 2);
        if (op != "set") return;
        game.Set(n[0], n[1], n[2] > 0, n[3], n[4], n[5], n[6], n[7] > 0, n[8] > 0, n[9] > 0);
    }

    static string Sight(LineOfSight.Sight s)
    {
        string head = Spelled(s.Clear, s.Reason, s.Blocker, s.Hindrance, s.Range, s.Lower, s.Higher,
            s.LowerHeight, s.HigherHeight, (int)(1000 * s.OverallSlope), s.Holes.Count);
        var line = s.Line.Select(p => Spelled(p.Id, p.Run, p.Level, p.Top, (int)(1000 * p.Slope),
            p.Blocks, p.Beside, p.Points, p.Counted));
        if (s.Wall != null) s.Walls.Add(s.Wall);
        var walls = s.Walls.Select(
            w => Spelled(w.Near, w.Far, w.Run, w.Height, w.Top, w.Own, w.Blocks));
        return string.Join("|", new[] { head }.Concat(line).Concat(walls));
    }

    static string Spelled(params object[] words) =>
        string.Join(" ", words.Select(word => word is bool ? Convert.ToInt32(word) : word ?? "-"));

    // On several threads, which share the pages that they read.
    static string Pairs(int fromHeight, int toHeight)
    {
        var verdicts = new char[los.Size * los.Size];
        Parallel.For(0, verdicts.Length, pair =>
        {
            int a = pair / los.Size, b = pair % los.Size;
            verdicts[pair] =
                !los.Has(a) || !los.Has(b) ? '-' : los.Sees(a, b, fromHeight, toHeight) ? '1' : '0';
        });
        return new string(verdicts);
    }

    static string Digits(bool[] seen) => new string(seen.Select(bit => bit ? '1' : '0').ToArray());
}
