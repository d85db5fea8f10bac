// plugin.c in C#: a list of chunks, and a test of each against the frustum.
using System;
using System.Collections.Generic;
using Cullbench.Hosting;

sealed class Minimal : Culler<object>
{
    readonly HashSet<(int X, int Y, int Z)> chunks = new HashSet<(int, int, int)>(); // the drawable ones
    readonly double margin;

    Minimal(Setup setup) { margin = setup.Number("margin"); }

    // A real culler builds a chunk's occluders here.
    protected override object Prepare(Snapshot chunk) => null;

    protected override void Commit(int x, int y, int z, object data, bool drawable)
    {
        if (drawable) chunks.Add((x, y, z));
        else chunks.Remove((x, y, z));
    }

    public override void Cull(Frame frame)
    {
        long start = NowNanos();
        foreach (var pos in chunks)
        {
            if (!frame.InRange(pos.X, pos.Y, pos.Z) || frame.AlreadyDropped(pos.X, pos.Y, pos.Z)) continue;
            frame.Counters[0]++;
            if (InFrustum(frame, pos.X, pos.Y, pos.Z, 8 + margin)) frame.Keep(pos.X, pos.Y, pos.Z);
        }
        frame.StageNanos[0] = NowNanos() - start;
    }

    // Whether a cube around the chunk's centre reaches inside all four sides of the frustum.
    static bool InFrustum(Frame frame, int x, int y, int z, double halfSize)
    {
        double[] centre = { 16.0 * x + 8, 16.0 * y + 8, 16.0 * z + 8 };
        for (int side = 0; side < 4; side++)
        {
            double[] across = side < 2 ? frame.Right : frame.Up;
            double slope = side < 2 ? frame.TanHalfX : frame.TanHalfY, inside = 0;
            for (int axis = 0; axis < 3; axis++)
            {
                double normal = slope * frame.Forward[axis] + (side % 2 == 1 ? -1 : 1) * across[axis];
                inside += normal * (centre[axis] - frame.Eye[axis]) + Math.Abs(normal) * halfSize;
            }
            if (inside < 0) return false;
        }
        return true;
    }

    static void Main() =>
        new Description("minimal", "tests every chunk against the frustum")
            .Real("margin", 0, 0, 64, "blocks added round each chunk")
            .Stages("scan")
            .Counters("chunks_scanned")
            .Serve(setup => new Minimal(setup));
}
