//! What a plug-in needs of cullbench.h, which describes each member. Later releases add members only at the ends of
//! these structs, so each may stop early. The host reads `size` to see how much of the table there is.
#![allow(non_camel_case_types, dead_code)]

use std::os::raw::{c_char, c_void};

pub const CB_TABLE_VERSION: u32 = 2;
pub const CB_OPTION_SWITCH: u32 = 0;
pub const CB_OPTION_INTEGER: u32 = 1;
pub const CB_OPTION_REAL: u32 = 2;
pub const CB_OPTION_CHOICE: u32 = 3;
pub const CB_OPTION_TEXT: u32 = 4;
pub const CB_RANGE_CUBE: u32 = 0;
pub const CB_RANGE_CYLINDER: u32 = 1;
pub const CB_RANGE_SPHERE: u32 = 2;

#[repr(C)]
pub struct cb_error {
    pub status: u32,
    pub message: [c_char; 2048],
}

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct cb_chunk_pos {
    pub x: i32,
    pub y: i32,
    pub z: i32,
}

#[repr(C)]
pub struct cb_box {
    pub min: [f64; 3],
    pub max: [f64; 3],
}

#[repr(C)]
pub struct cb_snapshot {
    pub pos: cb_chunk_pos,
    pub has_entity: bool,
    pub has_faces: bool,
    pub opaque_count: u16,
    pub clear_count: u16,
    pub opaque: [u16; 256],
    pub clear: [u16; 256],
    pub faces: [[u16; 256]; 6],
    pub surface: [u16; 256],
    pub border: [[u16; 16]; 6],
}

#[repr(C)]
pub struct cb_camera {
    pub eye: [f64; 3],
    pub right: [f64; 3],
    pub up: [f64; 3],
    pub forward: [f64; 3],
    pub tan_half_x: f64,
    pub tan_half_y: f64,
    pub near_plane: f64,
    pub width_px: i32,
    pub height_px: i32,
    pub distance: i32,
    pub chunk: cb_chunk_pos,
    pub near_normal: [f64; 3],
    pub kind: u32,
    pub range: u32,
    pub range_blocks: f64,
}

#[repr(C)]
pub struct cb_option {
    pub key: *const c_char,
    pub r#type: u32,
    pub fallback: *const c_char,
    pub help: *const c_char,
    pub min: f64,
    pub max: f64,
    pub choices: *const c_char,
}

#[repr(C)]
pub struct cb_option_value {
    pub text: *const c_char,
    pub number: f64,
    pub given: bool,
}

#[repr(C)]
pub struct cb_culler_setup {
    pub values: *const cb_option_value,
    pub isa: u32,
    pub max_distance: i32,
    pub host: *mut c_void,
    pub run_job: *const c_void,
    pub user: *mut c_void,
    pub bounds: *const cb_chunk_pos,
}

#[repr(C)]
pub struct cb_culler_traits {
    pub lossy: bool,
    pub background: bool,
    pub isa: u32,
    pub range: u32,
    pub range_blocks: f64,
}

#[repr(C)]
pub struct cb_cull_request {
    pub camera: *const cb_camera,
    pub frame: u64,
    pub dropped: *const u64,
    pub now_ns: extern "C" fn() -> u64,
}

#[repr(C)]
pub struct cb_cull_result {
    pub chunks: *mut cb_chunk_pos,
    pub count: usize,
    pub stage_ns: *mut u64,
    pub counters: *mut u64,
    pub main_ns: u64,
}

#[repr(C)]
pub struct cb_culler_table {
    pub size: u32,
    pub version: u32,
    pub name: *const c_char,
    pub summary: *const c_char,
    pub options: *const cb_option,
    pub stages: *const *const c_char,
    pub counters: *const *const c_char,
    pub create: unsafe extern "C" fn(*const cb_culler_setup, *mut cb_error) -> *mut c_void,
    pub destroy: unsafe extern "C" fn(*mut c_void),
    pub describe: Option<unsafe extern "C" fn(*const c_void, *mut cb_culler_traits)>,
    pub reset: Option<unsafe extern "C" fn(*mut c_void)>,
    pub prepare: unsafe extern "C" fn(*const c_void, *const cb_snapshot, *mut *mut c_void) -> bool,
    pub discard: unsafe extern "C" fn(*const c_void, *mut c_void),
    pub commit: unsafe extern "C" fn(*mut c_void, cb_chunk_pos, *mut c_void, bool) -> bool,
    pub invalidate: unsafe extern "C" fn(*mut c_void, cb_chunk_pos, bool) -> bool,
    pub remove: unsafe extern "C" fn(*mut c_void, cb_chunk_pos),
    pub cull: unsafe extern "C" fn(*mut c_void, *const cb_cull_request, *mut cb_cull_result),
    pub test_boxes: Option<unsafe extern "C" fn(*const c_void, *const cb_box, usize, *mut u8)>,
    pub debug: Option<unsafe extern "C" fn(*mut c_void, *mut c_void) -> bool>,
}

// Nothing writes to a table, or to what it points to.
unsafe impl Sync for cb_culler_table {}

impl cb_camera {
    /// Whether the chunk is in the cube that holds the range. The host drops those outside a round one.
    pub fn in_range(&self, pos: cb_chunk_pos) -> bool {
        let (c, d) = (self.chunk, self.distance);
        (pos.x - c.x).abs() <= d && (pos.y - c.y).abs() <= d && (pos.z - c.z).abs() <= d
    }
}

impl cb_cull_request {
    /// # Safety
    /// The request is the host's, and the chunk is in range.
    pub unsafe fn already_dropped(&self, pos: cb_chunk_pos) -> bool {
        let (c, d) = ((*self.camera).chunk, (*self.camera).distance);
        let side = 2 * d + 1;
        let index = (((pos.y - c.y + d) * side + pos.z - c.z + d) * side + pos.x - c.x + d) as usize;
        !self.dropped.is_null() && *self.dropped.add(index / 64) >> (index % 64) & 1 == 1
    }
}
