//! Creating, filling, reading and disposing each kind of object. Each repetition in a frame has an object of its own,
//! so that none of the work is dead. A draw follows each write, since OpenGL keeps what is never drawn from on the CPU.

use std::ffi::c_void;
use std::ptr::null_mut;

use FNA3D::abi::*;
use FNA3D::xna::{DepthFormat, SetDataOptions, SurfaceFormat};
use anyhow::{Result, ensure};

use super::rig::{Pen, Rig, SCREEN, assemble};
use crate::bench::workloads::definition::SPRITE_EFFECT;
use crate::player::export;

#[derive(Clone, Copy)]
pub enum Kind {
    Texture(SurfaceFormat),
    Cube,
    Volume,
    Yuv,
    Vertices {
        is_dynamic: bool,
    },
    Indices {
        is_dynamic: bool,
    },
    /// Filling it is binding it, clearing it, drawing, and resolving it.
    Target {
        samples: i32,
        has_depth: bool,
        has_mips: bool,
    },
    Query,
    Effect,
    ClonedEffect,
}

/// The planes of a video, or a target and its colour and depth buffers. Other kinds use only the first handle.
type Object = [*mut c_void; 3];

/// Disposes an object, creates the next, and fills it.
pub fn load(rig: &mut Rig, kind: Kind) -> Result<f64> {
    time(rig, kind, |rig, object, data| {
        kind.dispose(rig, *object);
        *object = kind.create(rig);
        kind.fill(rig, *object, data);
    })
}

pub fn fill(rig: &mut Rig, kind: Kind) -> Result<f64> {
    time(rig, kind, |rig, object, data| kind.fill(rig, *object, data))
}

/// What the GPU makes is made again after each read.
pub fn read(rig: &mut Rig, kind: Kind) -> Result<f64> {
    let mut result = vec![0; kind.length(rig.size)];
    let is_drawn = matches!(kind, Kind::Target { .. } | Kind::Query);
    let time = time(rig, kind, |rig, object, data| {
        kind.read(rig, *object, &mut result);
        if is_drawn {
            kind.fill(rig, *object, data);
        }
    })?;
    let wanted = if is_drawn { vec![u8::MAX; result.len()] } else { noise(result.len()) };
    ensure!(result == wanted, "the data that was read is wrong");
    Ok(time)
}

fn time(rig: &mut Rig, kind: Kind, mut step: impl FnMut(&mut Rig, &mut Object, &mut [u8])) -> Result<f64> {
    let (usual_pen, mut data) = (rig.pen, noise(kind.length(rig.size)));
    rig.pen.effect = rig.create_effect(&assemble(&kind.effect_source())?);
    let mut objects: Vec<Object> = (0..rig.count).map(|_| kind.create(rig)).collect();
    objects.iter().for_each(|&object| kind.fill(rig, object, &mut data));
    rig.end_frame()?;
    let time = rig.time_frames(|rig, index| step(rig, &mut objects[index], &mut data))?;
    objects.into_iter().for_each(|object| kind.dispose(rig, object));
    export!(rig.FNA3D_AddDisposeEffect(rig.pen.effect));
    rig.pen = usual_pen;
    rig.end_frame().map(|()| time)
}

/// It starts with zeros, which are safe to draw as vertices and as indices.
fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(1).fill(&mut bytes[length.min(256)..]);
    bytes
}

impl Kind {
    fn effect_source(self) -> String {
        let sampling =
            |declaration| SPRITE_EFFECT.replace("dcl_2d", declaration).replace("T0.xy", "T0").replace("t0.xy", "t0");
        match self {
            Self::Cube => sampling("dcl_cube"),
            Self::Volume => sampling("dcl_volume"),
            _ => SPRITE_EFFECT.to_owned(),
        }
    }

    /// The bytes of one call that fills or reads.
    fn length(self, size: i32) -> usize {
        let size = size as usize;
        match self {
            Self::Texture(format) => (size / format.block_side() as usize).pow(2) * format.block_bytes() as usize,
            Self::Cube | Self::Target { .. } => size.pow(2) * 4,
            Self::Volume => size.pow(3) * 4,
            Self::Yuv => size.pow(2) * 3 / 2,
            Self::Vertices { .. } | Self::Indices { .. } => size,
            Self::Query | Self::Effect | Self::ClonedEffect => 0,
        }
    }

    fn create(self, rig: &Rig) -> Object {
        let (size, mut object): (_, Object) = (rig.size, [null_mut(); 3]);
        object[0] = match self {
            Self::Texture(format) => export!(rig.FNA3D_CreateTexture2D(format as i32, size, size, 1, 0)).cast(),
            Self::Cube => export!(rig.FNA3D_CreateTextureCube(0, size, 1, 0)).cast(),
            Self::Volume => export!(rig.FNA3D_CreateTexture3D(0, size, size, size, 1)).cast(),
            Self::Yuv => {
                let plane = |side| export!(rig.FNA3D_CreateTexture2D(SurfaceFormat::Alpha8 as i32, side, side, 1, 0));
                return [size, size / 2, size / 2].map(|side| plane(side).cast());
            }
            Self::Vertices { is_dynamic } => export!(rig.FNA3D_GenVertexBuffer(is_dynamic.into(), 0, size)).cast(),
            Self::Indices { is_dynamic } => export!(rig.FNA3D_GenIndexBuffer(is_dynamic.into(), 0, size)).cast(),
            Self::Target { samples, has_depth, has_mips } => {
                let texture = export!(rig.FNA3D_CreateTexture2D(0, size, size, levels(size, has_mips), 1));
                if samples > 0 {
                    object[1] = export!(rig.FNA3D_GenColorRenderbuffer(size, size, 0, samples, texture)).cast();
                }
                if has_depth {
                    let format = DepthFormat::D24S8 as i32;
                    object[2] = export!(rig.FNA3D_GenDepthStencilRenderbuffer(size, size, format, samples)).cast();
                }
                texture.cast()
            }
            Self::Query => export!(rig.FNA3D_CreateQuery()).cast(),
            Self::Effect => rig.create_effect(&rig.lit_code).cast(),
            Self::ClonedEffect => {
                let mut clone = null_mut();
                export!(rig.FNA3D_CloneEffect(rig.pen.effect, &mut clone, &mut null_mut()));
                clone.cast()
            }
        };
        object
    }

    fn fill(self, rig: &mut Rig, [handle, second, third]: Object, data: &mut [u8]) {
        let (size, length, data) = (rig.size, data.len() as i32, data.as_mut_ptr().cast());
        let options = |is_dynamic| if is_dynamic { SetDataOptions::Discard } else { SetDataOptions::None } as i32;
        match self {
            Self::Texture(_) => export!(rig.FNA3D_SetTextureData2D(handle.cast(), 0, 0, size, size, 0, data, length)),
            Self::Cube => {
                for face in 0..6 {
                    export!(rig.FNA3D_SetTextureDataCube(handle.cast(), 0, 0, size, size, face, 0, data, length));
                }
            }
            Self::Volume => {
                export!(rig.FNA3D_SetTextureData3D(handle.cast(), 0, 0, 0, size, size, size, 0, data, length));
            }
            Self::Yuv => {
                let ([y, u, v], half) = ([handle, second, third].map(<*mut _>::cast), size / 2);
                export!(rig.FNA3D_SetTextureDataYUV(y, u, v, size, size, half, half, data, length));
            }
            Self::Vertices { is_dynamic } => {
                export!(rig.FNA3D_SetVertexBufferData(handle.cast(), 0, data, length, 1, 1, options(is_dynamic)));
            }
            Self::Indices { is_dynamic } => {
                export!(rig.FNA3D_SetIndexBufferData(handle.cast(), 0, data, length, options(is_dynamic)));
            }
            Self::Target { samples, has_depth, has_mips } => {
                let mut target = FNA3D_RenderTargetBinding {
                    r#type: FNA3D_RENDERTARGET_TYPE_2D,
                    width_or_size: size,
                    height_or_face: size,
                    level_count: levels(size, has_mips),
                    multi_sample_count: samples,
                    texture: handle.cast(),
                    color_buffer: second.cast(),
                };
                let depth_format = if has_depth { DepthFormat::D24S8 } else { DepthFormat::None };
                export!(rig.FNA3D_SetRenderTargets(&mut target, 1, third.cast(), depth_format as i32, 0));
                rig.cover(size);
                rig.clear(has_depth);
                rig.draw();
                export!(rig.FNA3D_SetRenderTargets(null_mut(), 0, null_mut(), 0, 0));
                export!(rig.FNA3D_ResolveTarget(&mut target));
                rig.cover(SCREEN);
            }
            Self::Query => {
                export!(rig.FNA3D_QueryBegin(handle.cast()));
                rig.draw();
                export!(rig.FNA3D_QueryEnd(handle.cast()));
            }
            Self::Effect | Self::ClonedEffect => {}
        }
        let pen = match self {
            Self::Texture(_) | Self::Cube | Self::Volume | Self::Yuv => Pen { texture: handle.cast(), ..rig.pen },
            Self::Vertices { .. } => Pen { vertices: handle.cast(), ..rig.pen },
            Self::Indices { .. } => Pen { indices: handle.cast(), ..rig.pen },
            Self::Target { .. } | Self::Query | Self::Effect | Self::ClonedEffect => return,
        };
        rig.draw_with(pen);
    }

    fn read(self, rig: &Rig, [handle, ..]: Object, data: &mut [u8]) {
        let (size, length, data) = (rig.size, data.len() as i32, data.as_mut_ptr().cast());
        match self {
            Self::Texture(_) | Self::Target { .. } => {
                export!(rig.FNA3D_GetTextureData2D(handle.cast(), 0, 0, size, size, 0, data, length));
            }
            Self::Cube => export!(rig.FNA3D_GetTextureDataCube(handle.cast(), 0, 0, size, size, 0, 0, data, length)),
            Self::Volume => {
                export!(rig.FNA3D_GetTextureData3D(handle.cast(), 0, 0, 0, size, size, size, 0, data, length));
            }
            Self::Vertices { .. } => export!(rig.FNA3D_GetVertexBufferData(handle.cast(), 0, data, length, 1, 1)),
            Self::Indices { .. } => export!(rig.FNA3D_GetIndexBufferData(handle.cast(), 0, data, length)),
            Self::Query => {
                export!(rig.FNA3D_QueryComplete(handle.cast()));
                export!(rig.FNA3D_QueryPixelCount(handle.cast()));
            }
            Self::Yuv | Self::Effect | Self::ClonedEffect => {}
        }
    }

    fn dispose(self, rig: &Rig, object: Object) {
        for (index, handle) in object.into_iter().enumerate().rev().filter(|(_, handle)| !handle.is_null()) {
            match self {
                Self::Target { .. } if index > 0 => export!(rig.FNA3D_AddDisposeRenderbuffer(handle.cast())),
                Self::Texture(_) | Self::Cube | Self::Volume | Self::Yuv | Self::Target { .. } => {
                    export!(rig.FNA3D_AddDisposeTexture(handle.cast()));
                }
                Self::Vertices { .. } => export!(rig.FNA3D_AddDisposeVertexBuffer(handle.cast())),
                Self::Indices { .. } => export!(rig.FNA3D_AddDisposeIndexBuffer(handle.cast())),
                Self::Query => export!(rig.FNA3D_AddDisposeQuery(handle.cast())),
                Self::Effect | Self::ClonedEffect => export!(rig.FNA3D_AddDisposeEffect(handle.cast())),
            }
        }
    }
}

fn levels(side: i32, has_mips: bool) -> i32 {
    if has_mips { side.ilog2() as i32 + 1 } else { 1 }
}
