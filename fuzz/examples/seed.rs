//! Starts the corpus of each target from our own effects.

use std::error::Error;
use std::fs;
use std::io::{self, Cursor};
use std::path::Path;

use FNA3D::abi::FNA3D_PresentationParameters;
use FNA3D::effect::Effect;
use FNA3D::trace::{self, Binding, Call, Texture, VertexBuffer, VertexSpan, Writer};

const PRESHADERS: [&str; 2] = [
    "bind c0, A\n bind c1, M\n mul r0, c0.x, c1\n dot oc1.y, r0.xyz, c2.xyz\n cmp oc2.xy, c0.zw, r0.xy, (1, 2)\n \
     noise oc0.x, r0.y",
    "bind c0, N\n bind c4, S\n bind c12, B\n mov oi1.x, c0[c4.x].x\n ge ob2, c12.y, 1\n \
     dotswiz oc0.x, c0.x, c1.x, c4.z, c5.y",
];

fn main() -> Result<(), Box<dyn Error>> {
    let preshaders = PRESHADERS.map(|code| fnavk_fuzz::preshader_host(&format!("preshader {{ {code} }}")));
    let effects = [
        include_str!("../../tools/asm/examples/sprite.fxa"),
        include_str!("../../tools/asm/examples/lit.fxa"),
        include_str!("../../src/effect/tests/everything.fxa"),
        include_str!("models.fxa"),
    ];
    let mut count = 0;
    let mut add = |target: &str, bytes: &[u8]| {
        let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
        count += 1;
        fs::create_dir_all(&directory).and_then(|()| fs::write(directory.join(format!("seed{count}")), bytes))
    };
    let bytes = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    for source in effects.into_iter().chain(preshaders.iter().map(String::as_str)) {
        let code = fnavk_asm::effect(source)?;
        add("effect", &code)?;
        for shader in Effect::parse(&code)?.shaders() {
            add("shader", &[bytes(shader.tokens()), vec![1]].concat())?;
            for (_, comment) in shader.comments() {
                bytes(comment).strip_prefix(b"PRES").map(|preshader| add("preshader", preshader)).transpose()?;
            }
        }
    }
    add("hlsl", include_bytes!("../../shaders/lit.fx"))?;
    add("hlsl", include_bytes!("../../tools/hlsl/tests/everything.fx"))?;
    Ok(add("trace", &frame(&fnavk_asm::effect("float4 Tint; technique { pass {} }")?)?)?)
}

/// `code` is an effect with one parameter of four words.
fn frame(code: &[u8]) -> io::Result<Vec<u8>> {
    let (buffer, effect, texture) = (VertexBuffer(0), trace::Effect(0), Texture(0));
    let span = VertexSpan { offset_in_bytes: 0, element_count: 3, element_size_in_bytes: 8, vertex_stride: 8 };
    let binding = Binding { buffer, vertex_stride: 8, elements: &[[0; 16]], vertex_offset: 0, instance_frequency: 0 };
    let calls = [
        Call::CreateTexture2D { format: 0, width: 1, height: 1, level_count: 1, is_render_target: 0 },
        Call::SetTextureData2D { texture, area: [0, 0, 1, 1], level: 0, data: &[255; 4] },
        Call::GenVertexBuffer { dynamic: 1, usage: 0, size_in_bytes: 24 },
        Call::SetVertexBufferData { buffer, span, options: 1, data: &[0; 24] },
        Call::CreateEffect { code },
        Call::ApplyEffect { effect, pass: 0, values: &[0; 16] },
        Call::VerifySampler { index: 0, texture, sampler: <_>::default() },
        Call::ApplyVertexBufferBindings { bindings: vec![binding], bindings_updated: 1, base_vertex: 0 },
        Call::DrawPrimitives { primitive_type: 0, vertex_start: 0, primitive_count: 1 },
        Call::SwapBuffers { source: None, destination: None },
    ];
    let mut file = Cursor::new(Vec::new());
    let parameters = FNA3D_PresentationParameters { back_buffer_width: 64, back_buffer_height: 64, ..<_>::default() };
    let mut writer = Writer::new(&mut file, parameters, 0)?;
    calls.iter().try_for_each(|call| writer.write(call, 0))?;
    writer.flush()?;
    Ok(file.into_inner())
}
