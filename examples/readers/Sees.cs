// Says whether one hex sees another, and how many hexes it sees.
//
//     mcs Sees.cs LineOfSight.cs && mono Sees.exe ridge.h5 12.07 15.09
using System;
using System.IO;
using System.Linq;
using Hexlos;

static class Sees
{
    static int Main(string[] args)
    {
        if (args.Length != 3)
        {
            Console.Error.WriteLine("usage: Sees FILE FROM TO");
            return 2;
        }
        try
        {
            using (var los = LineOfSight.Open(args[0]))
            {
                int a = los.Id(args[1]), b = los.Id(args[2]);
                int count = los.Viewshed(a).Count(seen => seen);
                string verdict = los.Sees(a, b) ? "clear" : "blocked";
                Console.WriteLine($"{args[1]} to {args[2]}: {verdict}");
                Console.WriteLine($"{args[1]} sees {count - 1} other hexes");
                return 0;
            }
        }
        catch (Exception error) when (error is IOException || error is ArgumentException
            || error is UnauthorizedAccessException)
        {
            Console.Error.WriteLine(error.Message);
            return 1;
        }
    }
}
