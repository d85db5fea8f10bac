// hills.c in JavaScript. It also fails if frames make garbage.
//
//     node hills.mjs cullbench.wasm [CULLER]
import { readFileSync } from "node:fs";
import { GCProfiler, getHeapStatistics } from "node:v8";
import { BlockClass, ClipDepth, CullbenchError, PADDED_BLOCKS, levelOf, load, nodeY, placeY } from "../../../src/bindings/cullbench.mjs";

const { Scene, View, Shadow, Camera } = await load(readFileSync(process.argv[2]));

const [AIR, STONE, GLASS, SIDE, LAYERS, FRAMES, MOBS] = [0, 1, 2, 8, 3, 24, 300];
const CLASSES = Uint8Array.of(BlockClass.AIR, BlockClass.OPAQUE, BlockClass.CLEAR);
const OVERHANGS = Float32Array.of(0, 0, 6);
const SEAMLESS = Uint8Array.of(0, 0, 1);
const MATRIX = Float64Array.of(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -49.5, -9.5, -120, 1);
const PROJECTION = Float64Array.of(1, 0, 0, 0, 0, 1.75, 0, 0, 0, 0, 0, -1, 0, 0, 0.125, 0);
const SUN = Float64Array.of(3, 4, 1, 2, 1, 40);
const POSES = Array.from({ length: FRAMES }, (_, frame) => Float64Array.of(49.5, frame % 2 ? 9.5 : 44.25, 5 * frame, 41 * frame, 12, frame));
const boxes = new Float64Array(6 * MOBS);
const visible = new Uint8Array(MOBS);
const camera = new Camera();

function blockAt(x, y, z) {
  if (x < 0 || y < 0 || z < 0 || x >= SIDE * 16 || z >= SIDE * 16) return AIR;
  const height = 20 + (((x >> 4) * 7 + (z >> 4) * 13) % 23);
  if (y > height || (y >= 8 && y < 12 && (x % 48 < 3 || z % 48 < 3))) return AIR;
  return y === height && x % 5 === 0 ? GLASS : STONE;
}

// An engine would use one of the two forms.
function prepare(scene, cx, cy, cz) {
  const [x0, y0, z0] = [cx * 16, cy * 16, cz * 16];
  const handle = (cy * SIDE + cz) * SIDE + cx + 1;
  if ((cx + cz) % 2) {
    const ids = new Uint16Array(PADDED_BLOCKS).map((_, i) => blockAt(x0 + (i % 18) - 1, y0 + Math.floor(i / 324) - 1, z0 + (Math.floor(i / 18) % 18) - 1));
    return scene.prepareBlocks(cx, cy, cz, ids, CLASSES, OVERHANGS, cx === 3, SEAMLESS, handle);
  }
  const [opaque, drawn, borders] = [256, 256, 96].map((length) => new Uint16Array(length));
  for (let row = 0; row < 256; row++) {
    const [a, b] = [row >> 4, row & 15];
    for (let x = 0; x < 16; x++) {
      opaque[row] |= (blockAt(x0 + x, y0 + a, z0 + b) === STONE) << x;
      drawn[row] |= (blockAt(x0 + x, y0 + a, z0 + b) === GLASS) << x;
    }
    for (const [high, beyond] of [-1, 16].entries()) {
      borders[16 * high + a] |= (blockAt(x0 + beyond, y0 + a, z0 + b) === STONE) << b;
      borders[16 * high + 32 + a] |= (blockAt(x0 + b, y0 + beyond, z0 + a) === STONE) << b;
      borders[16 * high + 64 + a] |= (blockAt(x0 + b, y0 + a, z0 + beyond) === STONE) << b;
    }
  }
  return scene.prepareRows(cx, cy, cz, opaque, drawn, borders, 0.5, cy === 2, handle);
}

function print(title, chunks, printing) {
  let text = "";
  for (let i = 0; i < chunks.length; i++) {
    const x = chunks.x(i), y = chunks.y(i), z = chunks.z(i), handle = chunks.handle(i), floor = chunks.floor(i);
    if (printing) text += ` ${x},${y},${z}#${handle}^${floor}`;
  }
  if (printing) console.log(`${title}:${text}`);
}

function draw(view, shadow, printing = true) {
  print("chunks", view.cull(camera), printing);
  view.testBoxes(boxes, MOBS, visible);
  if (printing) console.log(`mobs: ${visible.join("")}`);
  print("casters", shadow.cull(SUN, boxes, 2), printing);
  shadow.testBoxes(boxes, MOBS, visible);
  if (printing) console.log(`mobs that cast: ${visible.join("")}`);
  view.runJobs();
}

function report(action) {
  try {
    action();
  } catch (error) {
    if (!(error instanceof CullbenchError)) throw error;
    console.log(`error ${error.status}: ${error.message}`);
  }
}

// A collection would hide any garbage.
function garbageOfFrames(scene, view, shadow) {
  const profiler = new GCProfiler();
  profiler.start();
  const before = getHeapStatistics().used_heap_size;
  for (let frame = 0; frame < 200; frame++) {
    scene.invalidate(1, 0, 1, true);
    scene.remove(1, 0, 1);
    camera.setPose(POSES[frame % FRAMES]);
    draw(view, shadow, false);
    camera.setMatrices(MATRIX, PROJECTION, ClipDepth.CLIP_ONE_TO_ZERO);
    draw(view, shadow, false);
  }
  const bytes = getHeapStatistics().used_heap_size - before;
  return profiler.stop().statistics.length ? Infinity : bytes;
}

function loadChunks(scene) {
  for (let i = 0; i < SIDE * SIDE * LAYERS; i++) {
    scene.commit(prepare(scene, i % SIDE, Math.floor(i / (SIDE * SIDE)), Math.floor(i / SIDE) % SIDE));
  }
}

function play(scene, view, shadow) {
  loadChunks(scene);
  scene.setDistance(8); // the player has turned it up
  camera.setLens(70, 1280, 720, 8);
  for (const pose of POSES) {
    camera.setPose(pose);
    draw(view, shadow);
  }

  // Not every culler can do these: a region, a map, and a map with the near ground cut away.
  report(() => {
    print("region", view.cullRegion([48, 8, 20, 51, 12, 24], 5, boxes, MOBS, visible), true);
    console.log(`mobs: ${visible.join("")}`);
  });
  camera.setOrthographic([64, 70, 20, 10, 50, 0], 48);
  report(() => draw(view, shadow));
  camera.setNearPlane([0, -1, 1], [64, 20, 60]);
  report(() => draw(view, shadow));

  // From a tunnel, while the chunks ahead change.
  camera.setMatrices(MATRIX, PROJECTION, ClipDepth.CLIP_ONE_TO_ZERO);
  scene.invalidate(3, 0, 6, true);
  scene.invalidate(2, 0, 5, false);
  scene.discard(prepare(scene, 2, 0, 5));
  scene.remove(3, 0, 4);
  const y = nodeY(2, -1);
  scene.invalidate(0, y, 1, false);
  console.log(`level ${levelOf(y)}, y ${placeY(y)}`);
  view.reset();
  draw(view, shadow);
  scene.reset();
  draw(view, shadow);
  console.log(`revision ${scene.revision}, holding ${scene.memoryBytes > 1000 ? "memory" : "none"}`);

  // The engine itself allocates while it compiles the calls, in the first rounds.
  loadChunks(scene);
  // Asking for the heap's size allocates too. One object a frame would be 16 bytes or more each.
  const allowed = 400 * 4;
  let garbage = Infinity;
  for (let round = 0; round < 30 && garbage > allowed; round++) garbage = garbageOfFrames(scene, view, shadow);
  console.error(`${garbage} bytes allocated in 400 frames, with the measuring`);
  return garbage <= allowed ? 0 : 2;
}

for (let i = 0; i < MOBS; i++) {
  const [x, y, z] = [(i * 37) % 128, 8 + (i % 5) * 9, (i * 59) % 127];
  boxes.set([x, y, z, x + 1, y + 2, z + 1], 6 * i);
}
process.exitCode = 1;
report(() => {
  const scene = new Scene(process.argv[3] ?? "beam", 4);
  const view = new View(scene);
  const shadow = new Shadow(view);
  process.exitCode = play(scene, view, shadow);
  shadow.destroy();
  view.destroy();
  scene.destroy();
});
