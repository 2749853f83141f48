//! Turns bytes into calls of the C interface, good and bad, and checks that the device comes through them: no error, no
//! panic, no validation message, and a right frame afterwards. `tests/robustness` runs it on seeded bytes.
//!
//! Every `unsafe` block here calls an export. The library checks handles; other pointers are to live memory, of at
//! least the length that is given with them.

mod drawing;
mod input;
mod resources;

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use FNA3D::abi::*;
use input::Input;

/// More than any texture or buffer that a sequence can make.
const DATA_BYTES: usize = 1 << 20;
const SIDE: i32 = 16;

macro_rules! call {
    ($game:expr, $function:ident $(, $argument:expr)* $(,)?) => {{
        #[allow(unused_unsafe, reason = "exports that read no pointer are safe")]
        // SAFETY: see the module `calls`.
        let result = unsafe { $function($game.device $(, $argument)*) };
        result
    }};
}
use call;

static TROUBLE: Mutex<Vec<String>> = Mutex::new(Vec::new());

unsafe extern "C-unwind" fn on_message(text: *const c_char) {
    // SAFETY: the library passes a C string.
    let message = unsafe { CStr::from_ptr(text) }.to_string_lossy();
    // Where the library has warned that it cannot mask one target alone, validation says the same.
    static HAS_WARNED: AtomicBool = AtomicBool::new(false);
    let has_warned = HAS_WARNED.fetch_or(message.contains("independent"), Ordering::Relaxed);
    if has_warned && message.contains("not written by fragment shader") {
        return;
    }
    if message.contains("validation") || message.contains("a bug in fnavk") {
        TROUBLE.lock().unwrap().push(message.into());
    }
}

unsafe extern "C-unwind" fn on_error(text: *const c_char) {
    // SAFETY: the library passes a C string.
    TROUBLE.lock().unwrap().push(unsafe { CStr::from_ptr(text) }.to_string_lossy().into());
}

#[derive(Clone, Copy, Default)]
struct Texture {
    raw: *mut FNA3D_Texture,
    /// 2D, cube or volume.
    kind: usize,
    format: i32,
    size: [i32; 3],
    levels: i32,
}

#[derive(Clone, Copy, Default)]
struct Target {
    binding: FNA3D_RenderTargetBinding,
    depth: *mut FNA3D_Renderbuffer,
}

/// What a sequence has made, disposed or not.
#[derive(Default)]
struct Made {
    textures: Vec<Texture>,
    targets: Vec<Target>,
    /// Vertex buffers and index buffers, with their sizes.
    buffers: [Vec<(*mut FNA3D_Buffer, i32)>; 2],
    effects: Vec<*mut FNA3D_Effect>,
    queries: Vec<*mut FNA3D_Query>,
    /// Streams may be bound that have no end, so that a huge draw would be valid and take hours.
    has_endless_streams: bool,
}

pub struct Game {
    device: *mut FNA3D_Device,
    effect_code: Vec<Vec<u8>>,
    /// Sequences get only its clones, so that the known frame's pipeline is compiled once.
    green: *mut FNA3D_Effect,
    written: Vec<f32>,
    read: Vec<u8>,
    made: Made,
}

fn parameters() -> FNA3D_PresentationParameters {
    FNA3D_PresentationParameters { back_buffer_width: SIDE, back_buffer_height: SIDE, ..Default::default() }
}

impl Game {
    /// Takes over the log hooks.
    pub fn start() -> Self {
        // SAFETY: see the module.
        let device = unsafe {
            FNA3D_HookLogFunctions(Some(on_message), Some(on_message), Some(on_error));
            FNA3D_CreateDevice(&mut parameters(), 1)
        };
        assert_no_trouble();
        let written = Vec::from_iter((0..DATA_BYTES / 4).map(|index| (index * 7 % 11) as f32 / 5.0 - 1.0));
        let (effect_code, read) = (resources::effects(), vec![0; DATA_BYTES]);
        let mut game = Self { device, effect_code, green: null_mut(), written, read, made: Made::default() };
        game.green = game.load_effect(0);
        game
    }

    /// Returns the draws that reached Vulkan since the start.
    pub fn play(&mut self, bytes: &[u8]) -> u64 {
        self.draw_known_frame();
        let mut input = Input(bytes);
        while !input.0.is_empty() {
            self.step(&mut input);
        }
        self.dispose_everything();
        self.draw_known_frame();
        call!(self, FNA3D_ReadBackbuffer, 0, 0, SIDE, SIDE, self.read.as_mut_ptr().cast(), DATA_BYTES as i32);
        self.dispose_everything();
        assert_no_trouble();
        let pixels = &self.read[..(4 * SIDE * SIDE) as usize];
        assert!(pixels.chunks(4).all(|pixel| pixel == [0, 255, 0, 255]), "the next frame is wrong: {pixels:?}");
        let mut counters = FNAVK_Counters::default();
        call!(self, FNAVK_GetCounters, &mut counters);
        counters.vulkan_draws
    }

    fn step(&mut self, input: &mut Input) {
        match input.below(32) {
            0 => self.create_texture(input),
            1 => self.create_target(input),
            2 => self.create_buffer(input),
            3 => self.create_effect(input),
            4 => self.dispose(input),
            5 | 6 => self.transfer_texels(input),
            7..=9 => self.transfer_buffer(input),
            10 | 11 => self.bind_targets(input),
            12 => self.clear(input),
            13 => self.bind_streams(input),
            14 | 15 => self.apply_effect(input),
            16 | 17 => self.bind_texture(input),
            18 | 19 => self.set_state(input),
            20 | 21 => self.query(input),
            22 => self.use_backbuffer(input),
            _ => self.draw(input),
        }
    }

    fn written(&mut self, input: &mut Input) -> *mut c_void {
        if input.byte() == 255 { null_mut() } else { self.written.as_mut_ptr().cast() }
    }

    fn query(&mut self, input: &mut Input) {
        let query = input.recent(&self.made.queries);
        match input.below(8) {
            0 => self.made.queries.push(call!(self, FNA3D_CreateQuery)),
            1 | 2 => call!(self, FNA3D_QueryBegin, query),
            3..=5 => call!(self, FNA3D_QueryEnd, query),
            6 => _ = call!(self, FNA3D_QueryComplete, query),
            _ => assert!(call!(self, FNA3D_QueryPixelCount, query) >= 0),
        }
    }

    fn use_backbuffer(&mut self, input: &mut Input) {
        let ((x, w), (y, h)) = (input.span(SIDE), input.span(SIDE));
        match input.below(4) {
            0 => call!(self, FNA3D_ReadBackbuffer, x, y, w, h, self.read.as_mut_ptr().cast(), DATA_BYTES as i32),
            1 => {
                let mut parameters = FNA3D_PresentationParameters {
                    // The largest backbuffer would stand in for a huge one.
                    back_buffer_width: input.up_to(40).min(64),
                    back_buffer_height: input.up_to(40).min(64),
                    back_buffer_format: input.up_to(26),
                    multi_sample_count: input.up_to(4),
                    depth_stencil_format: input.up_to(3),
                    presentation_interval: input.up_to(3),
                    ..parameters()
                };
                call!(self, FNA3D_ResetBackbuffer, &mut parameters);
            }
            _ => call!(self, FNA3D_SwapBuffers, &mut FNA3D_Rect { x, y, w, h }, null_mut(), null_mut()),
        }
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            call!(self, FNA3D_DestroyDevice);
            assert_no_trouble();
        }
    }
}

fn assert_no_trouble() {
    let trouble = std::mem::take(&mut *TROUBLE.lock().unwrap());
    assert!(trouble.is_empty(), "{}", trouble[0]);
}
