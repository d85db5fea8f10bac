package cullbench;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Lets cullbench measure a culler that is written in Java 17 or later, with {@code --culler command:run=PROGRAM}.
 * Extend this class, write prepare, commit and cull, and call {@code Culler.named(...).serve(...)} from main.
 *
 * <p>One thread makes every call. An exception ends the run with its message. What you print goes to standard error.
 * Chunks have 16x16x16 blocks, y is up, and a chunk's coordinates are its lowest block's over 16.
 *
 * @param <D> what the culler keeps of one chunk
 */
public abstract class Culler<D> {
    /** Builds a chunk's data, as an engine would beside its mesh. It may be null. */
    protected abstract D prepare(Snapshot chunk);

    /** Puts the data in place of what the chunk had. A drawable chunk has a visible face or an entity. */
    protected abstract void commit(int x, int y, int z, D data, boolean drawable);

    /** Calls {@code frame.keep} for each chunk to draw. This is the span that is timed. */
    protected abstract void cull(Frame frame);

    /** The chunk is air now, as are all that were never committed. */
    protected void remove(int x, int y, int z) {
        commit(x, y, z, prepare(new Snapshot(x, y, z, false)), false);
    }

    /**
     * While streaming: the chunk has changed, and its commit is yet to come. Keep it whenever its box can be seen. With
     * {@code stillHides}, no opaque block was taken away. By default it counts as air that holds an entity.
     */
    protected void invalidate(int x, int y, int z, boolean stillHides) {
        commit(x, y, z, prepare(new Snapshot(x, y, z, true)), true);
    }

    /** The world has loaded, or a later batch of changes is over. */
    protected void loaded() {}

    /** A new pass starts: forget what was carried from frame to frame, but not the chunks. */
    protected void reset() {}

    /** After {@link Description#testsBoxes}: false if the box is certainly hidden from the last camera. */
    protected boolean mayShow(double minX, double minY, double minZ, double maxX, double maxY, double maxZ) { return true; }

    public static Description named(String name, String summary) { return new Description(name, summary); }

    /** A chunk as rows of bits: row y * 16 + z holds block x in bit x. The sides are -x, +x, -y, +y, -z and +z. */
    public static final class Snapshot {
        public final int x, y, z;
        public final boolean hasEntity;
        /** Opaque blocks are full cubes that hide things. Clear ones are drawn and hide nothing. */
        public final short[] opaque = new short[256], clear = new short[256];
        /** For each side, the blocks that have a visible face there. */
        public final short[][] faces = new short[6][256];
        /** For each side, the neighbour's opaque blocks that touch it. Along x: row y, bit z. Along y: row z, bit x. Along z: row y, bit x. */
        public final short[][] border = new short[6][16];

        Snapshot(int x, int y, int z, boolean hasEntity) {
            this.x = x;
            this.y = y;
            this.z = z;
            this.hasEntity = hasEntity;
        }

        /** For a block's coordinates within the chunk, from 0 to 15. */
        public boolean isOpaque(int x, int y, int z) { return (opaque[y * 16 + z] >> x & 1) != 0; }

        public boolean hasFaces() {
            for (short[] side : faces) for (short row : side) if (row != 0) return true;
            return false;
        }
    }

    /** The shape that holds the chunks in range. A round one holds those whose nearest point is less than its radius from the eye. */
    public enum Range { CUBE, CYLINDER, SPHERE }

    /** The camera, and where the answer goes. One object serves every frame. */
    public static final class Frame {
        public long number;
        /** The eye is in blocks. The others are unit vectors, and right = forward x up. */
        public final double[] eye = new double[3], right = new double[3], up = new double[3], forward = new double[3], nearNormal = new double[3];
        /** The screen's edges as slopes from forward, and the near plane's distance along its normal. */
        public double tanHalfX, tanHalfY, nearPlane, rangeBlocks;
        /** The range reaches {@code distance} chunks from the eye's own, on every axis. */
        public int widthPx, heightPx, distance, chunkX, chunkY, chunkZ, kind;
        public Range range;
        /** In the order in which they were declared, and zero at the start of each frame. */
        public final long[] stageNanos, counters;
        private long[] dropped = new long[0];
        private boolean hasDropped;
        private int[] kept = new int[3 * 4096];
        private int keptEnd;

        Frame(int stages, int counters) {
            stageNanos = new long[stages];
            this.counters = new long[counters];
        }

        /** A chunk that is air, out of range or kept already is ignored. */
        public void keep(int x, int y, int z) {
            if (keptEnd == kept.length) kept = Arrays.copyOf(kept, 2 * keptEnd);
            kept[keptEnd++] = x;
            kept[keptEnd++] = y;
            kept[keptEnd++] = z;
        }

        /** Whether the chunk is in the cube that holds the range. */
        public boolean inRange(int x, int y, int z) {
            return Math.abs(x - chunkX) <= distance && Math.abs(y - chunkY) <= distance && Math.abs(z - chunkZ) <= distance;
        }

        /** In a chain, whether an earlier culler dropped the chunk. It then needs no test, but still hides things. */
        public boolean alreadyDropped(int x, int y, int z) {
            if (!hasDropped || !inRange(x, y, z)) return false;
            int side = 2 * distance + 1, index = ((y - chunkY + distance) * side + z - chunkZ + distance) * side + x - chunkX + distance;
            return (dropped[index >> 6] >> index & 1) != 0;
        }
    }

    /** What a new culler is told, and what it may say of itself. */
    public static final class Setup {
        /** No camera has a greater distance. */
        public int maxDistance;
        /** The world's least and greatest chunk as x, y, z, before any edit. For an empty world, the greatest is below the least. */
        public final int[] minChunk = new int[3], maxChunk = new int[3];
        /** Set this if the culler may drop a chunk that can be seen. */
        public boolean lossy;
        /** Set these to be scored within a round range. A radius of 0 is 16 times the distance. */
        public Range range = Range.CUBE;
        public double rangeBlocks;
        private final Map<String, Double> numbers = new HashMap<>();
        private final Map<String, String> texts = new HashMap<>();

        Setup() {}

        public String text(String key) { return declared(texts, key); }
        /** For a choice, its index. */
        public double number(String key) { return declared(numbers, key); }
        public boolean isOn(String key) { return number(key) != 0; }

        private static <T> T declared(Map<String, T> values, String key) {
            if (!values.containsKey(key)) throw new IllegalArgumentException("no option " + key + " was declared");
            return values.get(key);
        }
    }

    /** A culler's options, stages and counters. Names are lower-case letters, digits, - and _. */
    public static final class Description {
        private final String name, summary;
        private final List<String> keys = new ArrayList<>(), options = new ArrayList<>();
        private final List<String> stages = new ArrayList<>(), counters = new ArrayList<>(), switches = new ArrayList<>();
        private boolean testsBoxes;
        private int cameraKinds;

        Description(String name, String summary) {
            this.name = name;
            this.summary = summary;
        }

        public Description toggle(String key, boolean fallback, String help) { return option(key, "switch", fallback ? "on" : "off", help, ""); }
        public Description integer(String key, int fallback, int min, int max, String help) { return option(key, "integer", "" + fallback, help, bounds(min, max)); }
        public Description real(String key, double fallback, double min, double max, String help) { return option(key, "real", "" + fallback, help, bounds(min, max)); }
        /** The choices are written as "fast|default|best". */
        public Description choice(String key, String fallback, String choices, String help) { return option(key, "choice", fallback, help, ",\"choices\":" + quote(choices)); }
        public Description text(String key, String fallback, String help) { return option(key, "text", fallback, help, ""); }

        /** Stage "scan" becomes the column scan_ms. */
        public Description stages(String... names) { return add(stages, names); }
        public Description counters(String... names) { return add(counters, names); }
        /** The toggles that --ladder and --ablate turn, in the ladder's order. */
        public Description ladder(String... keys) { return add(switches, keys); }

        public Description testsBoxes() {
            testsBoxes = true;
            return this;
        }

        /** The bits of Frame.kind that cull can take: 1 for an oblique near plane, and 2 for an orthographic camera. */
        public Description cameraKinds(int bits) {
            cameraKinds = bits;
            return this;
        }

        /** Answers cullbench until it is done, and ends the program. Several cullers may be made, one after another. */
        public void serve(Function<Setup, ? extends Culler<?>> create) throws IOException {
            new Server(this, create).run();
            System.exit(0);
        }

        private Description option(String key, String type, String fallback, String help, String more) {
            keys.add(key);
            options.add("{\"key\":" + quote(key) + ",\"type\":\"" + type + "\",\"default\":" + quote(fallback) + ",\"help\":" + quote(help) + more + "}");
            return this;
        }

        private Description add(List<String> list, String[] names) {
            for (String each : names) list.add(quote(each));
            return this;
        }

        private static String bounds(double min, double max) { return ",\"min\":" + min + ",\"max\":" + max; }

        private static String quote(String text) {
            if (text == null) return "null";
            var quoted = new StringBuilder("\"");
            for (char c : text.toCharArray()) quoted.append(c < ' ' || c == '"' || c == '\\' ? String.format("\\u%04x", (int) c) : c);
            return quoted + "\"";
        }

        private String json() {
            return "{\"protocol\":1,\"name\":" + quote(name) + ",\"summary\":" + quote(summary) + ",\"options\":" + options + ",\"stages\":" + stages
                + ",\"counters\":" + counters + ",\"switches\":" + switches + ",\"camera_kinds\":" + cameraKinds + ",\"tests_boxes\":" + testsBoxes + "}";
        }
    }

    // ---- The rest is the protocol, which docs/protocol.md describes. A frame makes no garbage here. ----

    /** Times a span, and finds how much of it the system gave to others. Only Linux tells that. */
    private static final class Stopwatch {
        private final com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        private final GarbageCollectorMXBean[] collectors = ManagementFactory.getGarbageCollectorMXBeans().stream()
            .filter(bean -> !bean.getName().endsWith("Cycles")).toArray(GarbageCollectorMXBean[]::new); // those are not pauses
        private final byte[] text = new byte[96];
        private RandomAccessFile schedstat;
        private long start, queued, askedAt, allocated, collections;

        Stopwatch() {
            try {
                schedstat = new RandomAccessFile("/proc/thread-self/schedstat", "r");
            } catch (IOException absent) {
                schedstat = null;
            }
        }

        /** How long this thread has waited for a processor. A reading that was itself interrupted is made again. */
        private long queuedNanos() throws IOException {
            for (int tries = 1; ; tries++) {
                askedAt = System.nanoTime();
                if (schedstat == null) return 0;
                schedstat.seek(0);
                long nanos = 0;
                for (int i = 0, field = 0, size = schedstat.read(text); i < size; i++) {
                    if (text[i] == ' ') field++;
                    else if (field == 1) nanos = 10 * nanos + text[i] - '0';
                }
                if (System.nanoTime() - askedAt < 50_000 || tries == 4) return nanos;
            }
        }

        private long countCollections() {
            long count = 0;
            for (var collector : collectors) count += collector.getCollectionCount();
            return count;
        }

        void start() throws IOException {
            allocated = threads.getCurrentThreadAllocatedBytes();
            collections = countCollections();
            queued = queuedNanos();
            start = System.nanoTime();
        }

        void stop(ByteBuffer reply) throws IOException {
            long end = System.nanoTime(), bytes = threads.getCurrentThreadAllocatedBytes() - allocated;
            long lost = queuedNanos() - queued - (askedAt - end);
            reply.putLong(end - start).putLong(Math.max(0, Math.min(lost, end - start))).putLong(bytes).putLong(countCollections() - collections);
        }
    }

    private static final class Server {
        private static final int HELO = tag("HELO"), OPEN = tag("OPEN"), EDIT = tag("EDIT"), CULL = tag("CULL"), TEST = tag("TEST");
        private static final int SIZE = tag("SIZE"), SHUT = tag("SHUT"), DONE = tag("DONE"), FAIL = tag("FAIL");
        private static final Range[] RANGES = Range.values();

        private record Change(int kind, int x, int y, int z, Snapshot chunk, boolean drawable) {}

        private final FileChannel input = new FileInputStream(FileDescriptor.in).getChannel(), output = new FileOutputStream(FileDescriptor.out).getChannel();
        private final Stopwatch stopwatch = new Stopwatch();
        private final Description description;
        private final Function<Setup, ? extends Culler<?>> create;
        private final Frame frame;
        private ByteBuffer request = buffer(1 << 16), reply = buffer(1 << 16), evictor = buffer(0);
        private Culler<?> culler;
        private Change changing;
        private long idleBytes, sink;

        Server(Description description, Function<Setup, ? extends Culler<?>> create) {
            this.description = description;
            this.create = create;
            frame = new Frame(description.stages.size(), description.counters.size());
        }

        private static int tag(String name) { return ByteBuffer.wrap(name.getBytes(StandardCharsets.US_ASCII)).order(ByteOrder.LITTLE_ENDIAN).getInt(); }

        private static ByteBuffer buffer(int bytes) { return ByteBuffer.allocateDirect(bytes).order(ByteOrder.LITTLE_ENDIAN); }

        void run() throws IOException {
            System.setOut(System.err);
            while (receive(8)) {
                int tag = request.getInt();
                if (!receive(request.getInt())) return;
                reply.clear().putInt(DONE).putInt(0);
                try {
                    answer(tag);
                } catch (Throwable thrown) {
                    culler = null; // which frees its memory, if that is what ran out
                    thrown.printStackTrace();
                    String place = changing == null || changing.kind > 3 ? "" : "chunk " + changing.x + "," + changing.y + "," + changing.z + ": ";
                    reply.clear().putInt(FAIL).putInt(0);
                    putText(place + thrown);
                }
                reply.putInt(4, reply.position() - 8).flip();
                while (reply.hasRemaining()) output.write(reply);
            }
        }

        private boolean receive(int bytes) throws IOException {
            if (request.capacity() < bytes) request = buffer(2 * bytes);
            request.clear().limit(bytes);
            while (request.hasRemaining()) if (input.read(request) < 0) return false;
            request.flip();
            return true;
        }

        private void makeRoom(int bytes) {
            if (reply.remaining() < bytes) reply = buffer(2 * (reply.position() + bytes)).put(reply.flip());
        }

        private void putText(String text) {
            byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
            makeRoom(bytes.length);
            reply.put(bytes);
        }

        private void answer(int tag) throws IOException {
            if (tag == CULL) cull();
            else if (tag == EDIT) edit(culler);
            else if (tag == TEST) test();
            else if (tag == OPEN) open();
            else if (tag == SIZE) reply.putLong(Math.max(0, liveBytes() - idleBytes));
            else if (tag == SHUT) culler = null;
            else if (tag == HELO) hello();
            else throw new UnsupportedOperationException("an unknown request");
        }

        private void hello() {
            putText(description.json());
            idleBytes = liveBytes();
        }

        private static long liveBytes() {
            System.gc();
            return ManagementFactory.getMemoryPoolMXBeans().stream().map(pool -> pool.getCollectionUsage())
                .mapToLong(usage -> usage == null ? 0 : usage.getUsed()).sum();
        }

        private void open() {
            var setup = new Setup();
            setup.maxDistance = request.getInt();
            request.getInt(); // the instruction set
            for (int i = 0; i < 6; i++) (i < 3 ? setup.minChunk : setup.maxChunk)[i % 3] = request.getInt();
            for (String key : description.keys) {
                setup.numbers.put(key, request.getDouble());
                request.getInt(); // whether it was given
                byte[] text = new byte[request.getInt()];
                request.get(text);
                setup.texts.put(key, text.length == 0 ? null : new String(text, StandardCharsets.UTF_8));
            }
            culler = create.apply(setup);
            reply.putInt(setup.lossy ? 1 : 0).putInt(0).putInt(setup.range.ordinal()).putDouble(setup.rangeBlocks);
        }

        private Change readChange() {
            int kind = request.getInt(), x = request.getInt(), y = request.getInt(), z = request.getInt();
            if (kind != 0) return new Change(kind, x, y, z, null, false);
            var chunk = new Snapshot(x, y, z, request.getInt() != 0);
            var rows = request.asShortBuffer().get(chunk.opaque).get(chunk.clear);
            for (short[] side : chunk.faces) rows.get(side);
            for (short[] side : chunk.border) rows.get(side);
            request.position(request.position() + 2 * rows.position());
            return new Change(kind, x, y, z, chunk, chunk.hasEntity || chunk.hasFaces());
        }

        private <D> void edit(Culler<D> target) throws IOException {
            var changes = new ArrayList<Change>();
            while (request.hasRemaining()) changes.add(readChange());
            stopwatch.start();
            for (Change change : changes) {
                changing = change;
                switch (change.kind) {
                    case 0 -> target.commit(change.x, change.y, change.z, target.prepare(change.chunk), change.drawable);
                    case 1, 2 -> target.invalidate(change.x, change.y, change.z, change.kind == 2);
                    case 3 -> target.remove(change.x, change.y, change.z);
                    case 4 -> target.loaded();
                    default -> target.reset();
                }
            }
            stopwatch.stop(reply);
            changing = null;
        }

        private void readVector(double[] vector) {
            for (int i = 0; i < 3; i++) vector[i] = request.getDouble();
        }

        private void readCamera() {
            readVector(frame.eye);
            readVector(frame.right);
            readVector(frame.up);
            readVector(frame.forward);
            readVector(frame.nearNormal);
            frame.tanHalfX = request.getDouble();
            frame.tanHalfY = request.getDouble();
            frame.nearPlane = request.getDouble();
            frame.rangeBlocks = request.getDouble();
            frame.widthPx = request.getInt();
            frame.heightPx = request.getInt();
            frame.distance = request.getInt();
            frame.chunkX = request.getInt();
            frame.chunkY = request.getInt();
            frame.chunkZ = request.getInt();
            frame.kind = request.getInt();
            frame.range = RANGES[request.getInt()];
        }

        /** Pages that were alike could share their memory, and would then push nothing out. */
        private void emptyCaches(int bytes) {
            if (evictor.capacity() < bytes) {
                evictor = buffer(bytes);
                for (int i = 0; i + 8 <= bytes; i += 64) evictor.putLong(i, i);
            }
            for (int i = 0; i < bytes; i += 64) sink += evictor.get(i);
        }

        private void cull() throws IOException {
            frame.number = request.getLong();
            int evictBytes = (int) request.getLong();
            readCamera();
            frame.hasDropped = request.hasRemaining();
            if (frame.dropped.length < request.remaining() / 8) frame.dropped = new long[request.remaining() / 8];
            for (int i = 0; request.hasRemaining(); i++) frame.dropped[i] = request.getLong();
            Arrays.fill(frame.stageNanos, 0);
            Arrays.fill(frame.counters, 0);
            frame.keptEnd = 0;
            emptyCaches(evictBytes);

            stopwatch.start();
            culler.cull(frame);
            stopwatch.stop(reply);

            for (long nanos : frame.stageNanos) reply.putLong(nanos);
            for (long count : frame.counters) reply.putLong(count);
            makeRoom(4 * frame.keptEnd);
            for (int i = 0; i < frame.keptEnd; i++) reply.putInt(frame.kept[i]);
        }

        private void test() throws IOException {
            int count = request.remaining() / 48;
            makeRoom(32 + count);
            stopwatch.start();
            for (int i = 0; i < count; i++) {
                boolean shows = culler.mayShow(request.getDouble(), request.getDouble(), request.getDouble(), request.getDouble(), request.getDouble(), request.getDouble());
                reply.put(8 + 32 + i, (byte) (shows ? 1 : 0));
            }
            stopwatch.stop(reply);
            reply.position(reply.position() + count);
        }
    }
}
