//! The cases. `benches/scenes/Exports.cs` makes the same calls through FNA, under the same names.

use FNA3D::abi::*;
use FNA3D::xna::SurfaceFormat::{Color, Dxt5};
use anyhow::{Result, ensure};

use super::images::{self, Format};
use super::objects::Kind::{self, *};
use super::objects::{fill, load, read};
use super::rig::{Rig, SCREEN};
use crate::player::export;

pub struct Case {
    pub name: &'static str,
    /// Each size, which is a side or a number of bytes, and how many times a frame the case is repeated on it.
    pub inputs: &'static [(i32, usize)],
    /// Returns the microseconds for one repetition.
    pub run: fn(&mut Rig) -> Result<f64>,
}

const fn case(name: &'static str, inputs: &'static [(i32, usize)], run: fn(&mut Rig) -> Result<f64>) -> Case {
    Case { name, inputs, run }
}

// A large texture has ten times the texels of one of 512 by 512. A large buffer is ten times SpriteBatch's,
// and a large picture is ten of 256 by 256.
const FLAT: &[(i32, usize)] = &[(32, 100), (1600, 2)];
const CUBE: &[(i32, usize)] = &[(16, 20), (640, 2)];
const VOLUME: &[(i32, usize)] = &[(8, 100), (136, 2)];
const BUFFER: &[(i32, usize)] = &[(1024, 200), (2_000_000, 4)];
const PICTURE: &[(i32, usize)] = &[(4, 50), (32, 20), (800, 1)];
const SCREENS: &[(i32, usize)] = &[(256, 2), (1600, 2)];
const OBJECTS: &[(i32, usize)] = &[(1, 100), (1, 1000)];
const CALLS: &[(i32, usize)] = &[(1, 1000), (1, 10_000)];

const PLAIN: Kind = Target { samples: 0, has_depth: false, has_mips: false };
const WITH_DEPTH: Kind = Target { samples: 0, has_depth: true, has_mips: false };
const MULTISAMPLED: Kind = Target { samples: 4, has_depth: true, has_mips: false };
const MIPMAPPED: Kind = Target { samples: 0, has_depth: false, has_mips: true };

pub const CASES: &[Case] = &[
    case("texture-create", FLAT, |rig| load(rig, Texture(Color))),
    case("texture-fill", FLAT, |rig| fill(rig, Texture(Color))),
    case("texture-read", FLAT, |rig| read(rig, Texture(Color))),
    case("dxt-create", FLAT, |rig| load(rig, Texture(Dxt5))),
    case("cube-create", CUBE, |rig| load(rig, Cube)),
    case("cube-fill", CUBE, |rig| fill(rig, Cube)),
    case("cube-read", CUBE, |rig| read(rig, Cube)),
    case("volume-create", VOLUME, |rig| load(rig, Volume)),
    case("volume-fill", VOLUME, |rig| fill(rig, Volume)),
    case("volume-read", VOLUME, |rig| read(rig, Volume)),
    case("yuv-fill", FLAT, |rig| fill(rig, Yuv)),
    case("vertices-create", BUFFER, |rig| load(rig, Vertices { is_dynamic: false })),
    case("vertices-fill", BUFFER, |rig| fill(rig, Vertices { is_dynamic: false })),
    case("vertices-discard", BUFFER, |rig| fill(rig, Vertices { is_dynamic: true })),
    case("vertices-read", BUFFER, |rig| read(rig, Vertices { is_dynamic: false })),
    case("indices-create", BUFFER, |rig| load(rig, Indices { is_dynamic: false })),
    case("indices-fill", BUFFER, |rig| fill(rig, Indices { is_dynamic: false })),
    case("indices-discard", BUFFER, |rig| fill(rig, Indices { is_dynamic: true })),
    case("indices-read", BUFFER, |rig| read(rig, Indices { is_dynamic: false })),
    case("target-create", FLAT, |rig| load(rig, PLAIN)),
    case("depth-create", FLAT, |rig| load(rig, WITH_DEPTH)),
    case("multisample-create", FLAT, |rig| load(rig, MULTISAMPLED)),
    case("target-switch", FLAT, |rig| fill(rig, WITH_DEPTH)),
    case("multisample-resolve", FLAT, |rig| fill(rig, MULTISAMPLED)),
    case("mipmap-resolve", FLAT, |rig| fill(rig, MIPMAPPED)),
    case("target-read", FLAT, |rig| read(rig, PLAIN)),
    case("query-create", OBJECTS, |rig| load(rig, Query)),
    case("query-count", OBJECTS, |rig| read(rig, Query)),
    case("effect-create", OBJECTS, |rig| load(rig, Effect)),
    case("effect-clone", OBJECTS, |rig| load(rig, ClonedEffect)),
    case("effect-apply", CALLS, |rig| rig.time_frames(|rig, _| rig.draw())),
    case("pass-restore", CALLS, |rig| rig.time_frames(|rig, _| restore(rig))),
    case("setters", CALLS, |rig| rig.time_frames(setters)),
    case("getters", CALLS, |rig| rig.time_calls(getters)),
    case("backbuffer-read", SCREENS, read_backbuffer),
    case("backbuffer-reset", SCREENS, reset_backbuffer),
    case("png-load", PICTURE, |rig| images::load(rig, Format::Png, None)),
    case("png-load-scaled", PICTURE, |rig| images::load(rig, Format::Png, Some(rig.size / 2))),
    case("jpeg-load", PICTURE, |rig| images::load(rig, Format::Jpeg, None)),
    case("gif-load", PICTURE, |rig| images::load(rig, Format::Gif, None)),
    case("tga-load", PICTURE, |rig| images::load(rig, Format::Tga { is_packed: false }, None)),
    case("tga-rle-load", PICTURE, |rig| images::load(rig, Format::Tga { is_packed: true }, None)),
    case("qoi-load", PICTURE, |rig| images::load(rig, Format::Qoi, None)),
    case("png-save", PICTURE, |rig| images::save(rig, None)),
    case("jpeg-save", PICTURE, |rig| images::save(rig, Some(100))),
    case("device-create", &[(SCREEN, 1)], Rig::time_restart),
];

fn restore(rig: &mut Rig) {
    let effect = rig.pen.effect;
    export!(rig.FNA3D_BeginPassRestore(effect, &mut *rig.state_changes));
    export!(rig.FNA3D_EndPassRestore(effect));
}

/// The small pieces of state, each changed before a draw.
fn setters(rig: &mut Rig, index: usize) {
    let step = (index % 2) as i32;
    let side = SCREEN - step;
    export!(rig.FNA3D_SetViewport(&mut FNA3D_Viewport { w: side, h: side, max_depth: 1.0, ..<_>::default() }));
    export!(rig.FNA3D_SetScissorRect(&mut FNA3D_Rect { x: 0, y: 0, w: side, h: side }));
    export!(rig.FNA3D_SetBlendFactor(&mut FNA3D_Color { r: step as u8, g: 0, b: 0, a: 0 }));
    export!(rig.FNA3D_SetReferenceStencil(step));
    export!(rig.FNA3D_SetMultiSampleMask(-1));
    rig.draw();
}

fn getters(rig: &mut Rig) {
    let (mut first, mut second) = (0, 0);
    export!(rig.FNA3D_GetBackbufferSize(&mut first, &mut second));
    export!(rig.FNA3D_GetBackbufferSurfaceFormat());
    export!(rig.FNA3D_GetBackbufferDepthFormat());
    export!(rig.FNA3D_GetBackbufferMultiSampleCount());
    export!(rig.FNA3D_GetBlendFactor(&mut FNA3D_Color::default()));
    export!(rig.FNA3D_GetMultiSampleMask());
    export!(rig.FNA3D_GetReferenceStencil());
    export!(rig.FNA3D_GetMaxTextureSlots(&mut first, &mut second));
    export!(rig.FNA3D_GetMaxMultiSampleCount(Color as i32, 4));
    export!(rig.FNA3D_SupportsS3TC());
    export!(rig.FNA3D_SupportsHardwareInstancing());
}

fn read_backbuffer(rig: &mut Rig) -> Result<f64> {
    let (side, length) = (rig.size, rig.size.pow(2) * 4);
    let mut pixels = vec![0u8; length as usize];
    rig.reset(side)?;
    let time = rig.time_frames(|rig, _| {
        rig.clear(false);
        export!(rig.FNA3D_ReadBackbuffer(0, 0, side, side, pixels.as_mut_ptr().cast(), length));
    });
    let is_whole = has_last_pixel(rig, side);
    rig.reset(SCREEN).and(is_whole).and(time)
}

/// A library may keep drawing to a smaller surface where the window system does not resize it, which would be less work.
fn has_last_pixel(rig: &Rig, side: i32) -> Result<()> {
    let mut pixel = [0u8; 4];
    rig.clear(false);
    export!(rig.FNA3D_ReadBackbuffer(side - 1, side - 1, 1, 1, pixel.as_mut_ptr().cast(), 4));
    ensure!(pixel[..3] == [u8::MAX; 3], "the backbuffer is smaller than was asked for");
    Ok(())
}

/// Each reset changes the size, and is followed by a present, which is when a library may make its swapchain.
fn reset_backbuffer(rig: &mut Rig) -> Result<f64> {
    let mut step = 0;
    let time = rig.time(|rig| {
        (0..rig.count).try_for_each(|_| {
            step ^= 16;
            rig.reset(rig.size + step)?;
            rig.end_frame()
        })
    });
    let is_whole = has_last_pixel(rig, rig.size + step);
    rig.reset(SCREEN).and(is_whole).and(time)
}
