//! The device, its backbuffer and its queries.

use std::ffi::{CStr, c_char};
use std::ptr::null_mut;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::*;

/// The side of the default backbuffer.
pub const SIDE: i32 = 64;
/// All of the default backbuffer.
pub const WHOLE: Rect = rect(0, 0, SIDE, SIDE);

pub struct Gpu {
    pub raw: *mut FNA3D_Device,
    pub(super) viewport: Mutex<Rect>,
    pub(super) targets: Mutex<Vec<Target>>,
    pub(super) stock: [OnceLock<Effect>; Shader::COUNT],
    pub(super) user_vertices: OnceLock<Buffer>,
}

/// A headless `Color` backbuffer with depth and stencil.
pub fn parameters(width: i32, height: i32) -> FNA3D_PresentationParameters {
    FNA3D_PresentationParameters {
        back_buffer_width: width,
        back_buffer_height: height,
        depth_stencil_format: DepthFormat::D24S8 as i32,
        ..Default::default()
    }
}

impl Gpu {
    pub fn new() -> Self {
        Self::with(parameters(SIDE, SIDE))
    }

    /// A validated device with [`OPAQUE`], [`NO_DEPTH`] and [`SOLID`] states.
    pub fn with(parameters: FNA3D_PresentationParameters) -> Self {
        let gpu = Self::try_create(parameters, true).expect("a Vulkan device");
        assert!(gpu.capabilities().validation != 0, "the tests need the Khronos validation layer");
        gpu
    }

    /// As [`Gpu::with`], with these names added to `FNAVK_DISABLE`. The test is isolated, and has no other device.
    pub fn without(names: &str, parameters: FNA3D_PresentationParameters) -> Self {
        // SAFETY: with no device, no other thread is running; and a new device's threads do not read the environment.
        let disable = |names: &str| unsafe { std::env::set_var("FNAVK_DISABLE", names) };
        let outer = std::env::var("FNAVK_DISABLE").unwrap_or_default();
        disable(&format!("{outer},{names}"));
        let gpu = Self::with(parameters);
        disable(&outer);
        gpu
    }

    pub fn try_create(mut parameters: FNA3D_PresentationParameters, debug: bool) -> Option<Self> {
        // SAFETY: the parameters outlive the call.
        let raw = unsafe { FNA3D_CreateDevice(&mut parameters, debug.into()) };
        let gpu = (!raw.is_null()).then(|| Self {
            raw,
            viewport: Mutex::default(),
            targets: Mutex::default(),
            stock: Default::default(),
            user_vertices: OnceLock::new(),
        })?;
        gpu.set_blend(OPAQUE);
        gpu.set_depth_stencil(NO_DEPTH);
        gpu.set_rasterizer(SOLID);
        gpu.cover(gpu.backbuffer_area());
        Some(gpu)
    }

    pub fn reset(&self, mut parameters: FNA3D_PresentationParameters) {
        call!(self, FNA3D_ResetBackbuffer, &mut parameters);
        self.cover(self.backbuffer_area());
    }

    /// Ends the frame without a window.
    pub fn swap(&self) {
        call!(self, FNA3D_SwapBuffers, null_mut(), null_mut(), null_mut());
    }

    /// Waits for everything so far, by reading a pixel.
    pub fn finish(&self) {
        self.read_backbuffer(rect(0, 0, 1, 1));
    }

    pub fn backbuffer_area(&self) -> Rect {
        let mut area = Rect::default();
        call!(self, FNA3D_GetBackbufferSize, &mut area.w, &mut area.h);
        area
    }

    pub fn backbuffer_format(&self) -> SurfaceFormat {
        SurfaceFormat::from_raw(call!(self, FNA3D_GetBackbufferSurfaceFormat)).expect("a surface format")
    }

    pub fn read_backbuffer(&self, Rect { x, y, w, h }: Rect) -> Vec<u8> {
        let mut bytes = vec![UNWRITTEN; texels::length(self.backbuffer_format(), [w, h, 1])];
        call!(self, FNA3D_ReadBackbuffer, x, y, w, h, bytes.as_mut_ptr().cast(), bytes.len() as i32);
        bytes
    }

    pub fn backbuffer(&self) -> Picture {
        let area = self.backbuffer_area();
        Picture::decode(self.backbuffer_format(), [area.w, area.h], &self.read_backbuffer(area))
    }

    pub fn capabilities(&self) -> FNAVK_Capabilities {
        // SAFETY: the structure is all integers.
        let mut capabilities = unsafe { std::mem::zeroed() };
        call!(self, FNAVK_GetCapabilities, &mut capabilities);
        capabilities
    }

    pub fn features(&self) -> Vec<String> {
        text_of(&self.capabilities().features).split_whitespace().map(String::from).collect()
    }

    pub fn has(&self, feature: &str) -> bool {
        self.features().iter().any(|name| name == feature)
    }

    /// Whether it is the lavapipe of Debian 12, whose rasteriser has faults of its own.
    pub fn is_old_lavapipe(&self) -> bool {
        text_of(&self.capabilities().device_name).starts_with("llvmpipe (LLVM 15")
    }

    pub fn can_sample(&self, format: SurfaceFormat) -> bool {
        self.capabilities().texture_formats >> format as u32 & 1 != 0
    }

    pub fn can_render(&self, format: SurfaceFormat) -> bool {
        self.capabilities().target_formats >> format as u32 & 1 != 0
    }

    /// Work that is still queued may be missing from them: call [`Gpu::finish`] first.
    pub fn counters(&self) -> FNAVK_Counters {
        let mut counters = FNAVK_Counters::default();
        call!(self, FNAVK_GetCounters, &mut counters);
        counters
    }

    pub fn query(&self) -> Query {
        Query { raw: call!(self, FNA3D_CreateQuery) }
    }

    /// Begins a query, draws, and ends it.
    pub fn measure(&self, query: Query, draw: impl FnOnce()) -> Query {
        call!(self, FNA3D_QueryBegin, query.raw);
        draw();
        call!(self, FNA3D_QueryEnd, query.raw);
        query
    }

    pub fn is_complete(&self, query: Query) -> bool {
        call!(self, FNA3D_QueryComplete, query.raw) != 0
    }

    /// Polls until the query is complete, as games do, and gives its count.
    pub fn pixel_count(&self, query: Query) -> i32 {
        let start = Instant::now();
        while !self.is_complete(query) {
            assert!(start.elapsed() < Duration::from_secs(60), "the query never completes");
            std::thread::sleep(Duration::from_micros(200));
        }
        call!(self, FNA3D_QueryPixelCount, query.raw)
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // A failed test may have left the GPU held, and its message matters more than the clean-up.
        if !std::thread::panicking() {
            call!(self, FNA3D_DestroyDevice);
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Query {
    pub raw: *mut FNA3D_Query,
}

pub fn text_of(field: &[c_char]) -> String {
    let text = CStr::from_bytes_until_nul(bytemuck::cast_slice(field)).expect("a terminated string");
    text.to_string_lossy().into_owned()
}
