package cullbench;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;

/**
 * libcullbench's scenes, views and shadows, for Java 22 or later on a 64-bit system. cullbench.h
 * describes each call, and its rules for threads.
 *
 * <p>The property {@code cullbench.library} names the library's file. Otherwise it is sought in
 * {@code java.library.path}, and then wherever the system keeps libraries. Only constructors, the
 * prepare calls, jobs, regions and exceptions allocate.
 */
public final class Cullbench {
    private Cullbench() {}

    public enum Status { OK, ERR_INPUT, ERR_IO, ERR_USAGE, ERR_LIMIT, ERR_MEMORY, ERR_UNSUPPORTED }
    public enum BlockClass { AIR, OPAQUE, CLEAR }
    public enum RangeShape { RANGE_CUBE, RANGE_CYLINDER, RANGE_SPHERE }
    public enum ClipDepth { CLIP_MINUS_ONE_TO_ONE, CLIP_ZERO_TO_ONE, CLIP_ONE_TO_ZERO }

    /** The length of an array of ids: a chunk with one layer of each neighbour. */
    public static final int PADDED_BLOCKS = 18 * 18 * 18;

    /** A node has its level in the top bits of y, as in cb_node. Give this wherever a chunk's y is taken. */
    public static int nodeY(int level, int y) { return y + (level << 27); }
    public static int levelOf(int nodeY) { return (nodeY + (1 << 26)) >> 27; }
    public static int placeY(int nodeY) { return nodeY(-levelOf(nodeY), nodeY); }

    public static final class CullbenchException extends RuntimeException {
        private static final long serialVersionUID = 1;
        public final Status status;

        CullbenchException(Status status, String message) {
            super(message);
            this.status = status;
        }
    }

    /** Make one for each view, and set it each frame. */
    public static final class Camera {
        private final Arena arena = Arena.ofAuto();
        private final MemorySegment camera = arena.allocate(CAMERA), lens = arena.allocate(LENS);
        private final MemorySegment numbers = arena.allocate(F64, 32), error = arena.allocate(ERROR);

        /** Takes effect when the pose or the matrices are next set. */
        public void setLens(double fov, int widthPx, int heightPx, int distance) {
            lens.set(F64, 0, fov);
            lens.set(I32, 8, widthPx);
            lens.set(I32, 12, heightPx);
            lens.set(I32, 16, distance);
        }

        public void setPose(double x, double y, double z, double yaw, double pitch, double roll) {
            setDoubles(numbers, 0, x, y, z);
            setDoubles(numbers, 24, yaw, pitch, roll);
            try {
                check((boolean) cb_camera_from_pose.invokeExact(camera.address(), numbers.address(), lens.address(), error.address()), error);
            } catch (Throwable thrown) { throw unchecked(thrown); }
        }

        /** With parallel rays, and a screen {@code height} blocks high. */
        public void setOrthographic(double x, double y, double z, double yaw, double pitch, double roll, double height) {
            setDoubles(numbers, 0, x, y, z);
            setDoubles(numbers, 24, yaw, pitch, roll);
            try {
                check((boolean) cb_camera_orthographic.invokeExact(camera.address(), numbers.address(), lens.address(), height, error.address()), error);
            } catch (Throwable thrown) { throw unchecked(thrown); }
        }

        /** For a mirror or a portal, once the rest is set: only the side that the normal points to is drawn. */
        public void setNearPlane(double[] normal, double[] point) {
            setDoubles(numbers, 0, normal[0], normal[1], normal[2]);
            setDoubles(numbers, 24, point[0], point[1], point[2]);
            try {
                check((boolean) cb_camera_set_near_plane.invokeExact(camera.address(), numbers.address(), numbers.address() + 24, error.address()), error);
            } catch (Throwable thrown) { throw unchecked(thrown); }
        }

        /** Once the rest is set: the range reaches this far from the eye. 0 is 16 times the distance. */
        public void setRange(RangeShape shape, double blocks) {
            try {
                check((boolean) cb_camera_set_range.invokeExact(camera.address(), shape.ordinal(), blocks, error.address()), error);
            } catch (Throwable thrown) { throw unchecked(thrown); }
        }

        /** Both matrices have 16 numbers, column by column. */
        public void setMatrices(double[] view, double[] projection, ClipDepth clipDepth) {
            MemorySegment.copy(view, 0, numbers, F64, 0, 16);
            MemorySegment.copy(projection, 0, numbers, F64, 128, 16);
            try {
                check((boolean) cb_camera_from_matrices.invokeExact(camera.address(), numbers.address(), numbers.address() + 128, clipDepth.ordinal(), lens.address(), error.address()), error);
            } catch (Throwable thrown) { throw unchecked(thrown); }
        }
    }

    /** One chunk's culling data. Commit it or discard it, once. */
    public static final class Prepared {
        private final Scene scene;
        private final AtomicLong handle;

        private Prepared(Scene scene, long handle, MemorySegment error) {
            check(handle != 0, error);
            this.scene = scene;
            this.handle = new AtomicLong(handle);
        }

        private long take(Scene taker) {
            if (taker != scene) throw new IllegalArgumentException("the chunk was prepared by another scene");
            return live(handle.getAndSet(0), "prepared chunk");
        }
    }

    /** Closing a scene also ends its views, and closing a view its shadows. */
    public abstract static class NativeObject implements AutoCloseable {
        final MemorySegment error = Arena.ofAuto().allocate(ERROR);
        private final NativeObject parent;
        private long handle;

        NativeObject(NativeObject parent) { this.parent = parent; }

        abstract void destroy() throws Throwable;

        final void adopt(long created) {
            check(created != 0, error);
            handle = created;
        }

        private boolean isLive() { return handle != 0 && (parent == null || parent.isLive()); }

        final long handle() { return live(isLive() ? handle : 0, "scene, view or shadow"); }

        @Override
        public final void close() {
            try { if (isLive()) destroy(); } catch (Throwable thrown) { throw unchecked(thrown); }
            handle = 0;
        }
    }

    public static final class Scene extends NativeObject {
        private final MemorySegment pos = Arena.ofAuto().allocate(CHUNK_POS);
        private volatile int distancesSet;

        public Scene(String spec, int maxDistance) { this(spec, maxDistance, false); }

        public Scene(String spec, int maxDistance, boolean trustsBorders) {
            super(null);
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment setup = sized(arena, SCENE_SETUP);
                setup.set(I32, at(SCENE_SETUP, "max_distance"), maxDistance);
                setup.set(PTR, at(SCENE_SETUP, "spec"), arena.allocateFrom(spec).address());
                setup.set(BOOL, at(SCENE_SETUP, "trusts_borders"), trustsBorders);
                adopt((long) cb_scene_create.invokeExact(setup.address(), error.address()));
            } catch (Throwable thrown) { throw unchecked(thrown); }
        }

        /**
         * For any thread. There are 256 rows each of opaque and drawn blocks, and 16 for each of the
         * six borders in turn. A null array is all zeroes.
         */
        public Prepared prepareRows(int x, int y, int z, short[] opaque, short[] drawn, short[] borders, float overhang, boolean hasEntity) {
            return prepareRows(x, y, z, opaque, drawn, borders, overhang, hasEntity, 0);
        }

        /** With a number of your own, which lists give back. */
        public Prepared prepareRows(int x, int y, int z, short[] opaque, short[] drawn, short[] borders, float overhang, boolean hasEntity, long handle) {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment chunk = sized(arena, CHUNK_ROWS), failure = arena.allocate(ERROR);
                setInts(chunk, at(CHUNK_ROWS, "pos"), x, y, z);
                chunk.set(PTR, at(CHUNK_ROWS, "opaque"), copy(arena, opaque, 256));
                chunk.set(PTR, at(CHUNK_ROWS, "drawn"), copy(arena, drawn, 256));
                long rows = copy(arena, borders, 96);
                for (int side = 0; rows != 0 && side < 6; side++)
                    chunk.set(PTR, at(CHUNK_ROWS, "borders") + 8 * side, rows + 32 * side);
                chunk.set(F32, at(CHUNK_ROWS, "overhang"), overhang);
                chunk.set(BOOL, at(CHUNK_ROWS, "has_entity"), hasEntity);
                chunk.set(I64, at(CHUNK_ROWS, "handle"), handle);
                return new Prepared(this, (long) cb_scene_prepare_rows.invokeExact(handle(), chunk.address(), failure.address()), failure);
            } catch (Throwable thrown) { throw unchecked(thrown); }
        }

        /**
         * For any thread. Block x, y, z, each from -1 to 16, is at ids[((y + 1) * 18 + z + 1) * 18 + x + 1],
         * and ids are unsigned. The tables have a BlockClass's ordinal, and an overhang, for each id.
         * {@code overhangs} may be null.
         */
        public Prepared prepareBlocks(int x, int y, int z, short[] ids, byte[] classes, float[] overhangs, boolean hasEntity) {
            return prepareBlocks(x, y, z, ids, classes, overhangs, hasEntity, null, 0);
        }

        /** {@code seamless} is null, or 1 for each id that has no faces toward its own kind. Lists give {@code handle} back. */
        public Prepared prepareBlocks(int x, int y, int z, short[] ids, byte[] classes, float[] overhangs, boolean hasEntity, byte[] seamless, long handle) {
            final int[] strides = {1, 18 * 18, 18};
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment chunk = sized(arena, CHUNK_BLOCKS), failure = arena.allocate(ERROR);
                long first = copy(arena, Objects.requireNonNull(ids), PADDED_BLOCKS) + 2 * (1 + 18 + 18 * 18);
                setInts(chunk, at(CHUNK_BLOCKS, "pos"), x, y, z);
                chunk.set(PTR, at(CHUNK_BLOCKS, "blocks"), first);
                for (int side = 0; side < 6; side++)
                    chunk.set(PTR, at(CHUNK_BLOCKS, "borders") + 8 * side, first + 2 * strides[side / 2] * (side % 2 == 0 ? -1 : 16));
                chunk.set(PTR, at(CHUNK_BLOCKS, "classes"), arena.allocateFrom(U8, classes).address());
                if (overhangs != null) {
                    Objects.checkFromIndexSize(0, classes.length, overhangs.length);
                    chunk.set(PTR, at(CHUNK_BLOCKS, "overhangs"), arena.allocateFrom(F32, overhangs).address());
                }
                if (seamless != null) {
                    Objects.checkFromIndexSize(0, classes.length, seamless.length);
                    chunk.set(PTR, at(CHUNK_BLOCKS, "seamless"), arena.allocateFrom(U8, seamless).address());
                }
                chunk.set(I64, at(CHUNK_BLOCKS, "handle"), handle);
                chunk.set(I32, at(CHUNK_BLOCKS, "id_count"), classes.length);
                chunk.set(I32, at(CHUNK_BLOCKS, "id_bytes"), 2);
                setInts(chunk, at(CHUNK_BLOCKS, "strides"), strides[0], strides[1], strides[2]);
                chunk.set(BOOL, at(CHUNK_BLOCKS, "has_entity"), hasEntity);
                return new Prepared(this, (long) cb_scene_prepare_blocks.invokeExact(handle(), chunk.address(), failure.address()), failure);
            } catch (Throwable thrown) { throw unchecked(thrown); }
        }

        public void commit(Prepared chunk) {
            try {
                check((boolean) cb_scene_commit.invokeExact(handle(), chunk.take(this), error.address()), error);
            } catch (Throwable thrown) { throw unchecked(thrown); }
        }

        public void discard(Prepared chunk) {
            try { cb_scene_discard.invokeExact(handle(), chunk.take(this)); } catch (Throwable thrown) { throw unchecked(thrown); }
        }

        public void invalidate(int x, int y, int z, boolean stillHides) {
            setInts(pos, 0, x, y, z);
            try {
                check((boolean) cb_scene_invalidate.invokeExact(handle(), pos, stillHides, error.address()), error);
            } catch (Throwable thrown) { throw unchecked(thrown); }
        }

        public void remove(int x, int y, int z) {
            setInts(pos, 0, x, y, z);
            try { cb_scene_remove.invokeExact(handle(), pos); } catch (Throwable thrown) { throw unchecked(thrown); }
        }

        public void reset() {
            try { cb_scene_reset.invokeExact(handle()); } catch (Throwable thrown) { throw unchecked(thrown); }
        }

        /** Run every job that was taken, and let it end, first. One that has not run is gone. */
        public void setDistance(int maxDistance) {
            distancesSet++;
            try {
                check((boolean) cb_scene_set_distance.invokeExact(handle(), maxDistance, error.address()), error);
            } catch (Throwable thrown) { throw unchecked(thrown); }
        }

        public long revision() {
            try { return (long) cb_scene_revision.invokeExact(handle()); } catch (Throwable thrown) { throw unchecked(thrown); }
        }

        public long memoryBytes() {
            try { return (long) cb_scene_memory.invokeExact(handle()); } catch (Throwable thrown) { throw unchecked(thrown); }
        }

        @Override
        void destroy() throws Throwable { cb_scene_destroy.invokeExact(handle()); }
    }

    /** Chunks in the memory of a view or a shadow, which refills the same list each frame. */
    public static final class ChunkList {
        private final NativeObject owner;
        private final MemorySegment result = Arena.ofAuto().allocate(PTR, 2); // the address and the count
        private long handles, floors;

        private ChunkList(NativeObject owner) { this.owner = owner; }

        public int size() { return (int) result.get(SIZE, 8); }
        public int x(int i) { return coordinate(i, 0); }
        public int y(int i) { return coordinate(i, 1); }
        public int z(int i) { return coordinate(i, 2); }

        /** The handle that chunk i was prepared with. */
        public long handle(int i) {
            owner.handle();
            return ALL_MEMORY.get(I64, handles + 8L * Objects.checkIndex(i, size()));
        }

        /** No face of a block under this height in chunk i can be seen. */
        public int floor(int i) {
            owner.handle();
            Objects.checkIndex(i, size());
            return floors == 0 ? 0 : ALL_MEMORY.get(U8, floors + i);
        }

        private int coordinate(int i, int axis) {
            owner.handle();
            return ALL_MEMORY.get(I32, result.get(PTR, 0) + 12L * Objects.checkIndex(i, size()) + 4 * axis);
        }
    }

    /** What views and shadows share. Each is for one thread at a time, testBoxes included. */
    public abstract static class Pass extends NativeObject {
        private static final int BATCH = 256;
        private final MemorySegment batch = Arena.ofAuto().allocate(BOX, BATCH), answers = Arena.ofAuto().allocate(BATCH);
        final ChunkList chunks = new ChunkList(this);

        Pass(NativeObject parent) { super(parent); }

        abstract void test(long boxes, long count, long answers) throws Throwable;

        /** A box is six numbers: its least x, y and z, then its greatest. Sets kept[i] to 0 or 1. */
        public final void testBoxes(double[] boxes, int count, byte[] kept) {
            for (int first = 0; first < count; first += BATCH) {
                int size = Math.min(BATCH, count - first);
                MemorySegment.copy(boxes, 6 * first, batch, F64, 0, 6 * size);
                try { test(batch.address(), size, answers.address()); } catch (Throwable thrown) { throw unchecked(thrown); }
                MemorySegment.copy(answers, U8, 0, kept, first, size);
            }
        }
    }

    public static final class View extends Pass {
        private final Scene scene;

        public View(Scene scene) {
            super(scene);
            this.scene = scene;
            try { adopt((long) cb_view_create.invokeExact(scene.handle(), error.address())); } catch (Throwable thrown) { throw unchecked(thrown); }
        }

        /** The chunks to draw, from front to back. */
        public ChunkList cull(Camera camera) {
            long result = chunks.result.fill((byte) 0).address();
            try {
                check((boolean) cb_view_cull.invokeExact(handle(), camera.camera.address(), result, result + 8, error.address()), error);
                chunks.handles = (long) cb_view_handles.invokeExact(handle());
                chunks.floors = (long) cb_view_floors.invokeExact(handle());
            } catch (Throwable thrown) { throw unchecked(thrown); }
            Reference.reachabilityFence(camera); // its memory goes when it does
            return chunks;
        }

        /**
         * For reuse=ahead. Call it after cull, until it gives null. Run each job on any thread, and let
         * it end before the view is closed.
         */
        public Runnable takeJob() {
            long job;
            try { job = (long) cb_view_take_job.invokeExact(handle()); } catch (Throwable thrown) { throw unchecked(thrown); }
            if (job == 0) return null;
            var pending = new AtomicLong(job);
            int distancesSet = scene.distancesSet;
            return () -> {
                handle(); // a job ends with its view, and when the distance is set
                if (distancesSet != scene.distancesSet) pending.set(0);
                try { cb_job_run.invokeExact(live(pending.getAndSet(0), "job")); } catch (Throwable thrown) { throw unchecked(thrown); }
            };
        }

        /** The chunks that may be seen from anywhere in the box {@code eyes}, and likewise for {@code count} boxes. */
        public ChunkList cullRegion(double[] eyes, int distance, double[] boxes, int count, byte[] visible) {
            long result = chunks.result.fill((byte) 0).address();
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment query = sized(arena, REGION_QUERY), copies = arena.allocate(BOX, count), answers = arena.allocate(count);
                query.set(I32, at(REGION_QUERY, "distance"), distance);
                MemorySegment.copy(eyes, 0, query, F64, at(REGION_QUERY, "eyes"), 6);
                if (count > 0) MemorySegment.copy(boxes, 0, copies, F64, 0, Math.multiplyExact(6, count));
                query.set(PTR, at(REGION_QUERY, "boxes"), copies.address());
                query.set(SIZE, at(REGION_QUERY, "box_count"), count);
                query.set(PTR, at(REGION_QUERY, "visible"), answers.address());
                check((boolean) cb_view_cull_region.invokeExact(handle(), query.address(), result, result + 8, error.address()), error);
                chunks.handles = (long) cb_view_handles.invokeExact(handle());
                chunks.floors = 0;
                if (count > 0) MemorySegment.copy(answers, U8, 0, visible, 0, count);
            } catch (Throwable thrown) { throw unchecked(thrown); }
            return chunks;
        }

        public void reset() {
            try { cb_view_reset.invokeExact(handle()); } catch (Throwable thrown) { throw unchecked(thrown); }
        }

        @Override
        void test(long boxes, long count, long answers) throws Throwable { cb_view_test_boxes.invokeExact(handle(), boxes, count, answers); }

        @Override
        void destroy() throws Throwable { cb_view_destroy.invokeExact(handle()); }
    }

    public static final class Shadow extends Pass {
        private static final long TOWARD = at(SUN, "toward"), FILTER_RADIUS = at(SUN, "filter_radius"), RECEIVERS = at(SUN, "receivers");
        private final MemorySegment sun = sized(Arena.ofAuto(), SUN);
        private MemorySegment receivers = MemorySegment.NULL;

        public Shadow(View view) {
            super(view);
            try { adopt((long) cb_shadow_create.invokeExact(view.handle(), error.address())); } catch (Throwable thrown) { throw unchecked(thrown); }
        }

        /** The direction is toward the sun. A depth of 0 leaves that end of the cascade open. */
        public void setSun(double x, double y, double z, double filterRadius, double fromDepth, double toDepth) {
            setDoubles(sun, TOWARD, x, y, z);
            setDoubles(sun, FILTER_RADIUS, filterRadius, fromDepth, toDepth);
        }

        /** Copies boxes that receive shadows too. It allocates only for a longer array than ever before. */
        public void setReceivers(double[] boxes, int count) {
            if (receivers.byteSize() < 8L * boxes.length) receivers = Arena.ofAuto().allocate(F64, boxes.length);
            MemorySegment.copy(boxes, 0, receivers, F64, 0, Math.multiplyExact(6, count));
            sun.set(PTR, RECEIVERS, receivers.address());
            sun.set(SIZE, RECEIVERS + 8, count);
        }

        /** The casters for the view's last result, nearest the sun first. */
        public ChunkList cull() {
            long result = chunks.result.fill((byte) 0).address();
            try {
                check((boolean) cb_shadow_cull.invokeExact(handle(), sun.address(), result, result + 8, error.address()), error);
                chunks.handles = (long) cb_shadow_handles.invokeExact(handle());
            } catch (Throwable thrown) { throw unchecked(thrown); }
            return chunks;
        }

        @Override
        void test(long boxes, long count, long answers) throws Throwable { cb_shadow_test_boxes.invokeExact(handle(), boxes, count, answers); }

        @Override
        void destroy() throws Throwable { cb_shadow_destroy.invokeExact(handle()); }
    }

    // ---- The C interface. Pointers are longs, since a MemorySegment for each would be garbage. ----

    private static final ValueLayout.OfLong PTR = ValueLayout.JAVA_LONG, SIZE = PTR, I64 = PTR;
    private static final ValueLayout.OfInt I32 = ValueLayout.JAVA_INT;
    private static final ValueLayout.OfByte U8 = ValueLayout.JAVA_BYTE;
    private static final ValueLayout.OfBoolean BOOL = ValueLayout.JAVA_BOOLEAN;
    private static final ValueLayout.OfFloat F32 = ValueLayout.JAVA_FLOAT;
    private static final ValueLayout.OfDouble F64 = ValueLayout.JAVA_DOUBLE;
    private static final MemoryLayout VOID = null;
    private static final MemorySegment ALL_MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);
    private static final SymbolLookup LIBRARY = findLibrary();

    private static final StructLayout
        ERROR = struct(field(I32, "status"), field(U8, "message", 2048)),
        CHUNK_POS = struct(field(I32, "x"), field(I32, "y"), field(I32, "z")),
        BOX = struct(field(F64, "min", 3), field(F64, "max", 3)),
        POSE = struct(field(F64, "x"), field(F64, "y"), field(F64, "z"), field(F64, "yaw"), field(F64, "pitch"), field(F64, "roll")),
        LENS = struct(field(F64, "fov"), field(I32, "width_px"), field(I32, "height_px"), field(I32, "distance")),
        CAMERA = struct(field(F64, "eye", 3), field(F64, "right", 3), field(F64, "up", 3), field(F64, "forward", 3),
            field(F64, "tan_half_x"), field(F64, "tan_half_y"), field(F64, "near_plane"),
            field(I32, "width_px"), field(I32, "height_px"), field(I32, "distance"), field(CHUNK_POS, "chunk"),
            field(F64, "near_normal", 3), field(I32, "kind"), field(I32, "range"), field(F64, "range_blocks"),
            field(F64, "depth_axis", 3), field(F64, "eye_depth")),
        SCENE_SETUP = struct(field(I32, "size"), field(I32, "max_distance"), field(PTR, "spec"),
            field(PTR, "allocate"), field(PTR, "release"), field(PTR, "user"), field(PTR, "run_job"), field(PTR, "bounds"),
            field(BOOL, "trusts_borders"), field(PTR, "links"), field(SIZE, "link_count"), field(PTR, "now_ns")),
        CHUNK_ROWS = struct(field(I32, "size"), field(CHUNK_POS, "pos"), field(PTR, "opaque"), field(PTR, "drawn"),
            field(PTR, "borders", 6), field(F32, "overhang"), field(BOOL, "has_entity"), field(PTR, "clear_faces"),
            field(PTR, "models"), field(I64, "handle")),
        CHUNK_BLOCKS = struct(field(I32, "size"), field(CHUNK_POS, "pos"), field(PTR, "blocks"), field(PTR, "borders", 6),
            field(PTR, "classes"), field(PTR, "overhangs"), field(I32, "id_count"), field(I32, "id_bytes"),
            field(I32, "strides", 3), field(BOOL, "has_entity"), field(PTR, "seamless"), field(I64, "handle")),
        REGION_QUERY = struct(field(I32, "size"), field(I32, "distance"), field(BOX, "eyes"), field(PTR, "boxes"),
            field(SIZE, "box_count"), field(PTR, "visible")),
        SUN = struct(field(I32, "size"), field(F64, "toward", 3), field(F64, "filter_radius"), field(F64, "from_depth"),
            field(F64, "to_depth"), field(PTR, "receivers"), field(SIZE, "receiver_count"));

    private static final MethodHandle
        cb_camera_from_pose = function(BOOL, "cb_camera_from_pose", PTR, PTR, PTR, PTR),
        cb_camera_orthographic = function(BOOL, "cb_camera_orthographic", PTR, PTR, PTR, F64, PTR),
        cb_camera_set_near_plane = function(BOOL, "cb_camera_set_near_plane", PTR, PTR, PTR, PTR),
        cb_camera_set_range = function(BOOL, "cb_camera_set_range", PTR, I32, F64, PTR),
        cb_camera_from_matrices = function(BOOL, "cb_camera_from_matrices", PTR, PTR, PTR, I32, PTR, PTR),
        cb_scene_create = function(PTR, "cb_scene_create", PTR, PTR),
        cb_scene_destroy = function(VOID, "cb_scene_destroy", PTR),
        cb_scene_prepare_rows = function(PTR, "cb_scene_prepare_rows", PTR, PTR, PTR),
        cb_scene_prepare_blocks = function(PTR, "cb_scene_prepare_blocks", PTR, PTR, PTR),
        cb_scene_discard = function(VOID, "cb_scene_discard", PTR, PTR),
        cb_scene_commit = function(BOOL, "cb_scene_commit", PTR, PTR, PTR),
        cb_scene_invalidate = function(BOOL, "cb_scene_invalidate", PTR, CHUNK_POS, BOOL, PTR),
        cb_scene_remove = function(VOID, "cb_scene_remove", PTR, CHUNK_POS),
        cb_scene_reset = function(VOID, "cb_scene_reset", PTR),
        cb_scene_set_distance = function(BOOL, "cb_scene_set_distance", PTR, I32, PTR),
        cb_scene_revision = function(I64, "cb_scene_revision", PTR),
        cb_scene_memory = function(SIZE, "cb_scene_memory", PTR),
        cb_view_create = function(PTR, "cb_view_create", PTR, PTR),
        cb_view_destroy = function(VOID, "cb_view_destroy", PTR),
        cb_view_cull = function(BOOL, "cb_view_cull", PTR, PTR, PTR, PTR, PTR),
        cb_view_handles = function(PTR, "cb_view_handles", PTR),
        cb_view_floors = function(PTR, "cb_view_floors", PTR),
        cb_view_test_boxes = function(VOID, "cb_view_test_boxes", PTR, PTR, SIZE, PTR),
        cb_view_reset = function(VOID, "cb_view_reset", PTR),
        cb_view_take_job = function(PTR, "cb_view_take_job", PTR),
        cb_job_run = function(VOID, "cb_job_run", PTR),
        cb_view_cull_region = function(BOOL, "cb_view_cull_region", PTR, PTR, PTR, PTR, PTR),
        cb_shadow_create = function(PTR, "cb_shadow_create", PTR, PTR),
        cb_shadow_destroy = function(VOID, "cb_shadow_destroy", PTR),
        cb_shadow_cull = function(BOOL, "cb_shadow_cull", PTR, PTR, PTR, PTR, PTR),
        cb_shadow_handles = function(PTR, "cb_shadow_handles", PTR),
        cb_shadow_test_boxes = function(VOID, "cb_shadow_test_boxes", PTR, PTR, SIZE, PTR);

    private static SymbolLookup findLibrary() {
        String file = System.getProperty("cullbench.library");
        if (file != null) return SymbolLookup.libraryLookup(file, Arena.global());
        try {
            System.loadLibrary("cullbench");
            return SymbolLookup.loaderLookup();
        } catch (UnsatisfiedLinkError notOnPath) {
            try {
                return SymbolLookup.libraryLookup(System.mapLibraryName("cullbench"), Arena.global());
            } catch (IllegalArgumentException notInSystem) {
                throw notOnPath; // which lists the folders that were searched
            }
        }
    }

    private static MethodHandle function(MemoryLayout result, String name, MemoryLayout... parameters) {
        return Linker.nativeLinker().downcallHandle(LIBRARY.find(name).orElseThrow(() -> new UnsatisfiedLinkError(name)),
            result == VOID ? FunctionDescriptor.ofVoid(parameters) : FunctionDescriptor.of(result, parameters));
    }

    private static MemoryLayout field(MemoryLayout type, String name) { return type.withName(name); }

    private static MemoryLayout field(MemoryLayout type, String name, int count) {
        return MemoryLayout.sequenceLayout(count, type).withName(name);
    }

    /** Adds the padding that C does. */
    private static StructLayout struct(MemoryLayout... fields) {
        var members = new ArrayList<MemoryLayout>();
        long size = 0, alignment = 1;
        for (MemoryLayout field : fields) {
            long padding = -size & (field.byteAlignment() - 1);
            if (padding > 0) members.add(MemoryLayout.paddingLayout(padding));
            members.add(field);
            size += padding + field.byteSize();
            alignment = Math.max(alignment, field.byteAlignment());
        }
        if (size % alignment != 0) members.add(MemoryLayout.paddingLayout(-size & (alignment - 1)));
        return MemoryLayout.structLayout(members.toArray(MemoryLayout[]::new));
    }

    private static long at(StructLayout struct, String field) {
        return struct.byteOffset(MemoryLayout.PathElement.groupElement(field));
    }

    /** A zeroed struct that starts with its size. */
    private static MemorySegment sized(Arena arena, StructLayout struct) {
        MemorySegment segment = arena.allocate(struct);
        segment.set(I32, 0, (int) struct.byteSize());
        return segment;
    }

    private static void setInts(MemorySegment segment, long offset, int x, int y, int z) {
        segment.set(I32, offset, x);
        segment.set(I32, offset + 4, y);
        segment.set(I32, offset + 8, z);
    }

    private static void setDoubles(MemorySegment segment, long offset, double x, double y, double z) {
        segment.set(F64, offset, x);
        segment.set(F64, offset + 8, y);
        segment.set(F64, offset + 16, z);
    }

    private static long copy(Arena arena, short[] values, int count) {
        if (values == null) return 0;
        MemorySegment segment = arena.allocate(ValueLayout.JAVA_SHORT, count);
        MemorySegment.copy(values, 0, segment, ValueLayout.JAVA_SHORT, 0, count);
        return segment.address();
    }

    private static long live(long handle, String what) {
        if (handle == 0) throw new IllegalStateException("the " + what + " is gone");
        return handle;
    }

    private static void check(boolean ok, MemorySegment error) {
        if (!ok) throw new CullbenchException(Status.values()[error.get(I32, 0)], error.getString(at(ERROR, "message")));
    }

    /** A downcall is declared to throw anything, but throws nothing that is checked. */
    private static RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error error) throw error;
        return thrown instanceof RuntimeException exception ? exception : new IllegalStateException(thrown);
    }
}
