//! `fnavk effect`.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use FNA3D::effect::{Effect, MAX_BYTES, Pass, Source};
use FNA3D::shader::{InputKind, PixelVariant, Shader, VertexVariant, translate_pixel, translate_vertex};
use FNA3D::xna::{MAX_ATTRIBUTES, Stage};
use anyhow::{Context, Result};

use crate::effect_listing::Listing;
use crate::xnb;

#[derive(clap::Args)]
pub struct Arguments {
    /// A compiled effect (.fxb), or an XNB content file that holds one.
    file: PathBuf,
    /// Also print the code of every shader and preshader.
    #[arg(short, long)]
    disassemble: bool,
    /// Write each shader's SPIR-V into this directory.
    #[arg(long, value_name = "DIRECTORY")]
    spirv: Option<PathBuf>,
}

pub fn run(Arguments { file, disassemble, spirv }: Arguments) -> Result<()> {
    let effect = load(&file).with_context(|| file.display().to_string())?;
    if let Some(directory) = spirv {
        write_spirv(&effect, &directory).with_context(|| format!("cannot write into {}", directory.display()))?;
    }
    match io::stdout().write_all(Listing { effect: &effect, disassemble }.to_string().as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

fn load(path: &Path) -> Result<Effect> {
    let mut file = Vec::new();
    File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut file)?;
    if file.starts_with(xnb::MAGIC) {
        return Effect::parse(&xnb::effect(&file)?).context("the effect in this XNB file");
    }
    Ok(Effect::parse(&file)?)
}

/// Translates as for triangles with float vertex elements, drawn to every target that the shader writes.
fn write_spirv(effect: &Effect, directory: &Path) -> Result<()> {
    fs::create_dir_all(directory)?;
    let shaders = effect.shaders();
    // A vertex shader is translated to write what one pixel shader reads.
    let widest = shaders.iter().filter(|shader| shader.stage() == Stage::Pixel).max_by_key(|it| it.inputs().len());
    let blank = Shader::parse(&fnavk_asm::shader("ps_2_0")?)?;
    let mut partners = vec![widest.map_or(&blank, |shader| shader); shaders.len()];
    for pass in effect.techniques().iter().flat_map(|technique| &technique.passes).rev() {
        if let [Some(vertex), Some(pixel)] = [Stage::Vertex, Stage::Pixel].map(|stage| shader_of(effect, pass, stage)) {
            partners[vertex] = &shaders[pixel];
        }
    }
    for (index, (shader, partner)) in shaders.iter().zip(partners).enumerate() {
        let (extension, words) = match shader.stage() {
            Stage::Vertex => {
                let variant = VertexVariant {
                    inputs: [InputKind::Float; MAX_ATTRIBUTES],
                    storage_constants: true,
                    ..<_>::default()
                };
                ("vert", translate_vertex(shader, partner.inputs(), &variant))
            }
            Stage::Pixel => {
                ("frag", translate_pixel(shader, &PixelVariant { targets: shader.color_outputs(), ..<_>::default() }))
            }
        };
        fs::write(directory.join(format!("shader{index}.{extension}.spv")), bytemuck::cast_slice(&words))?;
    }
    Ok(())
}

fn shader_of(effect: &Effect, pass: &Pass, stage: Stage) -> Option<usize> {
    pass.states.iter().rev().find_map(|state| match state.source {
        Source::Shader(shader) if effect.shaders()[shader].stage() == stage => Some(shader),
        _ => None,
    })
}
