//! Drives the library through its C interface, as FNA would.
//!
//! ```ignore
//! #[test]
//! fn a_quad_covers_its_pixels() {
//!     on_gpu(|gpu| {
//!         gpu.clear(BLUE);
//!         gpu.fill(rect(2, 2, 4, 4), RED);
//!         gpu.backbuffer().assert_only(rect(2, 2, 4, 4), RED, BLUE);
//!     });
//! }
//! ```
//!
//! Every test runs in a process of its own ([`on_gpu`], [`isolated`], [`Process`]), and fails on any warning, error or
//! validation message that it has not taken from [`log`]. Handles are plain copies and are not disposed on drop.

#![allow(dead_code, reason = "a toolbox: which helpers are used depends on the platform's tests")]

mod buffers;
mod device;
mod drawing;
mod effects;
pub mod heap;
pub mod log;
mod picture;
mod process;
mod sprites;
mod states;
mod targets;
pub mod texels;
mod textures;

pub use FNA3D::abi::*;
pub use FNA3D::xna::{
    AddressMode, Blend, BlendFunction, CompareFunction, CullMode, DepthFormat, Enumerated, FillMode, IndexSize,
    PrimitiveType, SetDataOptions, StencilOperation, SurfaceFormat, TextureFilter, TextureKind, Usage, VertexFormat,
};
pub use fnavk_test_layer::{Fault, Layer, vk};
pub use {
    buffers::*, device::*, drawing::*, effects::*, picture::*, process::*, sprites::*, states::*, targets::*,
    textures::*,
};

/// Calls an export with the device as its first argument: `call!(gpu, FNA3D_SetReferenceStencil, 3)`.
macro_rules! call {
    ($gpu:expr, $function:ident $(, $argument:expr)* $(,)?) => {{
        #[allow(unused_unsafe, reason = "exports that read no pointer are safe")]
        // SAFETY: handles are checked by the library. The test passes null or live memory for every other pointer.
        let result = unsafe { FNA3D::abi::$function($gpu.raw $(, $argument)*) };
        result
    }};
}
pub(crate) use call;

/// Lets threads share types whose only pointers are the library's handles.
macro_rules! shareable {
    ($($name:ty),*) => {$(
        // SAFETY: the library takes its handles on any thread.
        unsafe impl Send for $name {}
        // SAFETY: as above.
        unsafe impl Sync for $name {}
    )*};
}
shareable!(Gpu, Texture, Target, DepthBuffer, Buffer, Effect, Query);

/// The C interface takes its inputs through mutable pointers, and does not write them.
pub fn input<T, U>(data: &[T]) -> *mut U {
    data.as_ptr().cast_mut().cast()
}
