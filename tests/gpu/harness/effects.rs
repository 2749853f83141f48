//! Effects from source text, and the stock shaders.

use std::ffi::CStr;
use std::ptr::null_mut;

use super::*;

/// Passes a [`Vertex`] on: its colour as COLOR0, unclamped, and its coordinate as TEXCOORD0.
pub const PASS_THROUGH: &str = "vs_3_0
    dcl_position v0
    dcl_color v1
    dcl_texcoord v2
    dcl_position o0
    dcl_color o1
    dcl_texcoord o2
    mov o0, v0
    mov o1, v1
    mov o2, v2";

/// Pixel shaders after [`PASS_THROUGH`]. Those that sample use slot 0, and multiply by the vertex colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shader {
    Colored,
    Textured,
    /// These three take the level from the coordinate's last component.
    FlatLevel,
    CubeLevel,
    VolumeLevel,
    /// Writes the colour to the first target, and [`rotated`] once more to each of the others.
    FourTargets,
}

/// The colour that [`Shader::FourTargets`] gives a target.
pub fn rotated(mut color: Color, target: usize) -> Color {
    color.rotate_left(target);
    color
}

impl Shader {
    pub(super) const COUNT: usize = Self::FourTargets as usize + 1;

    pub fn level_of(kind: TextureKind) -> Self {
        [Self::FlatLevel, Self::CubeLevel, Self::VolumeLevel][kind as usize]
    }

    pub fn source(self) -> String {
        let sample =
            |kind, instruction| format!("dcl_texcoord v1\n dcl_{kind} s0\n {instruction} r0, v1, s0\n mul oC0, r0, v0");
        let body = match self {
            Self::Colored => "mov oC0, v0".into(),
            Self::Textured => sample("2d", "texld"),
            Self::FlatLevel => sample("2d", "texldl"),
            Self::CubeLevel => sample("cube", "texldl"),
            Self::VolumeLevel => sample("volume", "texldl"),
            Self::FourTargets => "mov oC0, v0\n mov oC1, v0.yzwx\n mov oC2, v0.zwxy\n mov oC3, v0.wxyz".into(),
        };
        format!("ps_3_0\n dcl_color v0\n {body}")
    }
}

/// The source of an effect with one pass.
pub fn one_pass(parameters: &str, vertex: &str, pixel: &str) -> String {
    format!(
        "{parameters}\n shader Vertex {{\n{vertex}\n}}\n shader Pixel {{\n{pixel}\n}}
        technique Main {{ pass First {{ VertexShader = Vertex; PixelShader = Pixel; }} }}"
    )
}

/// A pixel shader that draws `number` in red.
pub fn red_shader(number: u8) -> String {
    format!("ps_3_0\n def c0, {}, 0, 0, 1\n mov oC0, c0", f32::from(number) * STEP)
}

#[derive(Clone, Copy, Debug)]
pub struct Effect {
    pub raw: *mut FNA3D_Effect,
    pub reflection: *mut MOJOSHADER_effect,
}

impl Effect {
    /// Writes straight into a parameter's values, as FNA does. Each row takes four.
    pub fn set<T: bytemuck::Pod>(self, name: &str, values: &[T]) {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        // SAFETY: the reflection of a live effect, with the write checked against the parameter's size.
        unsafe {
            let parameters =
                std::slice::from_raw_parts((*self.reflection).params, (*self.reflection).param_count as usize);
            let mut values = parameters.iter().map(|parameter| &parameter.value);
            let value = values.find(|value| CStr::from_ptr(value.name).to_bytes() == name.as_bytes()).expect(name);
            assert!(bytes.len() <= 4 * value.value_count as usize, "too many values for {name}");
            value.values.cast::<u8>().copy_from(bytes.as_ptr(), bytes.len());
        }
    }
}

impl Gpu {
    /// Stands for a loading screen that is long enough.
    pub fn finish_compiling(&self) {
        call!(self, FNAVK_FinishCompiling);
    }

    pub fn compile_counters(&self) -> FNAVK_CompileCounters {
        let mut counters = FNAVK_CompileCounters::default();
        call!(self, FNAVK_GetCompileCounters, &mut counters);
        counters
    }

    /// Assembles and loads an effect. `tools/asm/README.md` describes the language.
    #[track_caller]
    pub fn effect(&self, source: &str) -> Effect {
        let effect = self.load_effect(&fnavk_asm::effect(source).unwrap_or_else(|error| panic!("{error}\n{source}")));
        assert!(!effect.raw.is_null(), "the effect was refused");
        effect
    }

    /// The handle is null if the library refuses.
    pub fn load_effect(&self, binary: &[u8]) -> Effect {
        let (mut raw, mut reflection) = (null_mut(), null_mut());
        call!(self, FNA3D_CreateEffect, input(binary), binary.len() as u32, &mut raw, &mut reflection);
        Effect { raw, reflection }
    }

    pub fn clone_effect(&self, source: Effect) -> Effect {
        let (mut raw, mut reflection) = (null_mut(), null_mut());
        call!(self, FNA3D_CloneEffect, source.raw, &mut raw, &mut reflection);
        Effect { raw, reflection }
    }

    pub fn dispose_effect(&self, effect: Effect) {
        call!(self, FNA3D_AddDisposeEffect, effect.raw);
    }

    pub fn apply(&self, effect: Effect) {
        self.apply_pass(effect, 0);
    }

    pub fn apply_pass(&self, effect: Effect, pass: u32) -> MOJOSHADER_effectStateChanges {
        // SAFETY: the structure is counts and pointers.
        let mut changes = unsafe { std::mem::zeroed() };
        call!(self, FNA3D_ApplyEffect, effect.raw, pass, &mut changes);
        changes
    }

    /// Loads a pair of shaders without parameters, and applies them.
    #[track_caller]
    pub fn use_shaders(&self, vertex: &str, pixel: &str) -> Effect {
        let effect = self.effect(&one_pass("", vertex, pixel));
        self.apply(effect);
        effect
    }

    pub fn use_shader(&self, shader: Shader) {
        self.apply(
            *self.stock[shader as usize].get_or_init(|| self.effect(&one_pass("", PASS_THROUGH, &shader.source()))),
        );
    }
}
