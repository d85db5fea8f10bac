// Lets cullbench measure a culler that is written in C#, with --culler command:run=PROGRAM. Derive from Culler, write
// Prepare, Commit and Cull, and call new Description(...).Serve(...) from Main. It is C# 7.2, for Mono or .NET.
//
// One thread makes every call. An exception ends the run with its message. What you print goes to standard error.
// Chunks have 16x16x16 blocks, y is up, and a chunk's coordinates are its lowest block's over 16.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Text;

namespace Cullbench.Hosting
{
    /// <typeparam name="TData">What the culler keeps of one chunk.</typeparam>
    public abstract class Culler<TData> : Culler
    {
        /// <summary>Builds a chunk's data, as an engine would beside its mesh. It may be null.</summary>
        protected abstract TData Prepare(Snapshot chunk);

        /// <summary>Puts the data in place of what the chunk had. A drawable chunk has a visible face or an entity.</summary>
        protected abstract void Commit(int x, int y, int z, TData data, bool drawable);

        internal override void Take(Snapshot chunk, bool drawable) => Commit(chunk.X, chunk.Y, chunk.Z, Prepare(chunk), drawable);
    }

    public abstract class Culler
    {
        /// <summary>Calls frame.Keep for each chunk to draw. This is the span that is timed.</summary>
        public abstract void Cull(Frame frame);

        /// <summary>The chunk is air now, as are all that were never committed.</summary>
        public virtual void Remove(int x, int y, int z) => Take(new Snapshot(x, y, z, false), false);

        /// <summary>While streaming: the chunk has changed, and its commit is yet to come. Keep it whenever its box can be
        /// seen. With stillHides, no opaque block was taken away. By default it counts as air that holds an entity.</summary>
        public virtual void Invalidate(int x, int y, int z, bool stillHides) => Take(new Snapshot(x, y, z, true), true);

        /// <summary>The world has loaded, or a later batch of changes is over.</summary>
        public virtual void Loaded() { }

        /// <summary>A new pass starts: forget what was carried from frame to frame, but not the chunks.</summary>
        public virtual void Reset() { }

        /// <summary>After Description.TestsBoxes: false if the box is certainly hidden from the last camera.</summary>
        public virtual bool MayShow(double minX, double minY, double minZ, double maxX, double maxY, double maxZ) => true;

        /// <summary>A clock for stage times.</summary>
        public static long NowNanos() => (long)((Stopwatch.GetTimestamp() - Epoch) * NanosPerTick);

        static readonly long Epoch = Stopwatch.GetTimestamp();
        static readonly double NanosPerTick = 1e9 / Stopwatch.Frequency;

        internal abstract void Take(Snapshot chunk, bool drawable);
    }

    /// <summary>A chunk as rows of bits: row y * 16 + z holds block x in bit x. The sides are -x, +x, -y, +y, -z and +z.</summary>
    public sealed class Snapshot
    {
        public readonly int X, Y, Z;
        public readonly bool HasEntity;
        /// <summary>Opaque blocks are full cubes that hide things. Clear ones are drawn and hide nothing.</summary>
        public readonly ushort[] Opaque = new ushort[256], Clear = new ushort[256];
        /// <summary>For each side, the blocks that have a visible face there.</summary>
        public readonly ushort[][] Faces = Sides(256);
        /// <summary>For each side, the neighbour's opaque blocks that touch it. Along x: row y, bit z. Along y: row z, bit x. Along z: row y, bit x.</summary>
        public readonly ushort[][] Border = Sides(16);

        internal Snapshot(int x, int y, int z, bool hasEntity) { X = x; Y = y; Z = z; HasEntity = hasEntity; }

        /// <summary>For a block's coordinates within the chunk, from 0 to 15.</summary>
        public bool IsOpaque(int x, int y, int z) => (Opaque[y * 16 + z] >> x & 1) != 0;
        public bool HasFaces => Array.Exists(Faces, side => Array.Exists(side, row => row != 0));

        static ushort[][] Sides(int rows) => Array.ConvertAll(new int[6], _ => new ushort[rows]);
    }

    /// <summary>The shape that holds the chunks in range. A round one holds those whose nearest point is less than its radius from the eye.</summary>
    public enum RangeShape { Cube, Cylinder, Sphere }

    /// <summary>The camera, and where the answer goes. One object serves every frame.</summary>
    public sealed class Frame
    {
        public long Number;
        /// <summary>The eye is in blocks. The others are unit vectors, and Right = Forward x Up.</summary>
        public readonly double[] Eye = new double[3], Right = new double[3], Up = new double[3], Forward = new double[3], NearNormal = new double[3];
        /// <summary>The screen's edges as slopes from Forward, and the near plane's distance along its normal.</summary>
        public double TanHalfX, TanHalfY, NearPlane, RangeBlocks;
        /// <summary>The range reaches Distance chunks from the eye's own, on every axis.</summary>
        public int WidthPx, HeightPx, Distance, ChunkX, ChunkY, ChunkZ, Kind;
        public RangeShape Range;
        /// <summary>In the order in which they were declared, and zero at the start of each frame.</summary>
        public readonly long[] StageNanos, Counters;
        internal byte[] Dropped;
        internal int DroppedStart, KeptEnd;
        internal int[] Kept = new int[3 * 4096];

        internal Frame(int stages, int counters) { StageNanos = new long[stages]; Counters = new long[counters]; }

        /// <summary>A chunk that is air, out of range or kept already is ignored.</summary>
        public void Keep(int x, int y, int z)
        {
            if (KeptEnd == Kept.Length) Array.Resize(ref Kept, 2 * KeptEnd);
            Kept[KeptEnd++] = x;
            Kept[KeptEnd++] = y;
            Kept[KeptEnd++] = z;
        }

        /// <summary>Whether the chunk is in the cube that holds the range.</summary>
        public bool InRange(int x, int y, int z) => Math.Abs(x - ChunkX) <= Distance && Math.Abs(y - ChunkY) <= Distance && Math.Abs(z - ChunkZ) <= Distance;

        /// <summary>In a chain, whether an earlier culler dropped the chunk. It then needs no test, but still hides things.</summary>
        public bool AlreadyDropped(int x, int y, int z)
        {
            if (Dropped == null || !InRange(x, y, z)) return false;
            int side = 2 * Distance + 1, index = ((y - ChunkY + Distance) * side + z - ChunkZ + Distance) * side + x - ChunkX + Distance;
            return (Dropped[DroppedStart + index / 8] >> index % 8 & 1) != 0;
        }
    }

    /// <summary>What a new culler is told, and what it may say of itself.</summary>
    public sealed class Setup
    {
        /// <summary>No camera has a greater distance.</summary>
        public int MaxDistance;
        /// <summary>The world's least and greatest chunk as x, y, z, before any edit. For an empty world, the greatest is below the least.</summary>
        public readonly int[] MinChunk = new int[3], MaxChunk = new int[3];
        /// <summary>Set this if the culler may drop a chunk that can be seen.</summary>
        public bool Lossy;
        /// <summary>Set these to be scored within a round range. A radius of 0 is 16 times the distance.</summary>
        public RangeShape Range;
        public double RangeBlocks;
        internal readonly Dictionary<string, double> Numbers = new Dictionary<string, double>();
        internal readonly Dictionary<string, string> Texts = new Dictionary<string, string>();

        public string Text(string key) => Texts[key];
        /// <summary>For a choice, its index.</summary>
        public double Number(string key) => Numbers[key];
        public bool IsOn(string key) => Numbers[key] != 0;
    }

    /// <summary>A culler's options, stages and counters. Names are lower-case letters, digits, - and _.</summary>
    public sealed class Description
    {
        readonly string name, summary;
        readonly List<string> options = new List<string>();
        internal readonly List<string> Keys = new List<string>();
        internal string[] StageNames = { }, CounterNames = { };
        string[] switches = { };
        bool testsBoxes;
        int cameraKinds;

        public Description(string name, string summary) { this.name = name; this.summary = summary; }

        public Description Toggle(string key, bool fallback, string help) => Option(key, "switch", fallback ? "on" : "off", help, "");
        public Description Integer(string key, int fallback, int min, int max, string help) => Option(key, "integer", Format(fallback), help, Bounds(min, max));
        public Description Real(string key, double fallback, double min, double max, string help) => Option(key, "real", Format(fallback), help, Bounds(min, max));
        /// <summary>The choices are written as "fast|default|best".</summary>
        public Description Choice(string key, string fallback, string choices, string help) => Option(key, "choice", fallback, help, ",\"choices\":" + Quote(choices));
        public Description Text(string key, string fallback, string help) => Option(key, "text", fallback, help, "");

        /// <summary>Stage "scan" becomes the column scan_ms.</summary>
        public Description Stages(params string[] names) { StageNames = names; return this; }
        public Description Counters(params string[] names) { CounterNames = names; return this; }
        /// <summary>The toggles that --ladder and --ablate turn, in the ladder's order.</summary>
        public Description Ladder(params string[] keys) { switches = keys; return this; }
        public Description TestsBoxes() { testsBoxes = true; return this; }
        /// <summary>The bits of Frame.Kind that Cull can take: 1 for an oblique near plane, and 2 for an orthographic camera.</summary>
        public Description CameraKinds(int bits) { cameraKinds = bits; return this; }

        /// <summary>Answers cullbench until it is done, and ends the program. Several cullers may be made, one after another.</summary>
        public void Serve(Func<Setup, Culler> create)
        {
            new Server(this, create).Run();
            Environment.Exit(0);
        }

        Description Option(string key, string type, string fallback, string help, string more)
        {
            Keys.Add(key);
            options.Add($"{{\"key\":{Quote(key)},\"type\":\"{type}\",\"default\":{Quote(fallback)},\"help\":{Quote(help)}{more}}}");
            return this;
        }

        static string Format(double number) => number.ToString("R", CultureInfo.InvariantCulture);
        static string Bounds(double min, double max) => $",\"min\":{Format(min)},\"max\":{Format(max)}";
        static string List(string[] names) => "[" + string.Join(",", Array.ConvertAll(names, Quote)) + "]";

        static string Quote(string text) => text == null ? "null"
            : "\"" + string.Concat(Array.ConvertAll(text.ToCharArray(), c => c < ' ' || c == '"' || c == '\\' ? $"\\u{(int)c:x4}" : c.ToString())) + "\"";

        internal string Json() =>
            $"{{\"protocol\":1,\"name\":{Quote(name)},\"summary\":{Quote(summary)},\"options\":[{string.Join(",", options)}],\"stages\":{List(StageNames)}," +
            $"\"counters\":{List(CounterNames)},\"switches\":{List(switches)},\"camera_kinds\":{cameraKinds},\"tests_boxes\":{(testsBoxes ? "true" : "false")}}}";
    }

    // ---- The rest is the protocol, which docs/protocol.md describes. A frame makes no garbage here. ----

    /// <summary>Times a span, and finds how much of it the system gave to others. Only Linux tells that.</summary>
    sealed class SpanTimer
    {
        const string StatisticsFile = "/proc/thread-self/schedstat";
        readonly FileStream schedstat = File.Exists(StatisticsFile) ? new FileStream(StatisticsFile, FileMode.Open, FileAccess.Read, FileShare.ReadWrite, 1) : null;
        readonly byte[] text = new byte[96];
        long start, queued, askedAt, allocated, collections;

        // How long this thread has waited for a processor. A reading that was itself interrupted is made again.
        long QueuedNanos()
        {
            for (int tries = 1; ; tries++)
            {
                askedAt = Culler.NowNanos();
                if (schedstat == null) return 0;
                schedstat.Position = 0;
                long nanos = 0;
                for (int i = 0, field = 0, size = schedstat.Read(text, 0, text.Length); i < size; i++)
                {
                    if (text[i] == ' ') field++;
                    else if (field == 1) nanos = 10 * nanos + text[i] - '0';
                }
                if (Culler.NowNanos() - askedAt < 50000 || tries == 4) return nanos;
            }
        }

        public void Start()
        {
            allocated = GC.GetAllocatedBytesForCurrentThread();
            collections = GC.CollectionCount(0);
            queued = QueuedNanos();
            start = Culler.NowNanos();
        }

        public void Stop(BinaryWriter reply)
        {
            long end = Culler.NowNanos(), bytes = GC.GetAllocatedBytesForCurrentThread() - allocated;
            long lost = QueuedNanos() - queued - (askedAt - end);
            reply.Write(end - start);
            reply.Write(Math.Max(0, Math.Min(lost, end - start)));
            reply.Write(bytes);
            reply.Write(GC.CollectionCount(0) - collections);
        }
    }

    sealed class Server
    {
        // Four letters each, read as a number.
        const int Helo = 0x4f4c4548, Open = 0x4e45504f, Edit = 0x54494445, Cull = 0x4c4c5543, Test = 0x54534554;
        const int Size = 0x455a4953, Shut = 0x54554853, Done = 0x454e4f44, Fail = 0x4c494146;

        struct Change { public int Kind, X, Y, Z; public Snapshot Chunk; public bool Drawable; }

        readonly Stream input = Console.OpenStandardInput(), output = Console.OpenStandardOutput();
        readonly MemoryStream received = new MemoryStream(1 << 21), written = new MemoryStream(1 << 18);
        readonly BinaryReader request;
        readonly BinaryWriter reply;
        readonly SpanTimer timer = new SpanTimer();
        readonly Description description;
        readonly Func<Setup, Culler> create;
        readonly Frame frame;
        Culler culler;
        Change? changing;
        long idleBytes;
        long[] evictor = { };
        public long Sink;

        public Server(Description description, Func<Setup, Culler> create)
        {
            this.description = description;
            this.create = create;
            request = new BinaryReader(received);
            reply = new BinaryWriter(written);
            frame = new Frame(description.StageNames.Length, description.CounterNames.Length);
        }

        long Left => received.Length - received.Position;

        public void Run()
        {
            Console.SetOut(Console.Error);
            while (Receive(8))
            {
                int tag = request.ReadInt32(), outcome = Done;
                if (!Receive(request.ReadInt32())) return;
                written.Position = 8;
                try
                {
                    Answer(tag);
                }
                catch (Exception thrown)
                {
                    Console.Error.WriteLine(thrown);
                    string place = changing is Change at && at.Kind <= 3 ? $"chunk {at.X},{at.Y},{at.Z}: " : "";
                    outcome = Fail;
                    written.Position = 8;
                    reply.Write(Encoding.UTF8.GetBytes($"{place}{thrown.GetType()}: {thrown.Message}"));
                }
                int end = (int)written.Position;
                written.Position = 0;
                reply.Write(outcome);
                reply.Write(end - 8);
                output.Write(written.GetBuffer(), 0, end);
                output.Flush();
            }
        }

        bool Receive(int bytes)
        {
            received.SetLength(bytes);
            received.Position = 0;
            for (int done = 0, count; done < bytes; done += count)
                if ((count = input.Read(received.GetBuffer(), done, bytes - done)) == 0) return false;
            return true;
        }

        void Answer(int tag)
        {
            switch (tag)
            {
                case Cull: CullFrame(); break;
                case Edit: ApplyChanges(); break;
                case Test: TestBoxes(); break;
                case Open: OpenCuller(); break;
                case Size: reply.Write(Math.Max(0, LiveBytes() - idleBytes)); break;
                case Shut: culler = null; break;
                case Helo: reply.Write(Encoding.UTF8.GetBytes(description.Json())); idleBytes = LiveBytes(); break;
                default: throw new NotSupportedException("an unknown request");
            }
        }

        long LiveBytes() => GC.GetTotalMemory(true) - 8L * evictor.Length - received.Capacity - written.Capacity;

        void OpenCuller()
        {
            var setup = new Setup { MaxDistance = request.ReadInt32() };
            request.ReadInt32(); // the instruction set
            for (int i = 0; i < 6; i++) (i < 3 ? setup.MinChunk : setup.MaxChunk)[i % 3] = request.ReadInt32();
            foreach (string key in description.Keys)
            {
                setup.Numbers[key] = request.ReadDouble();
                request.ReadInt32(); // whether it was given
                byte[] text = request.ReadBytes(request.ReadInt32());
                setup.Texts[key] = text.Length == 0 ? null : Encoding.UTF8.GetString(text);
            }
            culler = create(setup);
            reply.Write(setup.Lossy ? 1 : 0);
            reply.Write(0);
            reply.Write((int)setup.Range);
            reply.Write(setup.RangeBlocks);
        }

        void ReadRows(ushort[] rows)
        {
            Buffer.BlockCopy(received.GetBuffer(), (int)received.Position, rows, 0, 2 * rows.Length);
            received.Position += 2 * rows.Length;
        }

        Change ReadChange()
        {
            var change = new Change { Kind = request.ReadInt32(), X = request.ReadInt32(), Y = request.ReadInt32(), Z = request.ReadInt32() };
            if (change.Kind != 0) return change;
            Snapshot chunk = change.Chunk = new Snapshot(change.X, change.Y, change.Z, request.ReadInt32() != 0);
            ReadRows(chunk.Opaque);
            ReadRows(chunk.Clear);
            foreach (ushort[] side in chunk.Faces) ReadRows(side);
            foreach (ushort[] side in chunk.Border) ReadRows(side);
            change.Drawable = chunk.HasEntity || chunk.HasFaces;
            return change;
        }

        void ApplyChanges()
        {
            var changes = new List<Change>();
            while (Left > 0) changes.Add(ReadChange());
            timer.Start();
            foreach (Change change in changes)
            {
                changing = change;
                switch (change.Kind)
                {
                    case 0: culler.Take(change.Chunk, change.Drawable); break;
                    case 1: case 2: culler.Invalidate(change.X, change.Y, change.Z, change.Kind == 2); break;
                    case 3: culler.Remove(change.X, change.Y, change.Z); break;
                    case 4: culler.Loaded(); break;
                    default: culler.Reset(); break;
                }
            }
            timer.Stop(reply);
            changing = null;
        }

        void ReadVector(double[] vector)
        {
            for (int i = 0; i < 3; i++) vector[i] = request.ReadDouble();
        }

        void ReadCamera()
        {
            ReadVector(frame.Eye);
            ReadVector(frame.Right);
            ReadVector(frame.Up);
            ReadVector(frame.Forward);
            ReadVector(frame.NearNormal);
            frame.TanHalfX = request.ReadDouble();
            frame.TanHalfY = request.ReadDouble();
            frame.NearPlane = request.ReadDouble();
            frame.RangeBlocks = request.ReadDouble();
            frame.WidthPx = request.ReadInt32();
            frame.HeightPx = request.ReadInt32();
            frame.Distance = request.ReadInt32();
            frame.ChunkX = request.ReadInt32();
            frame.ChunkY = request.ReadInt32();
            frame.ChunkZ = request.ReadInt32();
            frame.Kind = request.ReadInt32();
            frame.Range = (RangeShape)request.ReadInt32();
        }

        // Pages that were alike could share their memory, and would then push nothing out.
        void EmptyCaches(long words)
        {
            if (evictor.Length < words)
            {
                evictor = new long[words];
                for (int i = 0; i < words; i += 8) evictor[i] = i;
            }
            for (int i = 0; i < words; i += 8) Sink += evictor[i];
        }

        void CullFrame()
        {
            frame.Number = request.ReadInt64();
            long evictBytes = request.ReadInt64();
            ReadCamera();
            frame.Dropped = Left > 0 ? received.GetBuffer() : null;
            frame.DroppedStart = (int)received.Position;
            Array.Clear(frame.StageNanos, 0, frame.StageNanos.Length);
            Array.Clear(frame.Counters, 0, frame.Counters.Length);
            frame.KeptEnd = 0;
            EmptyCaches(evictBytes / 8);

            timer.Start();
            culler.Cull(frame);
            timer.Stop(reply);

            foreach (long nanos in frame.StageNanos) reply.Write(nanos);
            foreach (long count in frame.Counters) reply.Write(count);
            for (int i = 0; i < frame.KeptEnd; i++) reply.Write(frame.Kept[i]);
        }

        void TestBoxes()
        {
            int count = (int)(Left / 48);
            written.Position = 8 + 32;
            timer.Start();
            for (int i = 0; i < count; i++)
                reply.Write(culler.MayShow(request.ReadDouble(), request.ReadDouble(), request.ReadDouble(), request.ReadDouble(), request.ReadDouble(), request.ReadDouble()));
            written.Position = 8;
            timer.Stop(reply);
            written.Position += count;
        }
    }
}
