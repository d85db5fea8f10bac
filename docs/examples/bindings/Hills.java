// hills.c in Java. It also fails if a frame makes garbage.
//
//     javac -d . Hills.java Cullbench.java && java --enable-native-access=ALL-UNNAMED Hills [CULLER]
import cullbench.Cullbench;
import cullbench.Cullbench.*;
import java.lang.management.ManagementFactory;

public final class Hills {
    static final int AIR = 0, STONE = 1, GLASS = 2, SIDE = 8, LAYERS = 3, FRAMES = 24, MOBS = 300;
    static final byte[] CLASSES = {(byte) BlockClass.AIR.ordinal(), (byte) BlockClass.OPAQUE.ordinal(), (byte) BlockClass.CLEAR.ordinal()};
    static final float[] OVERHANGS = {0, 0, 6};
    static final byte[] SEAMLESS = {0, 0, 1};
    static final double[] MATRIX = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -49.5, -9.5, -120, 1};
    static final double[] PROJECTION = {1, 0, 0, 0, 0, 1.75, 0, 0, 0, 0, 0, -1, 0, 0, 0.125, 0};
    static final double[] boxes = new double[6 * MOBS];
    static final byte[] visible = new byte[MOBS];
    static final Camera camera = new Camera();

    private Hills() {}

    static int blockAt(int x, int y, int z) {
        if (x < 0 || y < 0 || z < 0 || x >= SIDE * 16 || z >= SIDE * 16) return AIR;
        int height = 20 + (x / 16 * 7 + z / 16 * 13) % 23;
        if (y > height || (y >= 8 && y < 12 && (x % 48 < 3 || z % 48 < 3))) return AIR;
        return y == height && x % 5 == 0 ? GLASS : STONE;
    }

    static short bit(int x, int y, int z, int block, int bit) {
        return (short) (blockAt(x, y, z) == block ? 1 << bit : 0);
    }

    // An engine would use one of the two forms.
    static Prepared prepare(Scene scene, int cx, int cy, int cz) {
        int x0 = cx * 16, y0 = cy * 16, z0 = cz * 16;
        long handle = (cy * SIDE + cz) * SIDE + cx + 1;
        if ((cx + cz) % 2 == 1) {
            short[] ids = new short[Cullbench.PADDED_BLOCKS];
            for (int i = 0; i < ids.length; i++) ids[i] = (short) blockAt(x0 + i % 18 - 1, y0 + i / 324 - 1, z0 + i / 18 % 18 - 1);
            return scene.prepareBlocks(cx, cy, cz, ids, CLASSES, OVERHANGS, cx == 3, SEAMLESS, handle);
        }
        short[] opaque = new short[256], drawn = new short[256], borders = new short[96];
        for (int row = 0; row < 256; row++) {
            int a = row / 16, b = row % 16;
            for (int x = 0; x < 16; x++) {
                opaque[row] |= bit(x0 + x, y0 + a, z0 + b, STONE, x);
                drawn[row] |= bit(x0 + x, y0 + a, z0 + b, GLASS, x);
            }
            for (int high = 0, beyond = -1; high < 2; high++, beyond = 16) {
                borders[16 * high + a] |= bit(x0 + beyond, y0 + a, z0 + b, STONE, b);
                borders[16 * high + 32 + a] |= bit(x0 + b, y0 + beyond, z0 + a, STONE, b);
                borders[16 * high + 64 + a] |= bit(x0 + b, y0 + a, z0 + beyond, STONE, b);
            }
        }
        return scene.prepareRows(cx, cy, cz, opaque, drawn, borders, 0.5f, cy == 2, handle);
    }

    static void walk(int frame) {
        camera.setPose(49.5, frame % 2 == 1 ? 9.5 : 44.25, 5 * frame, 41 * frame, 12, frame);
    }

    static void print(String title, ChunkList chunks, boolean printing) {
        if (printing) System.out.print(title + ":");
        for (int i = 0; i < chunks.size(); i++) {
            int x = chunks.x(i), y = chunks.y(i), z = chunks.z(i), floor = chunks.floor(i);
            long handle = chunks.handle(i);
            if (printing) System.out.print(" " + x + "," + y + "," + z + "#" + handle + "^" + floor);
        }
        if (printing) System.out.println();
    }

    static void printAnswers(String title, boolean printing) {
        if (!printing) return;
        System.out.print(title + ": ");
        for (byte seen : visible) System.out.print(seen);
        System.out.println();
    }

    static void draw(View view, Shadow shadow, boolean printing) {
        print("chunks", view.cull(camera), printing);
        view.testBoxes(boxes, MOBS, visible);
        printAnswers("mobs", printing);
        shadow.setSun(3, 4, 1, 2, 1, 40);
        shadow.setReceivers(boxes, 2);
        print("casters", shadow.cull(), printing);
        shadow.testBoxes(boxes, MOBS, visible);
        printAnswers("mobs that cast", printing);
        for (Runnable job; (job = view.takeJob()) != null; ) job.run();
    }

    static void report(Runnable action) {
        try {
            action.run();
        } catch (CullbenchException error) {
            System.out.println("error " + error.status.ordinal() + ": " + error.getMessage());
        }
    }

    static long garbageOfFrames(Scene scene, View view, Shadow shadow) {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int frame = 0; frame < 200; frame++) {
            scene.invalidate(1, 0, 1, true);
            scene.remove(1, 0, 1);
            walk(frame % FRAMES);
            draw(view, shadow, false);
            camera.setMatrices(MATRIX, PROJECTION, ClipDepth.CLIP_ONE_TO_ZERO);
            draw(view, shadow, false);
        }
        return threads.getCurrentThreadAllocatedBytes() - before;
    }

    static void load(Scene scene) {
        for (int i = 0; i < SIDE * SIDE * LAYERS; i++)
            scene.commit(prepare(scene, i % SIDE, i / (SIDE * SIDE), i / SIDE % SIDE));
    }

    static int play(Scene scene, View view, Shadow shadow) {
        load(scene);
        scene.setDistance(8); // the player has turned it up
        camera.setLens(70, 1280, 720, 8);
        for (int frame = 0; frame < FRAMES; frame++) {
            walk(frame);
            draw(view, shadow, true);
        }

        // Not every culler can do these: a region, a map, and a map with the near ground cut away.
        report(() -> {
            print("region", view.cullRegion(new double[] {48, 8, 20, 51, 12, 24}, 5, boxes, MOBS, visible), true);
            printAnswers("mobs", true);
        });
        camera.setOrthographic(64, 70, 20, 10, 50, 0, 48);
        report(() -> draw(view, shadow, true));
        camera.setNearPlane(new double[] {0, -1, 1}, new double[] {64, 20, 60});
        report(() -> draw(view, shadow, true));

        // From a tunnel, while the chunks ahead change.
        camera.setMatrices(MATRIX, PROJECTION, ClipDepth.CLIP_ONE_TO_ZERO);
        scene.invalidate(3, 0, 6, true);
        scene.invalidate(2, 0, 5, false);
        scene.discard(prepare(scene, 2, 0, 5));
        scene.remove(3, 0, 4);
        int y = Cullbench.nodeY(2, -1);
        scene.invalidate(0, y, 1, false);
        System.out.println("level " + Cullbench.levelOf(y) + ", y " + Cullbench.placeY(y));
        view.reset();
        draw(view, shadow, true);
        scene.reset();
        draw(view, shadow, true);
        System.out.println("revision " + scene.revision() + ", holding " + (scene.memoryBytes() > 1000 ? "memory" : "none"));

        // The JVM itself allocates while it links and compiles the calls, in the first rounds.
        load(scene);
        long garbage = 1;
        for (int round = 0; round < 5 && garbage > 0; round++) garbage = garbageOfFrames(scene, view, shadow);
        System.err.println(garbage + " bytes allocated in 400 frames");
        return garbage == 0 ? 0 : 2;
    }

    public static void main(String[] args) {
        for (int i = 0; i < MOBS; i++) {
            double x = i * 37 % 128, y = 8 + i % 5 * 9, z = i * 59 % 127;
            System.arraycopy(new double[] {x, y, z, x + 1, y + 2, z + 1}, 0, boxes, 6 * i, 6);
        }
        int[] code = {1};
        report(() -> {
            try (Scene scene = new Scene(args.length > 0 ? args[0] : "beam", 4); View view = new View(scene); Shadow shadow = new Shadow(view)) {
                code[0] = play(scene, view, shadow);
            }
        });
        System.exit(code[0]);
    }
}
