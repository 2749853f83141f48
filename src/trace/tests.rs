use std::io::Cursor;

use super::survey::survey_with;
use super::*;
use crate::ffi::FNA3D_PresentationParameters;

const HEADER_BYTES: usize = 35;
const PRESENT: Call = Call::SwapBuffers { source: None, destination: None };
const NEW_TEXTURE: Call = Call::CreateTexture2D { format: 0, width: 1, height: 1, level_count: 1, is_render_target: 0 };

/// Each call comes with the handle that it creates.
fn write(calls: &[(Call, u64)]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let parameters = FNA3D_PresentationParameters { back_buffer_width: 64, back_buffer_height: 48, ..<_>::default() };
    let mut writer = Writer::new(&mut file, parameters, 0).unwrap();
    calls.iter().for_each(|(call, created)| writer.write(call, *created).unwrap());
    writer.flush().unwrap();
    file.into_inner()
}

fn assert_holds(trace: &[u8], expected: &[Call]) {
    struct Describe;
    impl Visitor for Describe {
        type Output = String;

        fn values_length(&self, _: Effect) -> Option<usize> {
            Some(4)
        }

        fn visit(&mut self, call: Call) -> String {
            format!("{call:?}")
        }
    }
    let mut reader = Reader::new(trace).unwrap();
    let calls: Vec<_> = std::iter::from_fn(|| reader.next(&mut Describe).unwrap()).collect();
    assert_eq!(calls, expected.iter().map(|call| format!("{call:?}")).collect::<Vec<_>>());
}

fn sample(texture: u64) -> Call<'static> {
    Call::VerifySampler { index: 0, texture: Texture(texture), sampler: <_>::default() }
}

fn dispose(texture: u64) -> Call<'static> {
    Call::AddDisposeTexture { texture: Texture(texture) }
}

/// Every way in which a record's length can vary. All handles are 0, which is also their slot.
fn varied_calls() -> Vec<Call<'static>> {
    let (buffer, effect, texture) = (VertexBuffer(0), Effect(0), Some(Texture(0)));
    let span = VertexSpan { offset_in_bytes: 4, element_count: 2, element_size_in_bytes: 1, vertex_stride: 3 };
    let binding =
        Binding { buffer, vertex_stride: 8, elements: &[[7; 16]; 2], vertex_offset: 1, instance_frequency: 2 };
    let target = Target {
        kind: 1,
        width_or_size: 2,
        height_or_face: 3,
        level_count: 4,
        multi_sample_count: 5,
        texture,
        color_buffer: None,
    };
    vec![
        NEW_TEXTURE,
        Call::SetTextureData2D { texture: Texture(0), area: [0, 0, 1, 1], level: 0, data: &[1, 2, 3, 4] },
        Call::GenVertexBuffer { dynamic: 1, usage: 0, size_in_bytes: 64 },
        Call::SetVertexBufferData { buffer, span, options: 1, data: &[9; 6] },
        Call::ApplyVertexBufferBindings { bindings: vec![binding; 2], bindings_updated: 1, base_vertex: 3 },
        Call::SetRenderTargets { targets: vec![target], depth_buffer: None, depth_format: 0, preserve: 1 },
        Call::CreateEffect { code: b"code" },
        Call::ApplyEffect { effect, pass: 1, values: &[5; 4] },
        Call::DrawPrimitives { primitive_type: 0, vertex_start: 0, primitive_count: 1 },
        Call::SwapBuffers { source: Some(<_>::default()), destination: None },
    ]
}

fn varied_trace() -> Vec<u8> {
    write(&varied_calls().into_iter().map(|call| (call, 0)).collect::<Vec<_>>())
}

fn survey_of(trace: &[u8]) -> Result<Summary, Error> {
    survey_with(trace, |code| Some(code.len()))
}

#[test]
fn calls_come_back_as_written() {
    assert_holds(&varied_trace(), &varied_calls());
    assert_eq!(survey_of(&varied_trace()).unwrap(), Summary { calls: 10, draws: 1, frames: 1 });
}

#[test]
fn records_are_unpadded_and_the_trace_closes_once() {
    let trace = write(&[(Call::SetMultiSampleMask { mask: 0x0102 }, 0), (PRESENT, 0), (PRESENT, 0)]);
    assert_eq!(trace[..9], [0, 64, 0, 0, 0, 48, 0, 0, 0]);
    assert_eq!(trace[HEADER_BYTES..], [10, 2, 1, 0, 0, 2, 0, 0, 2, 0, 0, 1]);
}

#[test]
fn handles_take_the_lowest_free_slot() {
    let made = [(NEW_TEXTURE, 70), (NEW_TEXTURE, 80), (NEW_TEXTURE, 90)];
    let reused = [(dispose(70), 0), (dispose(90), 0), (NEW_TEXTURE, 50), (sample(50), 0), (sample(80), 0)];
    let expected = [NEW_TEXTURE, NEW_TEXTURE, NEW_TEXTURE, dispose(0), dispose(2), NEW_TEXTURE, sample(0), sample(1)];
    assert_holds(&write(&[&made[..], &reused].concat()), &expected);
}

#[test]
fn an_unknown_texture_is_sampled_as_null_and_otherwise_left_out() {
    let trace = write(&[(NEW_TEXTURE, 70), (dispose(99), 0), (sample(0), 0), (sample(99), 0), (dispose(99), 0)]);
    assert_holds(&trace, &[NEW_TEXTURE, NEW_TEXTURE, dispose(1), sample(1), sample(1)]);
}

#[test]
fn the_first_sampler_is_set_again_after_the_texture_that_stands_for_null() {
    let second = |texture| Call::VerifySampler { index: 1, texture: Texture(texture), sampler: <_>::default() };
    let trace = write(&[(NEW_TEXTURE, 70), (sample(70), 0), (second(0), 0)]);
    assert_holds(&trace, &[NEW_TEXTURE, sample(0), NEW_TEXTURE, dispose(1), sample(0), second(1)]);
}

#[test]
fn records_longer_than_the_buffer_are_read() {
    let code = vec![3; 3 << 20];
    let trace =
        write(&[(Call::CreateEffect { code: &code }, 1), (Call::CreateEffect { code: &code }, 2), (PRESENT, 0)]);
    let summary = survey_with(&trace[..], |read| (read == code).then_some(0).or_else(|| panic!("the data changed")));
    assert_eq!(summary.unwrap(), Summary { calls: 3, draws: 0, frames: 1 });
}

#[test]
fn a_cut_is_reported_at_the_start_of_its_record() {
    let trace = varied_trace();
    for length in HEADER_BYTES..trace.len() {
        let Err(Error::Cut { offset }) = survey_of(&trace[..length]) else { panic!("no cut at {length}") };
        assert!(survey_of(&[&trace[..offset as usize], &[1]].concat()).is_ok());
    }
}

#[test]
fn damage_is_named_with_its_offset() {
    let message = |tail: &[u8]| survey_of(&[&varied_trace()[..HEADER_BYTES], tail].concat()).unwrap_err().to_string();
    assert_eq!(message(&[51, 200]), "the trace is damaged at byte 36: no call has the number 200");
    assert!(message(&[44, 255, 255, 255, 127]).contains("byte 35: a call has 2147483647 bytes of data"));
    assert!(message(&[17, 255, 255, 255, 255]).contains("-1 items"));
    assert!(message(&[48, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]).contains("effect 3 is applied, but is not loaded"));
}

#[test]
fn damaged_traces_are_refused_within_the_file_or_read() {
    let (original, mut random, mut read) = (varied_trace(), fastrand::Rng::with_seed(1), 0);
    for _ in 0..5000 {
        let mut trace = original.clone();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..trace.len());
            match random.u32(..4) {
                0 => _ = trace.remove(at),
                1 => trace.insert(at, random.u8(..64)),
                _ => trace[at] = random.u8(..) >> random.u32(..8),
            }
        }
        match survey_of(&trace) {
            Ok(summary) => read += u32::from(summary.calls > 0),
            Err(Error::NotATrace(_)) => assert_ne!(trace[..HEADER_BYTES], original[..HEADER_BYTES]),
            Err(Error::Cut { offset } | Error::Damaged { offset, .. }) => {
                // All before the fault is sound.
                assert!(survey_of(&[&trace[..offset as usize], &[1]].concat()).is_ok());
            }
            Err(error) => panic!("{error}"),
        }
    }
    assert!((500..4500).contains(&read), "{read} were read");
}

#[test]
fn other_files_are_refused_with_the_way_out() {
    for (file, cause) in
        [(&b""[..], "empty"), (b"hello", "creating a device"), (&[0; 99], "device"), (b"PK\x03\x04", "archive")]
    {
        let message = survey_of(file).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains("FNAVK_TRACE"), "{message}");
    }
}
