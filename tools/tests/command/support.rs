use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use FNA3D::abi::*;
use FNA3D::trace::{Binding, Call, Effect, Texture, VertexBuffer, VertexSpan, Writer};
use image::RgbImage;
use tempfile::TempDir;

pub const SPRITE_EFFECT: &str = include_str!("../../asm/examples/sprite.fxa");

/// An empty directory to run the command in.
pub struct Desk(TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn picture(&self, name: &str) -> RgbImage {
        image::open(self.path(name)).unwrap().into_rgb8()
    }

    /// The command with these arguments, separated by spaces, and no display.
    pub fn fnavk(&self, arguments: &str) -> Command {
        self.program(env!("CARGO_BIN_EXE_fnavk").as_ref(), arguments)
    }

    pub fn program(&self, program: &Path, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).current_dir(&self.0);
        command.env("SDL_VIDEODRIVER", "dummy").env("FNA3D_VULKAN_PIPELINE_CACHE_FILE_NAME", "");
        command.env("XDG_CACHE_HOME", self.path("cache"));
        command.env_remove("SDL_VIDEO_DRIVER").env_remove("FNAVK_TRACE");
        command
    }

    /// Builds a C file against our library.
    pub fn compile(&self, source: &str, output: &str, flags: &[&str]) {
        let (library, root) = (own_library(), Path::new(env!("CARGO_MANIFEST_DIR")));
        // The name under which the result looks for it.
        _ = std::os::unix::fs::symlink(&library, self.path("libFNA3D.so.0"));
        let mut cc = Command::new("cc");
        cc.args(["-Wall", "-Wextra", "-Werror", "-Wl,--no-as-needed,-rpath,$ORIGIN"]).args(flags);
        cc.arg("-I").arg(root.join("../include")).arg(root.join("tests/command").join(source));
        cc.arg(library).args(["-ldl", "-o"]).arg(self.path(output)).succeeds();
    }

    /// Starts a trace of 32 by 8 pixels.
    pub fn trace(&self, name: &str) -> Writer<File> {
        let parameters =
            FNA3D_PresentationParameters { back_buffer_width: 32, back_buffer_height: 8, ..<_>::default() };
        Writer::new(File::create(self.path(name)).unwrap(), parameters, 0).unwrap()
    }

    /// Writes a trace whose frames each draw four stripes, in the colours that [`stripe`] gives.
    pub fn stripes(&self, name: &str, frames: u8) {
        let mut writer = self.trace(name);
        let mut write = |call| writer.write(&call, 0).unwrap();
        let (texture, buffer, code) = (Texture(0), VertexBuffer(0), fnavk_asm::effect(SPRITE_EFFECT).unwrap());
        // The matrix, then the texture's object and the sampler's one state, which a player must not copy.
        let matrix = [2.0, 0.0, 0.0, -1.0, 0.0, 2.0, 0.0, -1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1f32];
        let values = [bytemuck::cast_slice(&matrix), &[0xEE; 8][..]].concat();
        let elements = &[[0, 1, 0, 0], [8, 4, 1, 0]].map(bytemuck::cast::<[i32; 4], _>);
        let binding = Binding { buffer, vertex_stride: 12, elements, vertex_offset: 0, instance_frequency: 0 };
        let corners = |frame, index: u8| {
            let [r, g, b] = stripe(frame, index);
            let corner =
                |(x, y): (u8, f32)| [(f32::from(index + x) / 4.0).to_le_bytes(), y.to_le_bytes(), [r, g, b, 255]];
            [(0, 0.0), (1, 0.0), (0, 1.0), (1, 1.0)].map(corner).concat().concat()
        };
        let vertices: Vec<Vec<u8>> =
            (0..frames).map(|frame| (0..4).flat_map(|index| corners(frame, index)).collect()).collect();

        write(Call::CreateEffect { code: &code });
        write(Call::CreateTexture2D { format: 0, width: 1, height: 1, level_count: 1, is_render_target: 0 });
        write(Call::SetTextureData2D { texture, area: [0, 0, 1, 1], level: 0, data: &[255; 4] });
        write(Call::GenVertexBuffer { dynamic: 1, usage: 0, size_in_bytes: 192 });
        write(Call::SetViewport { viewport: FNA3D_Viewport { w: 32, h: 8, max_depth: 1.0, ..<_>::default() } });
        write(Call::ApplyRasterizerState { state: <_>::default() });
        for data in &vertices {
            let span =
                VertexSpan { offset_in_bytes: 0, element_count: 16, element_size_in_bytes: 12, vertex_stride: 12 };
            write(Call::Clear { options: 1, color: <_>::default(), depth: 1.0, stencil: 0 });
            write(Call::SetVertexBufferData { buffer, span, options: 1, data });
            write(Call::ApplyEffect { effect: Effect(0), pass: 0, values: &values });
            write(Call::VerifySampler { index: 0, texture, sampler: <_>::default() });
            write(Call::ApplyVertexBufferBindings { bindings: vec![binding], bindings_updated: 1, base_vertex: 0 });
            (0..4).for_each(|index| {
                write(Call::DrawPrimitives { primitive_type: 1, vertex_start: index * 4, primitive_count: 2 })
            });
            write(Call::SwapBuffers { source: None, destination: None });
        }
    }
}

pub fn stripe(frame: u8, index: u8) -> [u8; 3] {
    [frame * 8, index * 60, 200]
}

pub fn stripes_picture(frame: u8) -> RgbImage {
    RgbImage::from_fn(32, 8, |x, _| stripe(frame, x as u8 / 8).into())
}

/// The shared library that was built with this test.
pub fn own_library() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name("libFNA3D.so")
}

/// Each gives all that the command printed.
pub trait Outcome {
    fn exits_with(&mut self, code: Option<i32>) -> String;

    #[track_caller]
    fn succeeds(&mut self) -> String {
        self.exits_with(Some(0))
    }

    #[track_caller]
    fn succeeds_without_warning(&mut self) -> String {
        let text = self.succeeds();
        assert!(!text.contains("warning"), "{text}");
        text
    }

    #[track_caller]
    fn says(&mut self, words: &str) {
        assert_has(&self.succeeds(), words);
    }

    #[track_caller]
    fn fails_with(&mut self, words: &str) -> String {
        let text = self.exits_with(Some(1));
        assert_has(&text, words);
        text
    }
}

impl Outcome for Command {
    #[track_caller]
    fn exits_with(&mut self, code: Option<i32>) -> String {
        let output = self.output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert_eq!(output.status.code(), code, "{text}");
        text
    }
}

#[track_caller]
pub fn assert_has(text: &str, words: &str) {
    assert!(text.contains(words), "{words:?} is not in:\n{text}");
}
