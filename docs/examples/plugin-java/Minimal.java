import cullbench.Culler;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.Set;

/** plugin.c in Java: a list of chunks, and a test of each against the frustum. */
public final class Minimal extends Culler<Void> {
    private record Pos(int x, int y, int z) {}

    private final Set<Pos> chunks = new LinkedHashSet<>(); // the drawable ones
    private final double margin;

    Minimal(Setup setup) { margin = setup.number("margin"); }

    /** A real culler builds a chunk's occluders here. */
    @Override
    protected Void prepare(Snapshot chunk) { return null; }

    @Override
    protected void commit(int x, int y, int z, Void data, boolean drawable) {
        if (drawable) chunks.add(new Pos(x, y, z));
        else chunks.remove(new Pos(x, y, z));
    }

    @Override
    protected void cull(Frame frame) {
        long start = System.nanoTime();
        for (Pos pos : chunks) {
            if (!frame.inRange(pos.x, pos.y, pos.z) || frame.alreadyDropped(pos.x, pos.y, pos.z)) continue;
            frame.counters[0]++;
            if (inFrustum(frame, pos, 8 + margin)) frame.keep(pos.x, pos.y, pos.z);
        }
        frame.stageNanos[0] = System.nanoTime() - start;
    }

    /** Whether a cube around the chunk's centre reaches inside all four sides of the frustum. */
    private static boolean inFrustum(Frame frame, Pos pos, double halfSize) {
        double[] centre = {16.0 * pos.x + 8, 16.0 * pos.y + 8, 16.0 * pos.z + 8};
        for (int side = 0; side < 4; side++) {
            double[] across = side < 2 ? frame.right : frame.up;
            double slope = side < 2 ? frame.tanHalfX : frame.tanHalfY, inside = 0;
            for (int axis = 0; axis < 3; axis++) {
                double normal = slope * frame.forward[axis] + (side % 2 == 1 ? -1 : 1) * across[axis];
                inside += normal * (centre[axis] - frame.eye[axis]) + Math.abs(normal) * halfSize;
            }
            if (inside < 0) return false;
        }
        return true;
    }

    public static void main(String[] args) throws IOException {
        Culler.named("minimal", "tests every chunk against the frustum")
            .real("margin", 0, 0, 64, "blocks added round each chunk")
            .stages("scan")
            .counters("chunks_scanned")
            .serve(Minimal::new);
    }
}
