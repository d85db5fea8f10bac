// hills.c in C#. It also fails if a frame makes garbage.
//
//     mcs Hills.cs Cullbench.cs && mono Hills.exe [CULLER]
using System;
using Cullbench;

static class Hills
{
    const int Air = 0, Stone = 1, Glass = 2, Side = 8, Layers = 3, Frames = 24, Mobs = 300;
    static readonly byte[] Classes = { (byte)BlockClass.Air, (byte)BlockClass.Opaque, (byte)BlockClass.Clear };
    static readonly float[] Overhangs = { 0, 0, 6 };
    static readonly byte[] Seamless = { 0, 0, 1 };
    static readonly Lens Lens = new Lens { Fov = 70, WidthPx = 1280, HeightPx = 720, Distance = 8 };
    static readonly double[] Matrix = { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -49.5, -9.5, -120, 1 };
    static readonly double[] Projection = { 1, 0, 0, 0, 0, 1.75, 0, 0, 0, 0, 0, -1, 0, 0, 0.125, 0 };
    static readonly Box[] Boxes = new Box[Mobs];
    static readonly byte[] Visible = new byte[Mobs];

    static ChunkPos At(int x, int y, int z) => new ChunkPos { X = x, Y = y, Z = z };

    static ushort BlockAt(int x, int y, int z)
    {
        if (x < 0 || y < 0 || z < 0 || x >= Side * 16 || z >= Side * 16) return Air;
        int height = 20 + (x / 16 * 7 + z / 16 * 13) % 23;
        if (y > height || (y >= 8 && y < 12 && (x % 48 < 3 || z % 48 < 3))) return Air;
        return (ushort)(y == height && x % 5 == 0 ? Glass : Stone);
    }

    static ushort Bit(int x, int y, int z, int block, int bit) => (ushort)(BlockAt(x, y, z) == block ? 1 << bit : 0);

    // An engine would use one of the two forms.
    static Prepared Prepare(Scene scene, ChunkPos pos)
    {
        int x0 = pos.X * 16, y0 = pos.Y * 16, z0 = pos.Z * 16;
        ulong handle = (ulong)((pos.Y * Side + pos.Z) * Side + pos.X + 1);
        if ((pos.X + pos.Z) % 2 == 1)
        {
            var ids = new ushort[Scene.PaddedBlocks];
            for (int i = 0; i < ids.Length; i++) ids[i] = BlockAt(x0 + i % 18 - 1, y0 + i / 324 - 1, z0 + i / 18 % 18 - 1);
            return scene.PrepareBlocks(pos, ids, Classes, Overhangs, pos.X == 3, Seamless, handle);
        }
        ushort[] opaque = new ushort[256], drawn = new ushort[256], borders = new ushort[96];
        for (int row = 0; row < 256; row++)
        {
            int a = row / 16, b = row % 16;
            for (int x = 0; x < 16; x++)
            {
                opaque[row] |= Bit(x0 + x, y0 + a, z0 + b, Stone, x);
                drawn[row] |= Bit(x0 + x, y0 + a, z0 + b, Glass, x);
            }
            for (int high = 0, beyond = -1; high < 2; high++, beyond = 16)
            {
                borders[16 * high + a] |= Bit(x0 + beyond, y0 + a, z0 + b, Stone, b);
                borders[16 * high + 32 + a] |= Bit(x0 + b, y0 + beyond, z0 + a, Stone, b);
                borders[16 * high + 64 + a] |= Bit(x0 + b, y0 + a, z0 + beyond, Stone, b);
            }
        }
        return scene.PrepareRows(pos, opaque, drawn, borders, 0.5f, pos.Y == 2, handle);
    }

    static CullCamera Walk(int frame) =>
        CullCamera.FromPose(new CullPose { X = 49.5, Y = frame % 2 == 1 ? 9.5 : 44.25, Z = 5 * frame, Yaw = 41 * frame, Pitch = 12, Roll = frame }, Lens);

    static void Print(string title, ChunkList chunks, bool printing)
    {
        if (printing) Console.Write(title + ":");
        for (int i = 0; i < chunks.Count; i++)
        {
            ChunkPos pos = chunks[i];
            ulong handle = chunks.Handle(i);
            int floor = chunks.Floor(i);
            if (printing) Console.Write($" {pos.X},{pos.Y},{pos.Z}#{handle}^{floor}");
        }
        if (printing) Console.WriteLine();
    }

    static void Draw(View view, Shadow shadow, CullCamera camera, bool printing = true)
    {
        Print("chunks", view.Cull(camera), printing);
        view.TestBoxes(Boxes, Mobs, Visible);
        if (printing) Console.WriteLine("mobs: " + string.Concat(Visible));

        var sun = new Sun { Toward = { X = 3, Y = 4, Z = 1 }, FilterRadius = 2, FromDepth = 1, ToDepth = 40 };
        Print("casters", shadow.Cull(sun, Boxes, 2), printing);
        shadow.TestBoxes(Boxes, Mobs, Visible);
        if (printing) Console.WriteLine("mobs that cast: " + string.Concat(Visible));

        while (view.TakeJob(out Job job)) job.Run();
    }

    static void Report(Action action)
    {
        try
        {
            action();
        }
        catch (CullbenchException error)
        {
            Console.WriteLine($"error {(int)error.Status}: {error.Message}");
        }
    }

    static long GarbageOfFrames(Scene scene, View view, Shadow shadow)
    {
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int frame = 0; frame < 200; frame++)
        {
            scene.Invalidate(At(1, 0, 1), true);
            scene.Remove(At(1, 0, 1));
            Draw(view, shadow, Walk(frame % Frames), false);
            Draw(view, shadow, CullCamera.FromMatrices(Matrix, Projection, ClipDepth.ClipOneToZero, Lens), false);
        }
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }

    static void Load(Scene scene)
    {
        for (int i = 0; i < Side * Side * Layers; i++)
            scene.Commit(Prepare(scene, At(i % Side, i / (Side * Side), i / Side % Side)));
    }

    static int Play(Scene scene, View view, Shadow shadow)
    {
        Load(scene);
        scene.SetDistance(8); // the player has turned it up
        for (int frame = 0; frame < Frames; frame++) Draw(view, shadow, Walk(frame));

        // Not every culler can do these: a region, a map, and a map with the near ground cut away.
        Report(() =>
        {
            var eyes = new Box { Min = { X = 48, Y = 8, Z = 20 }, Max = { X = 51, Y = 12, Z = 24 } };
            Print("region", view.CullRegion(eyes, 5, Boxes, Mobs, Visible), true);
            Console.WriteLine("mobs: " + string.Concat(Visible));
        });
        CullCamera camera = CullCamera.Orthographic(new CullPose { X = 64, Y = 70, Z = 20, Yaw = 10, Pitch = 50 }, Lens, 48);
        Report(() => Draw(view, shadow, camera));
        camera.SetNearPlane(new Double3 { Y = -1, Z = 1 }, new Double3 { X = 64, Y = 20, Z = 60 });
        Report(() => Draw(view, shadow, camera));

        // From a tunnel, while the chunks ahead change.
        camera = CullCamera.FromMatrices(Matrix, Projection, ClipDepth.ClipOneToZero, Lens);
        scene.Invalidate(At(3, 0, 6), true);
        scene.Invalidate(At(2, 0, 5), false);
        scene.Discard(Prepare(scene, At(2, 0, 5)));
        scene.Remove(At(3, 0, 4));
        var node = ChunkPos.Node(2, 0, -1, 1);
        scene.Invalidate(node, false);
        Console.WriteLine($"level {node.Level}, y {node.Place.Y}");
        view.Reset();
        Draw(view, shadow, camera);
        scene.Reset();
        Draw(view, shadow, camera);
        Console.WriteLine($"revision {scene.Revision}, holding {(scene.MemoryBytes > 1000 ? "memory" : "none")}");

        Load(scene);
        long garbage = GarbageOfFrames(scene, view, shadow);
        Console.Error.WriteLine($"{garbage} bytes allocated in 400 frames");
        return garbage == 0 ? 0 : 2;
    }

    static int Main(string[] args)
    {
        for (int i = 0; i < Mobs; i++)
        {
            double x = i * 37 % 128, y = 8 + i % 5 * 9, z = i * 59 % 127;
            Boxes[i] = new Box { Min = { X = x, Y = y, Z = z }, Max = { X = x + 1, Y = y + 2, Z = z + 1 } };
        }
        int code = 1;
        Report(() =>
        {
            using (var scene = new Scene(args.Length > 0 ? args[0] : "beam", 4))
            using (var view = new View(scene))
            using (var shadow = new Shadow(view))
                code = Play(scene, view, shadow);
        });
        return code;
    }
}
