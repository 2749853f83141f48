//! Render targets, depth buffers and clears.

use std::ptr::null_mut;

use super::*;

pub const CLEAR_COLOR: i32 = 1;
pub const CLEAR_DEPTH: i32 = 2;
pub const CLEAR_STENCIL: i32 = 4;
pub const CLEAR_ALL: i32 = 7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    pub texture: Texture,
    pub face: i32,
    /// 0 unless multisampled.
    pub samples: i32,
    pub color_buffer: *mut FNA3D_Renderbuffer,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthBuffer {
    pub raw: *mut FNA3D_Renderbuffer,
    pub format: DepthFormat,
}

impl Target {
    pub fn face(self, face: i32) -> Self {
        Self { face, ..self }
    }

    pub fn area(self) -> Rect {
        rect(0, 0, self.texture.size[0], self.texture.size[1])
    }

    pub fn binding(self) -> FNA3D_RenderTargetBinding {
        let is_cube = self.texture.kind == TextureKind::Cube;
        FNA3D_RenderTargetBinding {
            r#type: is_cube.into(),
            width_or_size: self.texture.size[0],
            height_or_face: if is_cube { self.face } else { self.texture.size[1] },
            level_count: self.texture.levels,
            multi_sample_count: self.samples,
            texture: self.texture.raw,
            color_buffer: self.color_buffer,
        }
    }
}

impl From<Target> for Part {
    fn from(target: Target) -> Self {
        target.texture.level(0).face(target.face)
    }
}

impl Gpu {
    /// A `Color` target with one level and one sample.
    pub fn target(&self, width: i32, height: i32) -> Target {
        self.target_in(SurfaceFormat::Color, width, height, 0)
    }

    pub fn target_in(&self, format: SurfaceFormat, width: i32, height: i32, samples: i32) -> Target {
        self.target_of(self.create_texture(TextureKind::Flat, format, [width, height, 1], 1, true), samples)
    }

    /// A bound `Vector4` target, for results that a byte cannot hold.
    pub fn bind_float_target(&self, width: i32, height: i32) -> Target {
        let target = self.target_in(SurfaceFormat::Vector4, width, height, 0);
        self.set_targets(&[target], None);
        self.clear(CLEAR);
        target
    }

    pub fn target_of(&self, texture: Texture, samples: i32) -> Target {
        let ([w, h, _], format) = (texture.size, texture.format as i32);
        let color_buffer = match samples {
            0 => null_mut(),
            _ => call!(self, FNA3D_GenColorRenderbuffer, w, h, format, samples, texture.raw),
        };
        Target { texture, face: 0, samples, color_buffer }
    }

    pub fn depth_for(&self, target: Target, format: DepthFormat) -> DepthBuffer {
        let [w, h, _] = target.texture.size;
        DepthBuffer { raw: call!(self, FNA3D_GenDepthStencilRenderbuffer, w, h, format as i32, target.samples), format }
    }

    pub fn dispose_target(&self, target: Target) {
        if !target.color_buffer.is_null() {
            call!(self, FNA3D_AddDisposeRenderbuffer, target.color_buffer);
        }
        self.dispose_texture(target.texture);
    }

    /// Disposes of it so that its image is destroyed. A named texture's is not recycled.
    pub fn destroy_target(&self, target: Target) {
        call!(self, FNA3D_SetTextureName, target.texture.raw, c"destroyed".as_ptr());
        self.dispose_target(target);
    }

    pub fn dispose_depth(&self, depth: DepthBuffer) {
        call!(self, FNA3D_AddDisposeRenderbuffer, depth.raw);
    }

    /// Does what FNA does: binds with a preserve flag of 0, resolves the textures that are no longer bound, and resets
    /// the viewport and scissor. It does not clear.
    pub fn set_targets(&self, targets: &[Target], depth: Option<DepthBuffer>) {
        let mut bindings = [FNA3D_RenderTargetBinding::default(); 4];
        bindings.iter_mut().zip(targets).for_each(|(binding, target)| *binding = target.binding());
        let bindings = if targets.is_empty() { null_mut() } else { bindings.as_mut_ptr() };
        let (depth, format) = depth.map_or((null_mut(), DepthFormat::None), |depth| (depth.raw, depth.format));
        call!(self, FNA3D_SetRenderTargets, bindings, targets.len() as i32, depth, format as i32, 0);

        let mut bound = self.targets.lock().unwrap();
        for old in bound.drain(..).filter(|old| targets.iter().all(|new| new.texture != old.texture)) {
            call!(self, FNA3D_ResolveTarget, &mut old.binding());
        }
        bound.extend(targets);
        self.cover(targets.first().map_or_else(|| self.backbuffer_area(), |first| first.area()));
    }

    pub fn bind_backbuffer(&self) {
        self.set_targets(&[], None);
    }

    /// Goes back to the backbuffer, and reads the target.
    pub fn resolved(&self, target: Target) -> Picture {
        self.bind_backbuffer();
        self.picture(target)
    }

    /// Clears colour, depth to 1 and stencil to 0.
    pub fn clear(&self, color: Color) {
        self.clear_some(CLEAR_ALL, color, 1.0, 0);
    }

    pub fn clear_some(&self, aspects: i32, [x, y, z, w]: Color, depth: f32, stencil: i32) {
        call!(self, FNA3D_Clear, aspects, &mut FNA3D_Vec4 { x, y, z, w }, depth, stencil);
    }
}
