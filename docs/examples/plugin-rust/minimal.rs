//! plugin.c in Rust: a list of chunks, and a test of each against the frustum.
//!
//!     rustc --edition 2021 -O -C panic=abort --crate-type cdylib minimal.rs -o minimal.so
//!     cullbench run SCENE --culler plugin:file=./minimal.so,margin=4
//!
//! A panic must not unwind into C. With panic=abort, cullbench reports it as this culler's crash.
mod cullbench;

use cullbench::*;
use std::os::raw::{c_char, c_void};
use std::ptr::{null, null_mut};

struct Minimal {
    margin: f64,
    chunks: Vec<cb_chunk_pos>, // the drawable ones, sorted
}

unsafe extern "C" fn create(setup: *const cb_culler_setup, _error: *mut cb_error) -> *mut c_void {
    Box::into_raw(Box::new(Minimal { margin: (*(*setup).values).number, chunks: Vec::new() })).cast()
}

unsafe extern "C" fn destroy(state: *mut c_void) {
    drop(Box::from_raw(state.cast::<Minimal>()));
}

/// A real culler boxes a chunk's occluders here, and drops them in `discard` or after `commit`. Any thread may run
/// those two during any other call, so what they read must not be borrowed mutably, as all of `Minimal` is below.
unsafe extern "C" fn prepare(_state: *const c_void, _snapshot: *const cb_snapshot, data: *mut *mut c_void) -> bool {
    *data = null_mut();
    true
}

unsafe extern "C" fn discard(_state: *const c_void, _data: *mut c_void) {}

unsafe extern "C" fn commit(state: *mut c_void, pos: cb_chunk_pos, _data: *mut c_void, drawable: bool) -> bool {
    let chunks = &mut (*state.cast::<Minimal>()).chunks;
    match (chunks.binary_search(&pos), drawable) {
        (Err(at), true) => chunks.insert(at, pos),
        (Ok(at), false) => {
            chunks.remove(at);
        }
        _ => {}
    }
    true
}

/// A chunk that has changed is drawable until its next commit.
unsafe extern "C" fn invalidate(state: *mut c_void, pos: cb_chunk_pos, _still_hides: bool) -> bool {
    commit(state, pos, null_mut(), true)
}

unsafe extern "C" fn remove(state: *mut c_void, pos: cb_chunk_pos) {
    commit(state, pos, null_mut(), false);
}

/// Whether a cube around the chunk's centre reaches inside all four sides of the frustum.
fn in_frustum(camera: &cb_camera, pos: cb_chunk_pos, half_size: f64) -> bool {
    let centre = [pos.x, pos.y, pos.z].map(|chunk| 16.0 * f64::from(chunk) + 8.0);
    let inside = |across: &[f64; 3], slope: f64, sign: f64| {
        let reach = |axis: usize| {
            let normal = slope * camera.forward[axis] + sign * across[axis];
            normal * (centre[axis] - camera.eye[axis]) + normal.abs() * half_size
        };
        reach(0) + reach(1) + reach(2) >= 0.0
    };
    [1.0, -1.0].iter().all(|&sign| inside(&camera.right, camera.tan_half_x, sign) && inside(&camera.up, camera.tan_half_y, sign))
}

unsafe extern "C" fn cull(state: *mut c_void, request: *const cb_cull_request, result: *mut cb_cull_result) {
    let (this, request, result) = (&*state.cast::<Minimal>(), &*request, &mut *result);
    let camera = &*request.camera;
    let start_ns = (request.now_ns)();
    for &pos in this.chunks.iter().filter(|&&pos| camera.in_range(pos) && !request.already_dropped(pos)) {
        *result.counters += 1;
        if in_frustum(camera, pos, 8.0 + this.margin) {
            *result.chunks.add(result.count) = pos;
            result.count += 1;
        }
    }
    *result.stage_ns = (request.now_ns)() - start_ns;
}

const fn text(with_zero: &'static str) -> *const c_char {
    with_zero.as_ptr().cast()
}

const NO_OPTION: cb_option = cb_option { key: null(), r#type: 0, fallback: null(), help: null(), min: 0.0, max: 0.0, choices: null() };
const OPTIONS: &[cb_option] = &[
    cb_option { key: text("margin\0"), r#type: CB_OPTION_REAL, fallback: text("0\0"), help: text("blocks added round each chunk\0"), max: 64.0, ..NO_OPTION },
    NO_OPTION,
];
const STAGES: &[*const c_char] = &[text("scan\0"), null()];
const COUNTERS: &[*const c_char] = &[text("chunks_scanned\0"), null()];

static TABLE: cb_culler_table = cb_culler_table {
    size: std::mem::size_of::<cb_culler_table>() as u32,
    version: CB_TABLE_VERSION,
    name: text("minimal\0"),
    summary: text("tests every chunk against the frustum\0"),
    options: OPTIONS.as_ptr(),
    stages: STAGES.as_ptr(),
    counters: COUNTERS.as_ptr(),
    create,
    destroy,
    describe: None,
    reset: None,
    prepare,
    discard,
    commit,
    invalidate,
    remove,
    cull,
    test_boxes: None,
    debug: None,
};

#[no_mangle]
pub extern "C" fn cullbench_plugin() -> *const cb_culler_table {
    &TABLE
}
