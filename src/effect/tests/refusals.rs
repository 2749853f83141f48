use super::preshaders::with_preshader;
use super::*;

fn fault(code: &[u8]) -> Fault {
    Effect::parse(code).unwrap_err().fault
}

fn find(code: &[u8], bytes: &[u8]) -> usize {
    code.windows(bytes.len()).rposition(|window| window == bytes).unwrap()
}

/// An effect whose parameters all have the type at offset 4 of `heap`, and the value at offset 0.
fn sharing(parameters: u32, heap: &[u32]) -> Vec<u8> {
    let table = [4, 0, 0, 0].repeat(parameters as usize);
    let header = [0xFEFF_0901, heap.len() as u32 * 4 + 4, 0];
    bytemuck::cast_slice(&[&header, heap, &[parameters, 0, 0, 1], &table, &[0, 0]].concat()).to_vec()
}

#[test]
fn other_formats_are_named_with_the_way_out() {
    let cases: [(&[u8], &str, &str); 9] = [
        (b"MGFX\x0a\x00", "MonoGame", "fxc /T fx_2_0"),
        (b"KNIF\x0a\x00", "KNI", "fxc /T fx_2_0"),
        (b"\xFE\xFF\x09\x01", "Xbox 360", "Windows content"),
        (b"\xBC\xF0\x0B\xCF", "Xbox 360", "Windows content"),
        (b"XNBw\x05\x00", "XNB", "ContentManager"),
        (b"DXBC....", "Direct3D 10", "fxc /T fx_2_0"),
        (b"\x00\x02\xFF\xFF", "a single shader", "fxc /T fx_2_0"),
        (b"float4 Tint;", "some other kind", "fxc /T fx_2_0"),
        (b"", "empty", "fxc /T fx_2_0"),
    ];
    for (file, name, way_out) in cases {
        let message = Effect::parse(file).unwrap_err().to_string();
        assert!(message.contains(name) && message.contains(way_out) && message.ends_with("(at byte 0)"), "{message}");
    }
}

#[test]
fn every_truncation_is_refused_within_the_file() {
    let code = assemble(EVERYTHING);
    // The file ends with a name, whose padding is not needed.
    for length in 0..code.len() - 3 {
        assert!(Effect::parse(&code[..length]).unwrap_err().offset <= length, "{length}");
    }
}

#[test]
fn a_wrong_instruction_is_reported_at_its_byte() {
    let code = assemble("technique { pass { PixelShader = asm { ps_2_0\n nop\n dword 0x4321 }; } }");
    let expected = Fault::Shader(crate::shader::Fault::Opcode(0x4321)).at(find(&code, &[0x21, 0x43]));
    assert_eq!(Effect::parse(&code).unwrap_err(), expected);
}

#[test]
fn wrong_uses_of_parameters_are_named() {
    let pass = |states: &str| {
        assemble(&format!(
            "float F[2]; texture T; vertexshader V = asm {{ vs_1_1 }}; technique {{ pass {{ {states} }} }}"
        ))
    };
    let misused = |name: &str| Fault::ParameterUse(name.into());
    assert_eq!(fault(&pass("PixelShader = asm { ps_2_0\n bind s0, F };")), misused("F"));
    assert_eq!(fault(&pass("PixelShader = asm { ps_2_0\n bind c0, T };")), misused("T"));
    assert_eq!(fault(&pass("PixelShader = F[F];")), misused("F"));
    assert_eq!(fault(&pass("ZEnable = <T>;")), misused("T"));
    assert_eq!(fault(&pass("ZEnable = <F[2]>;")), Fault::UnknownParameter("F[2]".into()));
    assert_eq!(fault(&pass("PixelShader = <V>;")), Fault::WrongStage);
    assert_eq!(fault(&pass("PixelShader = V[F];")), Fault::WrongStage);

    let mut code = pass("PixelShader = asm { ps_2_0\n bind c0, F };");
    let name = find(&code, b"F\0\0\0");
    code[name] = b'\n';
    assert_eq!(fault(&code), Fault::UnknownParameter("\\n".into()));
}

#[test]
fn wrong_preshaders_are_refused() {
    let fault_of = |code| fault(&assemble(&with_preshader(code)));
    assert_eq!(fault_of("mov c0, c1"), Fault::PreshaderInstruction(0x1000_0004));
    assert_eq!(fault_of("mov r0[c0.x], c1"), Fault::PreshaderInstruction(0x1000_0004));
    assert_eq!(fault_of("mov r4096, c1"), Fault::PreshaderRegisters);
    assert_eq!(fault_of("bind c4096, A"), Fault::PreshaderRegisters);
    assert_eq!(load(&with_preshader("mov r4095, c1")).shaders().len(), 1);
}

#[test]
fn wrong_types_are_refused() {
    assert_eq!(Effect::parse(&sharing(2, &[3, 1, 0, 0, 0, 4, 1])).unwrap().parameters().len(), 2);
    assert_eq!(fault(&sharing(1, &[3, 1, 0, 0, 0, 5, 1])), Fault::Shape(5, 1));
    assert_eq!(fault(&sharing(1, &[4, 1, 0, 0, 0, 1, 1])), Fault::Type { class: 1, kind: 4 });
    assert_eq!(fault(&sharing(1, &[0, 5, 0, 0, u32::MAX, 0])), Fault::Type { class: 5, kind: 0 });
    assert_eq!(fault(&sharing(1, &[4, 4, 0, 0, 2])), Fault::Missing("object", 4));
}

#[test]
fn structs_nest_up_to_the_limit() {
    let nested = |depth| sharing(1, &[&[0, 5, 0, 0, 0, 1].repeat(depth)[..], &[3, 0, 0, 0, 0, 1, 1]].concat());
    assert_eq!(Effect::parse(&nested(MAX_STRUCT_DEPTH)).unwrap().defaults().len(), 4);
    assert_eq!(fault(&nested(MAX_STRUCT_DEPTH + 1)), Fault::StructDepth);
}

#[test]
fn a_small_file_cannot_ask_for_much_memory() {
    let with_data = |record: &[u32]| [record, &[0; 10_000]].concat();
    let array = with_data(&[3, 0, 0, 0, 10_000, 1, 1]);
    assert_eq!(Effect::parse(&sharing(1, &array)).unwrap().defaults().len(), 40_000);
    assert_eq!(fault(&sharing(1000, &array)), Fault::Expansion, "one array, many times");
    assert_eq!(fault(&sharing(1000, &with_data(&[3, 0, 32, 0, 0, 1, 1, 40_000]))), Fault::Expansion, "one long name");
    assert_eq!(fault(&sharing(1, &[3, 2, 0, 0, u32::MAX, 4, 4])), Fault::Expansion, "a false count");
    let endless = [&[0, 5, 0, 0, u32::MAX, 1].repeat(3)[..], &[3, 0, 0, 0, u32::MAX, 1, 1]].concat();
    assert_eq!(fault(&sharing(1, &endless)), Fault::Expansion, "counts that multiply");
    assert_eq!(fault(bytemuck::cast_slice(&[0xFEFF_0901, 0, 0, 0, 0, u32::MAX])), Fault::Expansion, "objects");
    assert_eq!(fault(&vec![0; MAX_BYTES + 1]), Fault::TooLarge);
}

#[test]
fn a_dense_honest_effect_is_within_the_limits() {
    let parameters: String = (0..3000).map(|index| format!("float P{index}; sampler S{index};")).collect();
    assert_eq!(load(&(parameters + "float Large[500000];")).parameters().len(), 6001);
}

#[test]
fn damaged_effects_are_refused_or_apply() {
    let code = assemble(EVERYTHING);
    refused_or_applied_when_damaged(&code, 0..code.len() / 4);
}

#[test]
fn damaged_preshaders_are_refused_or_run() {
    let code = assemble(&with_preshader(
        "mul r0, c0.x, c1\n dot oc0.y, r0.xyz, c1.xyz\n cmp oc0.zw, c0.zw, r0.xy, (1, 2)\n mov oi1.x, c0[c2.x].x
        ge ob2.x, c1.y, 1\n noise oc0.x, r0.y\n dotswiz oc1.x, c0.x, c1.x, c0.z, c1.y",
    ));
    let comment = find(&code, b"PRES") - 4;
    let words = usize::from(u16::from_le_bytes([code[comment + 2], code[comment + 3]]));
    refused_or_applied_when_damaged(&code, comment / 4 + 2..comment / 4 + 1 + words);
}

/// Each of many copies has up to three of `words` replaced.
fn refused_or_applied_when_damaged(code: &[u8], words: Range<usize>) {
    let (mut random, mut loaded) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..5000 {
        let mut code = code.to_vec();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(words.clone()) * 4;
            let flipped = u32::from_le_bytes(*code[at..].first_chunk().unwrap()) ^ 1 << random.u32(..32);
            let offset = random.u32(..code.len() as u32) & !3;
            let word = [random.u32(..20), offset, flipped, random.u32(..), u32::MAX][random.usize(..5)];
            code[at..at + 4].copy_from_slice(&word.to_le_bytes());
        }
        match Effect::parse(&code) {
            Err(error) => assert!(error.offset <= code.len(), "{error}"),
            Ok(effect) => {
                loaded += 1;
                for preshader in effect.programs().iter().filter_map(|program| program.preshader.as_ref()) {
                    std::hint::black_box(preshader.to_string());
                }
                let mut host = Host::new(effect);
                host.values.fill_with(|| random.u32(..) >> random.u32(..32));
                for technique in 0..host.effect.techniques().len() {
                    (0..host.effect.techniques()[technique].passes.len())
                        .for_each(|pass| _ = host.apply(technique, pass));
                }
            }
        }
    }
    assert!((500..4500).contains(&loaded), "{loaded} loaded");
}
