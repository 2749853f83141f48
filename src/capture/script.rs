//! Writes calls that the game never made.

use std::fs::File;
use std::io::Result;

use crate::ffi::{FNA3D_RENDERTARGET_TYPE_2D, FNA3D_RENDERTARGET_TYPE_CUBE};
use crate::trace::{Call, Effect, Renderbuffer, Resource, Target, Texture, Writer};
use crate::xna::{TextureKind, TextureShape};

pub struct Script<'a, 'f> {
    writer: &'a mut Writer<&'f File>,
    /// Small numbers are no host's handles, so they name the resources that only the script uses.
    last_handle: u64,
}

impl<'a, 'f> Script<'a, 'f> {
    pub fn new(writer: &'a mut Writer<&'f File>) -> Self {
        Self { writer, last_handle: 0 }
    }

    pub fn call(&mut self, call: Call) -> Result<()> {
        self.writer.write(&call, 0)
    }

    /// Makes a resource that the game's calls know by this handle.
    pub fn recreate(&mut self, call: Call, handle: usize) -> Result<()> {
        self.writer.write(&call, handle as u64)
    }

    pub fn create<R: Resource>(&mut self, call: Call) -> Result<R> {
        self.last_handle += 1;
        self.writer.write(&call, self.last_handle).map(|()| R::new(self.last_handle))
    }

    pub fn create_effect(&mut self, source: &str) -> Result<Effect> {
        self.create(Call::CreateEffect { code: &fnavk_asm::effect(source).map_err(std::io::Error::other)? })
    }
}

pub fn create_texture(format: i32, shape: TextureShape, is_target: bool) -> Call<'static> {
    let [width, height, depth] = shape.size.map(|side| side as i32);
    let (level_count, is_render_target) = (shape.levels as i32, is_target.into());
    match shape.kind {
        TextureKind::Flat => Call::CreateTexture2D { format, width, height, level_count, is_render_target },
        TextureKind::Cube => Call::CreateTextureCube { format, size: width, level_count, is_render_target },
        TextureKind::Volume => Call::CreateTexture3D { format, width, height, depth, level_count },
    }
}

/// FNA gives 0 for a target that is not multisampled.
pub fn sample_count(samples: u32) -> i32 {
    if samples > 1 { samples as i32 } else { 0 }
}

/// `samples` is the renderbuffer and its count.
pub fn target(texture: Texture, shape: TextureShape, layer: u32, samples: Option<(Renderbuffer, u32)>) -> Target {
    let is_cube = shape.kind == TextureKind::Cube;
    Target {
        kind: if is_cube { FNA3D_RENDERTARGET_TYPE_CUBE } else { FNA3D_RENDERTARGET_TYPE_2D },
        width_or_size: shape.size[0] as i32,
        height_or_face: if is_cube { layer } else { shape.size[1] } as i32,
        level_count: shape.levels as i32,
        multi_sample_count: samples.map_or(0, |(_, count)| sample_count(count)),
        texture: Some(texture),
        color_buffer: samples.map(|(buffer, _)| buffer),
    }
}
