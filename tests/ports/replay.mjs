// Replays a path through a world with the WebAssembly build, as `cullbench run` does. For each
// culler it prints a line of JSON: each frame's chunks, and its median time over the passes.
//
//     node replay.mjs cullbench.wasm WORLD.cbw PATH.csv PASSES CULLER...
import { readFileSync } from "node:fs";
import { PADDED_BLOCKS, load } from "../../src/bindings/cullbench.mjs";

const [wasmFile, worldFile, pathFile, passes, ...cullers] = process.argv.slice(2);
const { Scene, View, Camera } = await load(readFileSync(wasmFile));

// docs/cbw.md has the format. The checksums are not read.
function readWorld(bytes) {
  let at = 40;
  function varint() {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      value += (bytes[at] & 127) * scale;
      if (bytes[at++] < 128) return value;
    }
  }
  const classes = new Uint8Array(bytes.readUInt32LE(12)).map(() => {
    const blockClass = bytes[at];
    at += 2 + bytes[at + 1];
    return blockClass;
  });
  const chunks = new Map();
  let last = { pos: [0, 0, 0] };
  for (let left = bytes.readUInt32LE(16); left > 0; left--) {
    const pos = last.pos.map((value) => ((step) => value + (step % 2 ? -(step + 1) / 2 : step / 2))(varint()));
    const head = varint();
    last = { ...last, pos };
    if (head) {
      const palette = Array.from({ length: head >> 1 }, varint);
      const blocks = new Uint16Array(4096).fill(palette[0]);
      for (let i = 0; palette.length > 1 && i < 4096; ) {
        const run = varint();
        const source = run % (palette.length + 2);
        for (const end = i + 1 + (run - source) / (palette.length + 2); i < end; i++) {
          blocks[i] = source < 2 ? blocks[i - (source ? 256 : 16)] : palette[source - 2];
        }
      }
      last = { pos, blocks, hasEntity: head % 2 === 1 };
    }
    chunks.set(String(pos), last);
  }
  return { classes, chunks };
}

function pad(chunks, [cx, cy, cz]) {
  const around = Array.from({ length: 27 }, (_, i) => chunks.get(String([cx + (i % 3) - 1, cy + Math.floor(i / 9) - 1, cz + (Math.floor(i / 3) % 3) - 1]))?.blocks);
  const ids = new Uint16Array(PADDED_BLOCKS);
  for (let y = -1, i = 0; y <= 16; y++) {
    for (let z = -1; z <= 16; z++) {
      for (let x = -1; x <= 16; x++, i++) {
        const blocks = around[13 + (y >> 4) * 9 + (z >> 4) * 3 + (x >> 4)];
        if (blocks) ids[i] = blocks[((y & 15) * 16 + (z & 15)) * 16 + (x & 15)];
      }
    }
  }
  return ids;
}

function readPoses(text) {
  const [header, ...rows] = text.split("\n").filter((line) => line && !line.startsWith("#")).map((line) => line.split(","));
  return rows.map((row) => Float64Array.from(["x", "y", "z", "yaw", "pitch", "roll"], (name) => row[header.indexOf(name)] ?? 0));
}

const world = readWorld(readFileSync(worldFile));
const poses = readPoses(readFileSync(pathFile, "utf8"));
const scenes = cullers.map((culler) => new Scene(culler, 12));
const seamless = world.classes.map(() => 1); // The tool gives equal clear blocks no faces between them.
for (const { pos, hasEntity } of world.chunks.values()) {
  const ids = pad(world.chunks, pos);
  for (const scene of scenes) scene.commit(scene.prepareBlocks(...pos, ids, world.classes, null, hasEntity, seamless));
}

const camera = new Camera();
camera.setLens(70, 1920, 1080, 12);
for (const scene of scenes) {
  const view = new View(scene);
  const times = poses.map(() => []);
  const frames = [];
  for (let pass = 0; pass < Number(passes); pass++) {
    view.reset();
    for (const [frame, pose] of poses.entries()) {
      camera.setPose(pose);
      const start = performance.now();
      const chunks = view.cull(camera);
      times[frame].push(performance.now() - start);
      frames[frame] ??= Array.from(chunks, (_, i) => [chunks.x(i), chunks.y(i), chunks.z(i)]);
    }
  }
  console.log(JSON.stringify({ frames, ms: times.map((all) => all.sort((a, b) => a - b)[all.length >> 1]) }));
}
