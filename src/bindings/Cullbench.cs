// libcullbench's scenes, views and shadows for C#. cullbench.h describes each call, and its rules
// for threads.
//
// Drop this file into a project, with the library where the runtime finds it. It is C# 7.2 for .NET
// Standard 2.0, without unsafe code or callbacks, which is what Unity and Godot take as they come.
// Only constructors, the prepare calls and exceptions allocate on the managed heap. CullCamera,
// CullPose and NativeError are so named because Unity has a Camera and a Pose, and Godot an Error.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;

namespace Cullbench
{
    public enum Status { Ok, ErrInput, ErrIo, ErrUsage, ErrLimit, ErrMemory, ErrUnsupported }
    public enum BlockClass : byte { Air, Opaque, Clear }
    public enum RangeShape { RangeCube, RangeCylinder, RangeSphere }
    public enum ClipDepth { ClipMinusOneToOne, ClipZeroToOne, ClipOneToZero }

    // C arrays, as structs that need no marshalling.
    public struct Double3 { public double X, Y, Z; }
    public struct Int3 { public int X, Y, Z; }
    public struct IntPtr6 { public IntPtr NegX, PosX, NegY, PosY, NegZ, PosZ; }
    [StructLayout(LayoutKind.Sequential, Size = 2048)] public struct Byte2048 { public byte First; }

    public struct NativeError { public Status Status; public Byte2048 Message; }
    public struct ChunkPos
    {
        public int X, Y, Z;

        // A node has its level in the top bits of Y, as in cb_node.
        public static ChunkPos Node(int level, int x, int y, int z) => new ChunkPos { X = x, Y = y + (level << 27), Z = z };
        public int Level => (Y + (1 << 26)) >> 27;
        public ChunkPos Place => Node(-Level, X, Y, Z);
    }
    public struct Box { public Double3 Min, Max; }
    public struct CullPose { public double X, Y, Z, Yaw, Pitch, Roll; }
    public struct Lens { public double Fov; public int WidthPx, HeightPx, Distance; }

    public struct CullCamera
    {
        public Double3 Eye, Right, Up, Forward;
        public double TanHalfX, TanHalfY, NearPlane;
        public int WidthPx, HeightPx, Distance;
        public ChunkPos Chunk;
        public Double3 NearNormal;
        public uint Kind;
        public RangeShape Range;
        public double RangeBlocks;
        public Double3 DepthAxis;
        public double EyeDepth;

        public static CullCamera FromPose(CullPose pose, Lens lens)
        {
            Native.Check(Native.cb_camera_from_pose(out var camera, ref pose, ref lens, out var error), ref error);
            return camera;
        }

        /// <summary>With parallel rays, and a screen `height` blocks high.</summary>
        public static CullCamera Orthographic(CullPose pose, Lens lens, double height)
        {
            Native.Check(Native.cb_camera_orthographic(out var camera, ref pose, ref lens, height, out var error), ref error);
            return camera;
        }

        /// <summary>For a mirror or a portal: only the side that `normal` points to is drawn.</summary>
        public void SetNearPlane(Double3 normal, Double3 point) =>
            Native.Check(Native.cb_camera_set_near_plane(ref this, ref normal, ref point, out var error), ref error);

        /// <summary>The range reaches `blocks` from the eye. 0 is 16 times the distance.</summary>
        public void SetRange(RangeShape shape, double blocks = 0) =>
            Native.Check(Native.cb_camera_set_range(ref this, shape, blocks, out var error), ref error);

        /// <summary>Both matrices have 16 numbers, column by column.</summary>
        public static CullCamera FromMatrices(double[] view, double[] projection, ClipDepth clipDepth, Lens lens)
        {
            Native.Require(view, 16, nameof(view));
            Native.Require(projection, 16, nameof(projection));
            Native.Check(Native.cb_camera_from_matrices(out var camera, view, projection, clipDepth, ref lens, out var error), ref error);
            return camera;
        }
    }

    public struct SceneSetup
    {
        public uint Size;
        public int MaxDistance;
        public IntPtr Spec, Allocate, Release, User, RunJob, Bounds;
        public byte TrustsBorders;
        public IntPtr Links;
        public UIntPtr LinkCount;
        public IntPtr NowNs;
    }

    public struct ChunkRows
    {
        public uint Size;
        public ChunkPos Pos;
        public IntPtr Opaque, Drawn;
        public IntPtr6 Borders;
        public float Overhang;
        public byte HasEntity;
        public IntPtr ClearFaces, Models;
        public ulong Handle;
    }

    public struct ChunkBlocks
    {
        public uint Size;
        public ChunkPos Pos;
        public IntPtr Blocks;
        public IntPtr6 Borders;
        public IntPtr Classes, Overhangs;
        public uint IdCount, IdBytes;
        public Int3 Strides;
        public byte HasEntity;
        public IntPtr Seamless;
        public ulong Handle;
    }

    /// <summary>Set Toward, and optionally the three numbers after it. Shadow.Cull sets the rest.</summary>
    public struct Sun
    {
        public uint Size;
        public Double3 Toward;
        public double FilterRadius, FromDepth, ToDepth;
        public IntPtr Receivers;
        public UIntPtr ReceiverCount;
    }

    public struct RegionQuery
    {
        public uint Size;
        public int Distance;
        public Box Eyes;
        public IntPtr Boxes;
        public UIntPtr BoxCount;
        public IntPtr Visible;
    }

    public sealed class CullbenchException : Exception
    {
        public readonly Status Status;
        public CullbenchException(Status status, string message) : base(message) { Status = status; }
    }

    /// <summary>Disposing of a scene also ends its views, and of a view its shadows.</summary>
    public abstract class NativeObject : IDisposable
    {
        readonly NativeObject parent;
        IntPtr handle;
        internal int Culls;

        internal NativeObject(NativeObject parent) { this.parent = parent; }
        internal abstract void Destroy();

        internal void Adopt(IntPtr created, ref NativeError error)
        {
            Native.Check(created != IntPtr.Zero, ref error);
            handle = created;
        }

        internal bool IsLive => handle != IntPtr.Zero && (parent == null || parent.IsLive);

        /// <summary>For the calls in Native, which take data that is in native memory already.</summary>
        public IntPtr Handle => IsLive ? handle : throw new ObjectDisposedException(GetType().Name);

        public void Dispose()
        {
            if (IsLive) Destroy();
            handle = IntPtr.Zero;
        }
    }

    /// <summary>One chunk's culling data. Commit it or discard it, once.</summary>
    public sealed class Prepared
    {
        readonly Scene scene;
        IntPtr handle;

        internal Prepared(Scene scene, IntPtr handle, ref NativeError error)
        {
            Native.Check(handle != IntPtr.Zero, ref error);
            this.scene = scene;
            this.handle = handle;
        }

        internal IntPtr Take(Scene taker)
        {
            if (taker != scene) throw new ArgumentException("the chunk was prepared by another scene");
            IntPtr taken = Interlocked.Exchange(ref handle, IntPtr.Zero);
            return taken != IntPtr.Zero ? taken : throw new InvalidOperationException("the prepared chunk is gone");
        }
    }

    public sealed class Scene : NativeObject
    {
        /// <summary>The length of an array of ids: a chunk with one layer of each neighbour.</summary>
        public const int PaddedBlocks = 18 * 18 * 18;
        static readonly uint RowsSize = (uint)Marshal.SizeOf<ChunkRows>();
        static readonly uint BlocksSize = (uint)Marshal.SizeOf<ChunkBlocks>();
        internal int DistancesSet;

        public Scene(string spec, int maxDistance, bool trustsBorders = false) : base(null)
        {
            using (var text = new Pin(Encoding.UTF8.GetBytes(spec + "\0")))
            {
                var setup = new SceneSetup { Size = (uint)Marshal.SizeOf<SceneSetup>(), MaxDistance = maxDistance, Spec = text.At(0), TrustsBorders = trustsBorders ? (byte)1 : (byte)0 };
                Adopt(Native.cb_scene_create(ref setup, out var error), ref error);
            }
        }

        public ulong Revision => Native.cb_scene_revision(Handle);
        public ulong MemoryBytes => (ulong)Native.cb_scene_memory(Handle);

        /// <summary>For any thread. There are 256 rows each of opaque and drawn blocks, and 16 for
        /// each of the six borders in turn. A null array is all zeroes.</summary>
        public Prepared PrepareRows(ChunkPos pos, ushort[] opaque, ushort[] drawn, ushort[] borders, float overhang = 0, bool hasEntity = false, ulong handle = 0)
        {
            if (opaque != null) Native.Require(opaque, 256, nameof(opaque));
            if (drawn != null) Native.Require(drawn, 256, nameof(drawn));
            if (borders != null) Native.Require(borders, 96, nameof(borders));
            using (Pin o = new Pin(opaque), d = new Pin(drawn), b = new Pin(borders))
            {
                var chunk = new ChunkRows
                {
                    Size = RowsSize, Pos = pos, Opaque = o.At(0), Drawn = d.At(0),
                    Borders = { NegX = b.At(0), PosX = b.At(32), NegY = b.At(64), PosY = b.At(96), NegZ = b.At(128), PosZ = b.At(160) },
                    Overhang = overhang, HasEntity = hasEntity ? (byte)1 : (byte)0, Handle = handle,
                };
                return new Prepared(this, Native.cb_scene_prepare_rows(Handle, ref chunk, out var error), ref error);
            }
        }

        /// <summary>For any thread. Block x, y, z, each from -1 to 16, is at
        /// ids[((y + 1) * 18 + z + 1) * 18 + x + 1]. For each id, the tables have a BlockClass, and
        /// optionally an overhang, and 1 if it has no faces toward its own kind.</summary>
        public Prepared PrepareBlocks(ChunkPos pos, ushort[] ids, byte[] classes, float[] overhangs = null, bool hasEntity = false, byte[] seamless = null, ulong handle = 0)
        {
            const int X = 2, Z = 18 * X, Y = 18 * Z, First = X + Y + Z; // in bytes
            Native.Require(ids, PaddedBlocks, nameof(ids));
            Native.Require(classes, 1, nameof(classes));
            if (overhangs != null) Native.Require(overhangs, classes.Length, nameof(overhangs));
            if (seamless != null) Native.Require(seamless, classes.Length, nameof(seamless));
            using (Pin b = new Pin(ids), c = new Pin(classes), o = new Pin(overhangs), s = new Pin(seamless))
            {
                var chunk = new ChunkBlocks
                {
                    Size = BlocksSize, Pos = pos, Blocks = b.At(First),
                    Borders =
                    {
                        NegX = b.At(First - X), PosX = b.At(First + 16 * X), NegY = b.At(First - Y),
                        PosY = b.At(First + 16 * Y), NegZ = b.At(First - Z), PosZ = b.At(First + 16 * Z),
                    },
                    Classes = c.At(0), Overhangs = o.At(0), IdCount = (uint)classes.Length, IdBytes = 2,
                    Strides = { X = 1, Y = 18 * 18, Z = 18 }, HasEntity = hasEntity ? (byte)1 : (byte)0,
                    Seamless = s.At(0), Handle = handle,
                };
                return new Prepared(this, Native.cb_scene_prepare_blocks(Handle, ref chunk, out var error), ref error);
            }
        }

        public void Commit(Prepared chunk) => Native.Check(Native.cb_scene_commit(Handle, Taken(chunk), out var error), ref error);
        public void Discard(Prepared chunk) => Native.cb_scene_discard(Handle, Taken(chunk));
        public void Invalidate(ChunkPos pos, bool stillHides) =>
            Native.Check(Native.cb_scene_invalidate(Handle, pos, stillHides ? (byte)1 : (byte)0, out var error), ref error);
        public void Remove(ChunkPos pos) => Native.cb_scene_remove(Handle, pos);
        public void Reset() => Native.cb_scene_reset(Handle);

        /// <summary>Run every job that was taken, and let it end, first. One that has not run is gone.</summary>
        public void SetDistance(int maxDistance)
        {
            DistancesSet++;
            Native.Check(Native.cb_scene_set_distance(Handle, maxDistance, out var error), ref error);
        }

        internal override void Destroy() => Native.cb_scene_destroy(Handle);

        IntPtr Taken(Prepared chunk) => (chunk ?? throw new ArgumentNullException(nameof(chunk))).Take(this);
    }

    /// <summary>Chunks in the memory of a view or a shadow, which last until it culls again.</summary>
    public struct ChunkList
    {
        readonly NativeObject owner;
        readonly IntPtr chunks, handles, floors;
        readonly int serial;
        public int Count { get; }

        internal ChunkList(NativeObject owner, IntPtr chunks, IntPtr handles, UIntPtr count, IntPtr floors = default(IntPtr))
        {
            this.owner = owner;
            serial = owner.Culls;
            this.chunks = chunks;
            this.handles = handles;
            this.floors = floors;
            Count = (int)count;
        }

        public ChunkPos this[int i]
        {
            get
            {
                Check(i);
                return new ChunkPos { X = Marshal.ReadInt32(chunks, 12 * i), Y = Marshal.ReadInt32(chunks, 12 * i + 4), Z = Marshal.ReadInt32(chunks, 12 * i + 8) };
            }
        }

        /// <summary>The handle that chunk i was prepared with.</summary>
        public ulong Handle(int i)
        {
            Check(i);
            return unchecked((ulong)Marshal.ReadInt64(handles, 8 * i));
        }

        /// <summary>No face of a block under this height in chunk i can be seen.</summary>
        public int Floor(int i)
        {
            Check(i);
            return floors == IntPtr.Zero ? 0 : Marshal.ReadByte(floors, i);
        }

        void Check(int i)
        {
            if ((uint)i >= (uint)Count) throw new IndexOutOfRangeException();
            if (!owner.IsLive || owner.Culls != serial) throw new InvalidOperationException("this list is gone");
        }
    }

    /// <summary>Run it once, on any thread, and let it end before its view is disposed of.</summary>
    public struct Job
    {
        internal View View;
        internal IntPtr Handle;
        internal long Serial;
        internal int DistancesSet;

        public void Run()
        {
            if (Handle == IntPtr.Zero) return;
            if (!View.Claim(Serial) || DistancesSet != View.Scene.DistancesSet) throw new InvalidOperationException("the job is gone");
            Native.cb_job_run(Handle);
        }
    }

    public sealed class View : NativeObject
    {
        static readonly uint QuerySize = (uint)Marshal.SizeOf<RegionQuery>();
        // A Job is a struct, so that a frame makes no garbage. Its copies share this record of which have yet to run.
        readonly List<long> waitingJobs = new List<long>(8);
        long jobsTaken;
        internal readonly Scene Scene;

        public View(Scene scene) : base(scene)
        {
            Scene = scene;
            Adopt(Native.cb_view_create(scene.Handle, out var error), ref error);
        }

        /// <summary>The chunks to draw, from front to back.</summary>
        public ChunkList Cull(CullCamera camera)
        {
            Culls++;
            Native.Check(Native.cb_view_cull(Handle, ref camera, out var chunks, out var count, out var error), ref error);
            return new ChunkList(this, chunks, Native.cb_view_handles(Handle), count, Native.cb_view_floors(Handle));
        }

        /// <summary>Sets visible[i] to 0 or 1 for each of the first `count` boxes.</summary>
        public void TestBoxes(Box[] boxes, int count, byte[] visible)
        {
            Native.Require(boxes, count, nameof(boxes));
            Native.Require(visible, count, nameof(visible));
            if (count > 0) Native.cb_view_test_boxes(Handle, ref boxes[0], (UIntPtr)count, ref visible[0]);
        }

        /// <summary>For reuse=ahead. Call it after Cull, until it returns false.</summary>
        public bool TakeJob(out Job job)
        {
            job = new Job { View = this, Handle = Native.cb_view_take_job(Handle), Serial = ++jobsTaken, DistancesSet = Scene.DistancesSet };
            if (job.Handle == IntPtr.Zero) return false;
            lock (waitingJobs) waitingJobs.Add(job.Serial);
            return true;
        }

        internal bool Claim(long job)
        {
            lock (waitingJobs) return IsLive && waitingJobs.Remove(job);
        }

        /// <summary>The chunks that may be seen from anywhere in `eyes`, and likewise for any boxes.</summary>
        public ChunkList CullRegion(Box eyes, int distance, Box[] boxes = null, int boxCount = 0, byte[] visible = null)
        {
            if (boxCount != 0) Native.Require(boxes, boxCount, nameof(boxes));
            if (boxCount != 0) Native.Require(visible, boxCount, nameof(visible));
            using (Pin b = new Pin(boxes), v = new Pin(visible))
            {
                var query = new RegionQuery { Size = QuerySize, Distance = distance, Eyes = eyes, Boxes = b.At(0), BoxCount = (UIntPtr)boxCount, Visible = v.At(0) };
                Culls++;
                Native.Check(Native.cb_view_cull_region(Handle, ref query, out var chunks, out var count, out var error), ref error);
                return new ChunkList(this, chunks, Native.cb_view_handles(Handle), count);
            }
        }

        public void Reset() => Native.cb_view_reset(Handle);
        internal override void Destroy() => Native.cb_view_destroy(Handle);
    }

    public sealed class Shadow : NativeObject
    {
        static readonly uint SunSize = (uint)Marshal.SizeOf<Sun>();

        public Shadow(View view) : base(view) { Adopt(Native.cb_shadow_create(view.Handle, out var error), ref error); }

        /// <summary>The casters for the view's last result and for any other receivers, nearest the sun first.</summary>
        public ChunkList Cull(Sun sun, Box[] receivers = null, int receiverCount = 0)
        {
            if (receiverCount != 0) Native.Require(receivers, receiverCount, nameof(receivers));
            using (var boxes = new Pin(receivers))
            {
                sun.Size = SunSize;
                sun.Receivers = boxes.At(0);
                sun.ReceiverCount = (UIntPtr)receiverCount;
                Culls++;
                Native.Check(Native.cb_shadow_cull(Handle, ref sun, out var chunks, out var count, out var error), ref error);
                return new ChunkList(this, chunks, Native.cb_shadow_handles(Handle), count);
            }
        }

        /// <summary>Sets casts[i] to 0 or 1 for each of the first `count` boxes.</summary>
        public void TestBoxes(Box[] boxes, int count, byte[] casts)
        {
            Native.Require(boxes, count, nameof(boxes));
            Native.Require(casts, count, nameof(casts));
            if (count > 0) Native.cb_shadow_test_boxes(Handle, ref boxes[0], (UIntPtr)count, ref casts[0]);
        }

        internal override void Destroy() => Native.cb_shadow_destroy(Handle);
    }

    /// <summary>Holds an array still, so that the library can read it in place.</summary>
    struct Pin : IDisposable
    {
        GCHandle handle;
        public Pin(object target) { handle = target == null ? default(GCHandle) : GCHandle.Alloc(target, GCHandleType.Pinned); }
        public IntPtr At(int bytes) => handle.IsAllocated ? handle.AddrOfPinnedObject() + bytes : IntPtr.Zero;
        public void Dispose() { if (handle.IsAllocated) handle.Free(); }
    }

    /// <summary>The C functions. A C bool is a byte here.</summary>
    public static class Native
    {
#if (UNITY_IOS || UNITY_WEBGL) && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "cullbench";
#endif
        const CallingConvention C = CallingConvention.Cdecl;

#if NETCOREAPP3_0_OR_GREATER
        // Godot's editor loads assemblies from memory, so the runtime knows of no folder beside them to
        // search. Godot names that folder in AppContext.BaseDirectory.
        static Native()
        {
            System.Runtime.Loader.AssemblyLoadContext.GetLoadContext(typeof(Native).Assembly).ResolvingUnmanagedDll += (assembly, name) =>
            {
                string file = RuntimeInformation.IsOSPlatform(OSPlatform.Windows) ? "cullbench.dll"
                    : RuntimeInformation.IsOSPlatform(OSPlatform.OSX) ? "libcullbench.dylib" : "libcullbench.so";
                file = System.IO.Path.Combine(AppContext.BaseDirectory, file);
                return name == Library && System.IO.File.Exists(file) ? NativeLibrary.Load(file) : IntPtr.Zero;
            };
        }
#endif

        [DllImport(Library, CallingConvention = C)] public static extern byte cb_camera_from_pose(out CullCamera camera, ref CullPose pose, ref Lens lens, out NativeError error);
        [DllImport(Library, CallingConvention = C)] public static extern byte cb_camera_orthographic(out CullCamera camera, ref CullPose pose, ref Lens lens, double height, out NativeError error);
        [DllImport(Library, CallingConvention = C)] public static extern byte cb_camera_set_near_plane(ref CullCamera camera, ref Double3 normal, ref Double3 point, out NativeError error);
        [DllImport(Library, CallingConvention = C)] public static extern byte cb_camera_set_range(ref CullCamera camera, RangeShape shape, double blocks, out NativeError error);
        [DllImport(Library, CallingConvention = C)] public static extern byte cb_camera_from_matrices(out CullCamera camera, double[] view, double[] projection, ClipDepth clipDepth, ref Lens lens, out NativeError error);
        [DllImport(Library, CallingConvention = C)] public static extern IntPtr cb_scene_create(ref SceneSetup setup, out NativeError error);
        [DllImport(Library, CallingConvention = C)] public static extern void cb_scene_destroy(IntPtr scene);
        [DllImport(Library, CallingConvention = C)] public static extern IntPtr cb_scene_prepare_rows(IntPtr scene, ref ChunkRows chunk, out NativeError error);
        [DllImport(Library, CallingConvention = C)] public static extern IntPtr cb_scene_prepare_blocks(IntPtr scene, ref ChunkBlocks chunk, out NativeError error);
        [DllImport(Library, CallingConvention = C)] public static extern void cb_scene_discard(IntPtr scene, IntPtr prepared);
        [DllImport(Library, CallingConvention = C)] public static extern byte cb_scene_commit(IntPtr scene, IntPtr prepared, out NativeError error);
        [DllImport(Library, CallingConvention = C)] public static extern byte cb_scene_invalidate(IntPtr scene, ChunkPos pos, byte stillHides, out NativeError error);
        [DllImport(Library, CallingConvention = C)] public static extern void cb_scene_remove(IntPtr scene, ChunkPos pos);
        [DllImport(Library, CallingConvention = C)] public static extern void cb_scene_reset(IntPtr scene);
        [DllImport(Library, CallingConvention = C)] public static extern byte cb_scene_set_distance(IntPtr scene, int maxDistance, out NativeError error);
        [DllImport(Library, CallingConvention = C)] public static extern ulong cb_scene_revision(IntPtr scene);
        [DllImport(Library, CallingConvention = C)] public static extern UIntPtr cb_scene_memory(IntPtr scene);
        [DllImport(Library, CallingConvention = C)] public static extern IntPtr cb_view_create(IntPtr scene, out NativeError error);
        [DllImport(Library, CallingConvention = C)] public static extern void cb_view_destroy(IntPtr view);
        [DllImport(Library, CallingConvention = C)] public static extern byte cb_view_cull(IntPtr view, ref CullCamera camera, out IntPtr chunks, out UIntPtr count, out NativeError error);
        [DllImport(Library, CallingConvention = C)] public static extern IntPtr cb_view_handles(IntPtr view);
        [DllImport(Library, CallingConvention = C)] public static extern IntPtr cb_view_floors(IntPtr view);
        [DllImport(Library, CallingConvention = C)] public static extern void cb_view_test_boxes(IntPtr view, ref Box boxes, UIntPtr count, ref byte visible);
        [DllImport(Library, CallingConvention = C)] public static extern void cb_view_reset(IntPtr view);
        [DllImport(Library, CallingConvention = C)] public static extern IntPtr cb_view_take_job(IntPtr view);
        [DllImport(Library, CallingConvention = C)] public static extern void cb_job_run(IntPtr job);
        [DllImport(Library, CallingConvention = C)] public static extern byte cb_view_cull_region(IntPtr view, ref RegionQuery query, out IntPtr chunks, out UIntPtr count, out NativeError error);
        [DllImport(Library, CallingConvention = C)] public static extern IntPtr cb_shadow_create(IntPtr view, out NativeError error);
        [DllImport(Library, CallingConvention = C)] public static extern void cb_shadow_destroy(IntPtr shadow);
        [DllImport(Library, CallingConvention = C)] public static extern byte cb_shadow_cull(IntPtr shadow, ref Sun sun, out IntPtr chunks, out UIntPtr count, out NativeError error);
        [DllImport(Library, CallingConvention = C)] public static extern IntPtr cb_shadow_handles(IntPtr shadow);
        [DllImport(Library, CallingConvention = C)] public static extern void cb_shadow_test_boxes(IntPtr shadow, ref Box boxes, UIntPtr count, ref byte casts);

        internal static void Require(Array array, int length, string name)
        {
            if (array == null || length < 0 || array.Length < length)
                throw new ArgumentException("needs " + length + " elements", name);
        }

        /// <summary>Throws the error unless the call succeeded.</summary>
        public static void Check(byte ok, ref NativeError error) => Check(ok != 0, ref error);

        public static void Check(bool ok, ref NativeError error)
        {
            if (ok) return;
            var text = new byte[Marshal.SizeOf<Byte2048>()];
            using (var message = new Pin(error.Message))
                Marshal.Copy(message.At(0), text, 0, text.Length);
            throw new CullbenchException(error.Status, Encoding.UTF8.GetString(text, 0, Array.IndexOf(text, (byte)0)));
        }
    }
}
