use super::*;
use crate::xna::{DepthState, PrimitiveType};

const TARGET: ImageId = ImageId(0);
const TEXTURE: ImageId = ImageId(1);
const BUFFER: BufferId = BufferId(1);
const STAGED: Location = Location { buffer: BufferId(0), offset: 0 };

fn recorder() -> Recorder {
    let mut recorder = Recorder::default();
    let colors = [Some(Attachment { image: TARGET, layer: 0 }), None, None, None];
    recorder.set_targets(Targets { colors, depth: None, size: [4, 4] });
    recorder
}

fn draw(primitive: PrimitiveType, first: u32) -> Draw {
    Draw { primitive, indexed: false, first, count: 6, base_vertex: 0, instances: 1 }
}

fn triangles(first: u32) -> Draw {
    draw(PrimitiveType::TriangleList, first)
}

fn finish(recorder: &mut Recorder) -> Recording {
    let mut recording = Recording::default();
    recorder.finish(&mut recording);
    recording
}

#[test]
fn commands_stay_small() {
    assert!(size_of::<Command>() <= 32);
}

#[test]
fn clears_before_the_first_draw_fold_into_the_load() {
    let mut recorder = recorder();
    recorder.clear(Clear { color: Some([1.0; 4]), depth: Some(0.5), stencil: None });
    recorder.clear(Clear { color: Some([0.0; 4]), depth: None, stencil: None });
    let recording = finish(&mut recorder);
    assert_eq!(recording.commands, [Command::BeginPass(0), Command::EndPass]);
    assert_eq!(recording.passes[0].load, Clear { color: Some([0.0; 4]), depth: Some(0.5), stencil: None });
}

#[test]
fn only_a_write_to_something_used_splits_the_pass() {
    let (mut recorder, shape) = (recorder(), TextureShape::flat(4, 4));
    recorder.draw(triangles(0));
    recorder.write_image(STAGED, TEXTURE, shape.whole_level(0, 0), &shape);
    recorder.use_image(TEXTURE);
    recorder.draw(triangles(0));
    recorder.write_image(STAGED, TEXTURE, shape.whole_level(0, 0), &shape);
    recorder.draw(triangles(0));
    let recording = finish(&mut recorder);
    assert_eq!((recording.hoisted.len(), recording.transfers.len(), recording.passes.len()), (1, 1, 2));
}

#[test]
fn an_unread_write_does_not_overtake_an_ordered_one() {
    let mut recorder = recorder();
    recorder.use_buffer(BUFFER);
    for unread in [true, false, true] {
        recorder.write_buffer(STAGED, BUFFER, Spread::packed(0, 4), unread);
    }
    let recording = finish(&mut recorder);
    assert_eq!((recording.hoisted.len(), recording.transfers.len()), (1, 2));
}

#[test]
fn only_levels_that_nothing_filled_are_zeroed() {
    let (mut recorder, shape) = (recorder(), TextureShape { levels: 2, ..TextureShape::flat(4, 4) });
    recorder.add_blank_image(TEXTURE, &shape);
    recorder.write_image(STAGED, TEXTURE, shape.whole_level(0, 0), &shape);
    recorder.use_image(TEXTURE);
    assert_eq!(finish(&mut recorder).hoisted[1..], [Transfer::ZeroImage { image: TEXTURE, layer: 0, level: 1 }]);
}

#[test]
fn adjacent_lists_merge_and_strips_do_not() {
    let mut recorder = recorder();
    let strips = [draw(PrimitiveType::TriangleStrip, 0), draw(PrimitiveType::TriangleStrip, 6)];
    for draw in [triangles(0), triangles(6), triangles(18), strips[0], strips[1]] {
        recorder.draw(draw);
    }
    let expected = [Draw { count: 12, ..triangles(0) }, triangles(18), strips[0], strips[1]].map(Command::Draw);
    assert_eq!(finish(&mut recorder).commands[1..5], expected);
}

#[test]
fn a_query_has_a_span_in_each_recording_that_it_draws_in() {
    let (mut recorder, run) = (recorder(), QueryRun { query: 7, run: 1 });
    recorder.begin_query(run);
    for _ in 0..2 {
        recorder.draw(triangles(0));
        assert_eq!(finish(&mut recorder).spans, [run]);
    }
    assert_eq!(recorder.end_query(), 2);
}

#[test]
fn parked_clears_join_their_targets_next_pass_or_come_before_a_read() {
    let (red, far) = (Clear { color: Some([1.0, 0.0, 0.0, 1.0]), ..Clear::default() }, Some(1.0));
    let shape = TextureShape::flat(4, 4);
    let leave_cleared = || {
        let mut recorder = recorder();
        let home = *recorder.targets();
        recorder.clear(Clear { color: Some([0.0; 4]), depth: far, stencil: None });
        recorder.park_clears();
        recorder
            .set_targets(Targets { colors: [Some(Attachment { image: TEXTURE, layer: 0 }), None, None, None], ..home });
        recorder.draw(triangles(0));
        (recorder, home)
    };

    let (mut recorder, home) = leave_cleared();
    recorder.set_targets(home);
    recorder.clear(red);
    assert_eq!(finish(&mut recorder).passes[1..], [Pass { targets: home, load: Clear { depth: far, ..red } }]);

    let (mut recorder, home) = leave_cleared();
    recorder.read_image(TARGET, BUFFER, shape.whole_level(0, 0));
    let recording = finish(&mut recorder);
    assert_eq!(recording.passes[1].targets, home);
    assert!(recording.commands.ends_with(&[Command::BeginPass(1), Command::EndPass, Command::Transfer(0)]));

    let (mut recorder, home) = leave_cleared();
    assert_eq!(finish(&mut recorder).passes[1].targets, home);
}

#[test]
fn a_depth_clear_waits_for_a_draw_that_tests_depth() {
    let mut recorder = recorder();
    let colors = recorder.targets().colors;
    let mut frame = |size, clears: [Option<f32>; 2], test| {
        recorder.set_targets(Targets { colors, depth: Some(TEXTURE), size });
        for (depth, test) in clears.into_iter().zip([false, test]) {
            recorder.clear(Clear { depth, ..Clear::default() });
            recorder.set(Command::DepthStencil(DepthState { test, ..Default::default() }, Default::default()));
            recorder.draw(triangles(0));
        }
        Vec::from_iter(finish(&mut recorder).passes.iter().map(|pass| (pass.targets.size, pass.load.depth)))
    };
    assert_eq!(frame([4, 4], [Some(0.1), Some(0.2)], false), [([4, 4], None)]);
    assert_eq!(frame([4, 4], [None, None], true), [([4, 4], Some(0.2))]);
    assert_eq!(frame([4, 4], [Some(0.3), None], false), [([4, 4], None)]);
    // A smaller pass cannot make the whole clear.
    assert_eq!(frame([2, 2], [None, None], true), [([4, 4], Some(0.3)), ([2, 2], None)]);
}
