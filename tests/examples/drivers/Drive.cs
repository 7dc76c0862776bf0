// Answers the requests that readers.py describes, with the C# reader.
using System;
using System.IO;
using System.Linq;
using System.Text;
using System.Threading.Tasks;
using Hexlos;

static class Drive
{
    static LineOfSight los;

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
                    answers.WriteLine(Answer(parts[0], parts[1]));
                }
                catch (Exception error) when (error is IOException || error is ArgumentException)
                {
                    answers.WriteLine(error.Message.Split(':')[0]);
                }
            }
        }
    }

    static object Answer(string op, string rest)
    {
        if (op == "open" || op == "load")
        {
            los?.Dispose();
            los = null;
            los = op == "open"
                ? LineOfSight.Open(rest)
                : LineOfSight.FromBytes(File.ReadAllBytes(rest));
            return $"{los.Rows} {los.Cols}";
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
            default:
                int count = n.Length / 2;
                bool[] seen = Enumerable.Repeat(true, los.Size).ToArray(); // it must set them all
                int[] heights = n.Skip(count).Take(count).ToArray();
                los.SeenBy(n.Take(count).ToArray(), heights, n.Last(), seen);
                return Digits(seen);
        }
    }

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
