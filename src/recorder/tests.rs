use super::testing::*;

#[test]
fn without_optimisations_the_nodes_are_the_calls_in_order() {
    let mut frames = Frames::new(Optimisations::empty());
    frames.create(TEXTURE, 1).clear(Aspects::COLOR, 1).upload(TEXTURE, 0, true).sample(TEXTURE).bind(OTHER).draw();
    let nodes = ["zero 1 [0]", "pass 0: 1 clears", "write 1", "pass 0: 1 draws, reads [1]", "pass 2: 1 draws"];
    assert_eq!(frames.finish(), nodes);
}

#[test]
fn a_pass_reads_the_slots_that_its_shaders_sample_whenever_they_were_set() {
    let mut frames = Frames::new(Optimisations::empty());
    frames.sample(TEXTURE).bind(OTHER).draw_with(1).bind(TEXTURE).draw_with(0);
    assert_eq!(frames.finish(), ["pass 0: 1 draws, reads [1]", "pass 2: 1 draws, reads [1]", "pass 1: 1 draws"]);
}

#[test]
fn a_pass_that_does_not_follow_on_from_the_last_gets_its_opening_state() {
    let (mut frames, reference) = (Frames::new(Optimisations::empty()), Command::StencilReference(2));
    frames.set(Command::StencilReference(1)).draw().set(reference).bind(OTHER).draw().set(Command::SampleMask(3));
    let recording = frames.optimised();
    let [first, second] = [0, 1].map(|index| recording.passes().nth(index).unwrap());
    let program = Command::Program { program: Program::default(), samplers: 0 };
    assert_eq!(recording.commands_of(second, &mut 0)[0], [program, reference]);
    assert_eq!(recording.commands_of(second, &mut { first.commands.end })[0], []);
}

#[test]
fn a_marker_outlives_a_pass_that_is_optimised_away() {
    let mut frames = Frames::new(Optimisations::all());
    frames.clear(Aspects::COLOR, 1).recorder.mark(c"shadows".into());
    frames.bind(OTHER).draw().bind(TARGET).draw();
    assert_eq!(frames.finish(), ["marker", "pass 2: 1 draws", "pass 0: color 1, 1 draws"]);
}

#[test]
fn inserted_nodes_keep_their_order_and_come_before_the_nodes_that_they_name() {
    let mut recording = Recording { nodes: Vec::from_iter((0..4).map(Node::Marker)), ..Recording::default() };
    let mut insertions = [(0, 10), (2, 11), (2, 12), (3, 13)].map(|(index, it)| (index, Node::Marker(it))).to_vec();
    recording.insert(&mut insertions);
    assert_eq!(recording.nodes, [10, 0, 1, 11, 12, 2, 13, 3].map(Node::Marker));
    assert_eq!(insertions, []);
}

#[test]
fn a_query_has_a_segment_in_each_recording_that_it_draws_in() {
    let (mut frames, run) = (Frames::new(Optimisations::all()), QueryRun { query: 7, run: 1 });
    frames.recorder.begin_query(run);
    for _ in 0..2 {
        assert_eq!(frames.recorder.counting_query(), None);
        assert_eq!(frames.draw().recorder.counting_query(), Some(run));
        assert_eq!(frames.optimised().query_segments, [run]);
    }
}

#[test]
fn each_optimisation_can_be_turned_off_by_name() {
    assert_eq!(Optimisations::without(&["merge-draws".into(), "bc".into()]), !Optimisations::MERGE_DRAWS);
    assert_eq!(Optimisations::without(&["optimisations".into()]), Optimisations::empty());
}

/// Gives the first vertex and the count of each draw.
fn merged(record: impl FnOnce(&mut Recorder)) -> Vec<(u32, u32)> {
    let mut frames = Frames::new(Optimisations::MERGE_DRAWS);
    record(&mut frames.recorder);
    let draw = |command: &Command| if let Command::Draw(it) = command { Some((it.first, it.count)) } else { None };
    let recording = frames.optimised();
    let sprites = recording.sprites.iter().map(|sprite| (sprite.draw.first, sprite.draw.count));
    sprites.chain(recording.commands.iter().filter_map(draw)).collect()
}

#[test]
fn adjacent_lists_merge() {
    let draws = merged(|recorder| [0, 6, 12, 24].into_iter().for_each(|first| recorder.draw(triangles(first))));
    assert_eq!(draws, [(0, 18), (24, 6)]);
}

#[test]
fn strips_instances_sprites_and_draws_with_something_between_do_not_merge() {
    let cases: [fn(&mut Recorder, Draw); 5] = [
        |recorder, draw| recorder.draw(Draw { primitive: crate::xna::PrimitiveType::TriangleStrip, ..draw }),
        |recorder, draw| recorder.draw(Draw { instances: 2, ..draw }),
        |recorder, draw| recorder.draw_sprite(Sprite { draw, ..Sprite::default() }),
        |recorder, draw| {
            recorder.draw(draw);
            recorder.set(Command::StencilReference(1));
        },
        |recorder, draw| {
            recorder.draw(draw);
            recorder.transfer(Transfer::ExternalRead(TEXTURE));
        },
    ];
    for case in cases {
        let draws = merged(|recorder| {
            case(recorder, triangles(0));
            case(recorder, triangles(6));
            recorder.draw(triangles(12));
        });
        assert_eq!(draws, [(0, 6), (6, 6), (12, 6)]);
    }
}
