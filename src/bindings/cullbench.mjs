// libcullbench's scenes, views and shadows for JavaScript, over cullbench.wasm. cullbench.h describes
// each call. It uses nothing of Node's or of a browser's own:
//
//     const { Scene, View, Camera } = await load(await (await fetch("cullbench.wasm")).arrayBuffer());
//
// Once the engine has compiled them, the calls of a frame allocate nothing. The collector cannot free
// what the library holds: call destroy().

export const Status = { OK: 0, ERR_INPUT: 1, ERR_IO: 2, ERR_USAGE: 3, ERR_LIMIT: 4, ERR_MEMORY: 5, ERR_UNSUPPORTED: 6 };
export const BlockClass = { AIR: 0, OPAQUE: 1, CLEAR: 2 };
export const RangeShape = { RANGE_CUBE: 0, RANGE_CYLINDER: 1, RANGE_SPHERE: 2 };
export const ClipDepth = { CLIP_MINUS_ONE_TO_ONE: 0, CLIP_ZERO_TO_ONE: 1, CLIP_ONE_TO_ZERO: 2 };

/** The length of an array of ids: a chunk with one layer of each neighbour. */
export const PADDED_BLOCKS = 18 * 18 * 18;

/** A node has its level in the top bits of y, as in cb_node. Give this wherever a chunk's y is taken. */
export const nodeY = (level, y) => y + (level << 27);
export const levelOf = (y) => (y + (1 << 26)) >> 27;
export const placeY = (y) => nodeY(-levelOf(y), y);

export class CullbenchError extends Error {
  constructor(status, message) {
    super(message);
    this.name = "CullbenchError";
    this.status = status;
  }
}

// ---- The C interface ----

const STRUCTS = {
  error: "i32 status, u8 message 2048",
  chunk_pos: "i32 x, i32 y, i32 z",
  box: "f64 min 3, f64 max 3",
  pose: "f64 x, f64 y, f64 z, f64 yaw, f64 pitch, f64 roll",
  lens: "f64 fov, i32 width_px, i32 height_px, i32 distance",
  camera: "f64 eye 3, f64 right 3, f64 up 3, f64 forward 3, f64 tan_half_x, f64 tan_half_y, f64 near_plane, i32 width_px, i32 height_px, i32 distance, chunk_pos chunk, f64 near_normal 3, i32 kind, i32 range, f64 range_blocks, f64 depth_axis 3, f64 eye_depth",
  scene_setup: "i32 size, i32 max_distance, ptr spec, ptr allocate, ptr release, ptr user, ptr run_job, ptr bounds, bool trusts_borders, ptr links, size link_count, ptr now_ns",
  chunk_rows: "i32 size, chunk_pos pos, ptr opaque, ptr drawn, ptr borders 6, f32 overhang, bool has_entity, ptr clear_faces, ptr models, i64 handle",
  chunk_blocks: "i32 size, chunk_pos pos, ptr blocks, ptr borders 6, ptr classes, ptr overhangs, i32 id_count, i32 id_bytes, i32 strides 3, bool has_entity, ptr seamless, i64 handle",
  region_query: "i32 size, i32 distance, box eyes, ptr boxes, size box_count, ptr visible",
  sun: "i32 size, f64 toward 3, f64 filter_radius, f64 from_depth, f64 to_depth, ptr receivers, size receiver_count",
};

// The result, then the parameters. WebAssembly passes a struct by its address.
const FUNCTIONS = {
  cb_camera_from_pose: "bool ptr ptr ptr ptr",
  cb_camera_orthographic: "bool ptr ptr ptr f64 ptr",
  cb_camera_set_near_plane: "bool ptr ptr ptr ptr",
  cb_camera_set_range: "bool ptr i32 f64 ptr",
  cb_camera_from_matrices: "bool ptr ptr ptr i32 ptr ptr",
  cb_scene_create: "ptr ptr ptr",
  cb_scene_destroy: "void ptr",
  cb_scene_prepare_rows: "ptr ptr ptr ptr",
  cb_scene_prepare_blocks: "ptr ptr ptr ptr",
  cb_scene_discard: "void ptr ptr",
  cb_scene_commit: "bool ptr ptr ptr",
  cb_scene_invalidate: "bool ptr chunk_pos bool ptr",
  cb_scene_remove: "void ptr chunk_pos",
  cb_scene_reset: "void ptr",
  cb_scene_set_distance: "bool ptr i32 ptr",
  cb_scene_revision: "i64 ptr",
  cb_scene_memory: "size ptr",
  cb_view_create: "ptr ptr ptr",
  cb_view_destroy: "void ptr",
  cb_view_cull: "bool ptr ptr ptr ptr ptr",
  cb_view_handles: "ptr ptr",
  cb_view_floors: "ptr ptr",
  cb_view_test_boxes: "void ptr ptr size ptr",
  cb_view_reset: "void ptr",
  cb_view_take_job: "ptr ptr",
  cb_job_run: "void ptr",
  cb_view_cull_region: "bool ptr ptr ptr ptr ptr",
  cb_shadow_create: "ptr ptr ptr",
  cb_shadow_destroy: "void ptr",
  cb_shadow_cull: "bool ptr ptr ptr ptr ptr",
  cb_shadow_handles: "ptr ptr",
  cb_shadow_test_boxes: "void ptr ptr size ptr",
};

// For each type, its `bytes` and `alignment`; for a struct, also each member's offset.
const layout = {};
for (const [type, bytes] of Object.entries({ u8: 1, bool: 1, i32: 4, f32: 4, ptr: 4, size: 4, i64: 8, f64: 8 })) {
  layout[type] = { bytes, alignment: bytes };
}
for (const [name, members] of Object.entries(STRUCTS)) {
  const struct = (layout[name] = { bytes: 0, alignment: 1 });
  for (const [type, member, count = 1] of members.split(", ").map((text) => text.split(" "))) {
    struct[member] = Math.ceil(struct.bytes / layout[type].alignment) * layout[type].alignment;
    struct.bytes = struct[member] + layout[type].bytes * count;
    struct.alignment = Math.max(struct.alignment, layout[type].alignment);
  }
  struct.bytes = Math.ceil(struct.bytes / struct.alignment) * struct.alignment;
}

function requireLength(array, length, name) {
  if (!(array?.length >= length)) throw new RangeError(`${name} needs ${length} elements`);
}

/** A handle's two 32-bit halves. */
function halves(handle) {
  if (!Number.isSafeInteger(handle) || handle < 0) throw new RangeError("a handle is a whole number from 0 to 2^53 - 1");
  return [handle % 2 ** 32, Math.floor(handle / 2 ** 32)];
}

function live(handle, what) {
  if (!handle) throw new Error(`the ${what} is gone`);
  return handle;
}

/** Takes the bytes of cullbench.wasm, or a WebAssembly.Module. Each call gets a memory of its own. */
export async function load(wasm) {
  const module = wasm instanceof WebAssembly.Module ? wasm : await WebAssembly.compile(wasm);
  // The C library asks for files, which no call here uses. To each request, WASI's 8 says "no such file".
  const system = Object.fromEntries(WebAssembly.Module.imports(module).map(({ name }) => [name, () => 8]));
  const c = (await WebAssembly.instantiate(module, { wasi_snapshot_preview1: system })).exports;
  for (const [name, types] of Object.entries(FUNCTIONS)) {
    if (c[name]?.length !== types.split(" ").length - 1) throw new Error(`this cullbench.wasm has no matching ${name}`);
  }
  c._initialize();

  // Growing the memory empties these arrays, so they are made again after any call that may allocate.
  let u8, u16, i32, f32, f64;
  function refresh() {
    if (u8?.length) return;
    u8 = new Uint8Array(c.memory.buffer);
    u16 = new Uint16Array(c.memory.buffer);
    i32 = new Int32Array(c.memory.buffer);
    f32 = new Float32Array(c.memory.buffer);
    f64 = new Float64Array(c.memory.buffer);
  }

  function allocate(bytes) {
    const address = c.calloc(bytes, 1);
    refresh();
    if (!address) throw new CullbenchError(Status.ERR_MEMORY, "out of memory");
    return address;
  }

  const BATCH = 256; // boxes
  const error = allocate(layout.error.bytes);
  const struct = allocate(Math.max(...Object.values(layout).map((type) => ("size" in type ? type.bytes : 0))));
  const result = allocate(8); // the address of a list of chunks, and its length
  const scratch = allocate(Math.max(2 * PADDED_BLOCKS, BATCH * (layout.box.bytes + 1)));

  function check(returned) {
    refresh();
    if (returned) return returned;
    const message = error + layout.error.message;
    throw new CullbenchError(i32[error >> 2], new TextDecoder().decode(u8.subarray(message, u8.indexOf(0, message))));
  }

  function setInts(address, x, y, z) {
    i32[address >> 2] = x;
    i32[(address >> 2) + 1] = y;
    i32[(address >> 2) + 2] = z;
    return address;
  }

  /** Fills in the shared struct, which starts with its size, from members that are 32-bit. */
  function sized(type, members) {
    u8.fill(0, struct, struct + type.bytes);
    for (const [name, value] of Object.entries({ size: type.bytes, ...members })) {
      i32.set([value].flat(), (struct + type[name]) >> 2);
    }
    return struct;
  }

  function copyShorts(address, values, count, name) {
    if (!values) return 0;
    requireLength(values, count, name);
    u16.set(values.length > count ? values.slice(0, count) : values, address >> 1);
    return address;
  }

  function copyDoubles(address, values, first, count) {
    requireLength(values, first + count, "an array of numbers");
    for (let i = 0; i < count; i++) f64[(address >> 3) + i] = values[first + i];
    return address;
  }

  /** Make one for each view, and set it each frame. */
  class Camera {
    handle = allocate(layout.camera.bytes + layout.lens.bytes);

    get #lens() {
      return live(this.handle, "camera") + layout.camera.bytes;
    }

    /** Takes effect when the pose or the matrices are next set. */
    setLens(fov, widthPx, heightPx, distance) {
      f64[this.#lens >> 3] = fov;
      setInts(this.#lens + layout.lens.width_px, widthPx, heightPx, distance);
    }

    /** From an array of x, y, z, yaw, pitch and roll: as six arguments, each would be boxed. */
    setPose(pose) {
      check(c.cb_camera_from_pose(this.handle, copyDoubles(scratch, pose, 0, 6), this.#lens, error));
    }

    /** With parallel rays, and a screen `height` blocks high. */
    setOrthographic(pose, height) {
      check(c.cb_camera_orthographic(this.handle, copyDoubles(scratch, pose, 0, 6), this.#lens, height, error));
    }

    /** For a mirror or a portal, once the rest is set: only the side that `normal` points to is drawn. */
    setNearPlane(normal, point) {
      check(c.cb_camera_set_near_plane(live(this.handle, "camera"), copyDoubles(scratch, normal, 0, 3), copyDoubles(scratch + 24, point, 0, 3), error));
    }

    /** Once the rest is set: the range reaches `blocks` from the eye. 0 is 16 times the distance. */
    setRange(shape, blocks = 0) {
      check(c.cb_camera_set_range(live(this.handle, "camera"), shape, blocks, error));
    }

    /** Both matrices have 16 numbers, column by column. */
    setMatrices(view, projection, clipDepth) {
      copyDoubles(scratch, view, 0, 16);
      copyDoubles(scratch + 128, projection, 0, 16);
      check(c.cb_camera_from_matrices(this.handle, scratch, scratch + 128, clipDepth, this.#lens, error));
    }

    destroy() {
      c.free(this.handle);
      this.handle = 0;
    }
  }

  function take(prepared, scene) {
    if (prepared.scene !== scene) throw new Error("the chunk was prepared by another scene");
    const handle = live(prepared.handle, "prepared chunk");
    prepared.handle = 0;
    return handle;
  }

  class Scene {
    handle = 0;

    constructor(spec, maxDistance, trustsBorders = false) {
      const bytes = new TextEncoder().encode(spec);
      const text = allocate(bytes.length + 1);
      u8.set(bytes, text);
      this.handle = c.cb_scene_create(sized(layout.scene_setup, { max_distance: maxDistance, spec: text, trusts_borders: trustsBorders ? 1 : 0 }), error);
      c.free(text);
      check(this.handle);
    }

    get #scene() {
      return live(this.handle, "scene");
    }

    /**
     * There are 256 rows each of opaque and drawn blocks, and 16 for each of the six borders in turn.
     * A null array is all zeroes. Lists give `handle` back. Commit or discard the result, once.
     */
    prepareRows(x, y, z, opaque, drawn, borders, overhang = 0, hasEntity = false, handle = 0) {
      const rows = copyShorts(scratch + 1024, borders, 96, "borders");
      sized(layout.chunk_rows, {
        pos: [x, y, z],
        opaque: copyShorts(scratch, opaque, 256, "opaque"),
        drawn: copyShorts(scratch + 512, drawn, 256, "drawn"),
        borders: [0, 1, 2, 3, 4, 5].map((side) => rows && rows + 32 * side),
        handle: halves(handle),
      });
      f32[(struct + layout.chunk_rows.overhang) >> 2] = overhang;
      u8[struct + layout.chunk_rows.has_entity] = hasEntity ? 1 : 0;
      return { scene: this, handle: check(c.cb_scene_prepare_rows(this.#scene, struct, error)) };
    }

    /**
     * Block x, y, z, each from -1 to 16, is at ids[((y + 1) * 18 + z + 1) * 18 + x + 1]. For each
     * id, the tables have a BlockClass, and optionally an overhang, and 1 if it has no faces toward its
     * own kind.
     */
    prepareBlocks(x, y, z, ids, classes, overhangs = null, hasEntity = false, seamless = null, handle = 0) {
      const scene = this.#scene;
      const count = classes.length;
      const strides = [1, 18 * 18, 18];
      requireLength(ids, PADDED_BLOCKS, "ids");
      if (overhangs) requireLength(overhangs, count, "overhangs");
      if (seamless) requireLength(seamless, count, "seamless");
      const handleHalves = halves(handle);
      const tables = allocate(6 * count + 1);
      if (overhangs) f32.set(overhangs.slice(0, count), tables >> 2);
      u8.set(classes, tables + 4 * count);
      if (seamless) u8.set(seamless.slice(0, count), tables + 5 * count);
      const first = copyShorts(scratch, ids, PADDED_BLOCKS, "ids") + 2 * (1 + 18 + 18 * 18);
      sized(layout.chunk_blocks, {
        pos: [x, y, z],
        blocks: first,
        borders: strides.flatMap((stride) => [first - 2 * stride, first + 32 * stride]),
        classes: tables + 4 * count,
        overhangs: overhangs ? tables : 0,
        id_count: count,
        id_bytes: 2,
        strides,
        seamless: seamless ? tables + 5 * count : 0,
        handle: handleHalves,
      });
      u8[struct + layout.chunk_blocks.has_entity] = hasEntity ? 1 : 0;
      const prepared = c.cb_scene_prepare_blocks(scene, struct, error);
      c.free(tables);
      return { scene: this, handle: check(prepared) };
    }

    commit(prepared) {
      check(c.cb_scene_commit(this.#scene, take(prepared, this), error));
    }

    discard(prepared) {
      c.cb_scene_discard(this.#scene, take(prepared, this));
    }

    invalidate(x, y, z, stillHides) {
      check(c.cb_scene_invalidate(this.#scene, setInts(struct, x, y, z), stillHides ? 1 : 0, error));
    }

    remove(x, y, z) {
      c.cb_scene_remove(this.#scene, setInts(struct, x, y, z));
      refresh();
    }

    reset() {
      c.cb_scene_reset(this.#scene);
      refresh();
    }

    setDistance(maxDistance) {
      check(c.cb_scene_set_distance(this.#scene, maxDistance, error));
    }

    /** A BigInt. */
    get revision() {
      return c.cb_scene_revision(this.#scene);
    }

    get memoryBytes() {
      return c.cb_scene_memory(this.#scene);
    }

    /** Also ends the scene's views. */
    destroy() {
      c.cb_scene_destroy(this.handle);
      this.handle = 0;
    }
  }

  /** Chunks in the memory of a view or a shadow, which refills the same list each frame. */
  class ChunkList {
    length = 0;
    #first = 0;
    #handles = 0;
    #floors = 0;
    #owner;
    #findHandles;

    constructor(owner, findHandles) {
      this.#owner = owner;
      this.#findHandles = findHandles;
    }

    /** Takes the list that a call has left in `result`. */
    fill(succeeded, floors = 0) {
      this.length = 0;
      check(succeeded);
      this.#first = i32[result >> 2] >> 2;
      this.#handles = this.#findHandles(this.#owner.handle) >> 2;
      this.#floors = floors;
      this.length = i32[(result >> 2) + 1];
      return this;
    }

    #checked(i) {
      live(this.#owner.handle, "list");
      if (!(i >= 0 && i < this.length)) throw new RangeError(`no chunk ${i}`);
      return i;
    }

    #coordinate(i, axis) {
      return i32[this.#first + 3 * this.#checked(i) + axis];
    }

    /** The handle that chunk i was prepared with. */
    handle(i) {
      const at = this.#handles + 2 * this.#checked(i);
      return (i32[at] >>> 0) + i32[at + 1] * 2 ** 32;
    }

    /** No face of a block under this height in chunk i can be seen. */
    floor(i) {
      this.#checked(i);
      return this.#floors && u8[this.#floors + i];
    }

    x(i) { return this.#coordinate(i, 0); }
    y(i) { return this.#coordinate(i, 1); }
    z(i) { return this.#coordinate(i, 2); }
  }

  /** What views and shadows share. */
  class Pass {
    #parent;
    #handle;
    #test;

    constructor(parent, handle, test, findHandles) {
      this.chunks = new ChunkList(this, findHandles);
      this.#parent = parent;
      this.#handle = check(handle);
      this.#test = test;
    }

    get handle() {
      return this.#parent.handle && this.#handle;
    }

    /** A box is six numbers: its least x, y and z, then its greatest. Sets kept[i] to 0 or 1. */
    testBoxes(boxes, count, kept) {
      requireLength(kept, count, "kept");
      const answers = scratch + BATCH * layout.box.bytes;
      for (let first = 0; first < count; first += BATCH) {
        const size = Math.min(BATCH, count - first);
        this.#test(live(this.handle, "view or shadow"), copyDoubles(scratch, boxes, 6 * first, 6 * size), size, answers);
        for (let i = 0; i < size; i++) kept[first + i] = u8[answers + i];
      }
    }

    destroy() {
      this.#handle = 0;
    }
  }

  class View extends Pass {
    constructor(scene) {
      super(scene, c.cb_view_create(live(scene.handle, "scene"), error), c.cb_view_test_boxes, c.cb_view_handles);
    }

    /** The chunks to draw, from front to back. */
    cull(camera) {
      return this.chunks.fill(c.cb_view_cull(live(this.handle, "view"), live(camera.handle, "camera"), result, result + 4, error), c.cb_view_floors(this.handle));
    }

    /** For reuse=ahead. There is no other thread, so call it when the page is idle. */
    runJobs() {
      for (let job; (job = c.cb_view_take_job(live(this.handle, "view"))); ) c.cb_job_run(job);
      refresh();
    }

    /** The chunks that may be seen from anywhere in the box `eyes`, and likewise for `count` boxes. */
    cullRegion(eyes, distance, boxes = [], count = 0, visible = []) {
      requireLength(visible, count, "visible");
      const copies = allocate(count * (layout.box.bytes + 1) + 1);
      const answers = copies + count * layout.box.bytes;
      try {
        sized(layout.region_query, { distance, boxes: copyDoubles(copies, boxes, 0, 6 * count), box_count: count, visible: answers });
        copyDoubles(struct + layout.region_query.eyes, eyes, 0, 6);
        this.chunks.fill(c.cb_view_cull_region(live(this.handle, "view"), struct, result, result + 4, error));
        for (let i = 0; i < count; i++) visible[i] = u8[answers + i];
        return this.chunks;
      } finally {
        c.free(copies);
      }
    }

    reset() {
      c.cb_view_reset(live(this.handle, "view"));
      refresh();
    }

    /** Also ends the view's shadows. */
    destroy() {
      if (this.handle) c.cb_view_destroy(this.handle);
      super.destroy();
    }
  }

  // Every shadow copies its receivers here. It grows only for a longer array than ever before.
  let receivers = 0;
  let receiverRoom = 0;

  class Shadow extends Pass {
    constructor(view) {
      super(view, c.cb_shadow_create(live(view.handle, "view"), error), c.cb_shadow_test_boxes, c.cb_shadow_handles);
    }

    /**
     * The casters for the view's last result and for any other boxes, nearest the sun first. `sun` is
     * an array: x, y and z toward the sun, the filter's radius, and the cascade's two depths, or 0.
     */
    cull(sun, boxes = null, count = 0) {
      if (boxes && boxes.length > receiverRoom) {
        const room = allocate(8 * boxes.length);
        c.free(receivers);
        receivers = room;
        receiverRoom = boxes.length;
      }
      copyDoubles(scratch + layout.sun.toward, sun, 0, 6);
      i32[scratch >> 2] = layout.sun.bytes;
      i32[(scratch + layout.sun.receivers) >> 2] = count && copyDoubles(receivers, boxes, 0, 6 * count);
      i32[(scratch + layout.sun.receiver_count) >> 2] = count;
      return this.chunks.fill(c.cb_shadow_cull(live(this.handle, "shadow"), scratch, result, result + 4, error));
    }

    destroy() {
      if (this.handle) c.cb_shadow_destroy(this.handle);
      super.destroy();
    }
  }

  return { Scene, View, Shadow, Camera };
}
