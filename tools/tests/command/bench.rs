use crate::support::*;

/// The figures in the table's row for a library.
fn row(text: &str, library: &str) -> Vec<f64> {
    let line = text.lines().find_map(|line| line.strip_prefix(library)).unwrap();
    line.split_whitespace().map(|figure| figure.parse().unwrap()).collect()
}

#[test]
fn each_library_gets_a_row_of_frame_times() {
    let desk = Desk::new();
    desk.stripes("trace", 14);
    std::os::unix::fs::symlink(own_library(), desk.path("other.so")).unwrap();
    let text = desk.fnavk("bench trace fnavk other.so:Vulkan --headless --runs 1").succeeds();
    for library in ["fnavk ", "other.so:Vulkan "] {
        let [mean, median, longest, first] = row(&text, library)[..] else { panic!("{text}") };
        assert!(mean > 0.0 && median <= longest && first > 0.0, "{text}");
    }
    desk.fnavk("bench trace --headless --skip 14").fails_with("needs 15 frames");
    desk.fnavk("bench trace").fails_with("there is no display");
}

#[test]
fn latency_counts_from_the_start_of_the_frame_and_from_its_present() {
    let desk = Desk::new();
    desk.stripes("trace", 18);
    let text = desk.fnavk("bench trace --latency --skip 2 --headless --runs 1").succeeds();
    let [from_start, longest, from_present, idle] = row(&text, "fnavk ")[..] else { panic!("{text}") };
    assert!(longest >= from_start && from_start > from_present && idle > 0.0, "{text}");
}

#[test]
fn effects_that_do_not_load_are_named_and_left_out() {
    let desk = Desk::new();
    let effect = fnavk_asm::effect(SPRITE_EFFECT).unwrap();
    desk.write("effects/a.fxb", &effect);
    desk.write("effects/b.fxb", &effect[..40]);
    desk.write("effects/more/c.fxb", &effect);
    let text = desk.fnavk("bench effects --runs 1").succeeds();
    assert_has(&text, "2 of 3 effects");
    assert_has(&text, "fnavk does not load effects/b.fxb");
    let [total, _, longest] = row(&text, "fnavk ")[..] else { panic!("{text}") };
    assert!(total > longest, "{text}");
}

#[test]
fn each_workload_makes_its_draws_and_gets_processor_times() {
    let desk = Desk::new();
    let text = desk.fnavk("bench --workloads --headless --runs 1 --frames 2 --skip 1 --out kept").succeeds();
    let workloads = [
        ("texture-switches", 4000, 55_400),
        ("small-batches", 1500, 55_400),
        ("sprite-flood", 10, 174_000),
        ("lit-models", 2000, 19_800),
        ("user-primitives", 2000, 30_700),
        ("target-switches", 101, 63),
        ("glyph-uploads", 100, 160),
        ("new-states", 8, 253),
    ];
    for (name, draws, pixels) in workloads {
        let summary = FNA3D::trace::survey(&desk.read(&format!("kept/{name}.trace"))[..]).unwrap();
        assert_eq!((summary.frames, summary.draws), (2, 2 * draws), "{name}");
        let painted = desk.picture(&format!("kept/{name}-1.png")).pixels().filter(|pixel| pixel.0 != [0; 3]).count();
        assert!(painted.abs_diff(pixels) < pixels / 5, "{name} paints {painted} pixels");
        let table = text.split_once(name).unwrap().1;
        let [mean, _, _, _, thread, process, megabytes] = row(table, "fnavk ")[..] else { panic!("{text}") };
        assert!(mean > 0.0 && thread > 0.0 && process > 0.0 && megabytes > 1.0, "{text}");
    }
}

#[test]
fn the_first_librarys_lead_is_given_for_each_workload_and_in_the_mean() {
    let desk = Desk::new();
    std::os::unix::fs::symlink(own_library(), desk.path("other.so")).unwrap();
    let options = "--only new-states,target-switches --headless --runs 1 --frames 2 --skip 1";
    let text = desk.fnavk(&format!("bench --workloads fnavk other.so {options}")).succeeds();
    let (tables, leads) = text.split_once("lead over the best").unwrap();
    let [first, second, mean] = ["target-switches", "new-states", "geometric mean"].map(|name| row(leads, name)[0]);
    assert!((first - row(tables, "other.so ")[0] / row(tables, "fnavk ")[0]).abs() < 0.01 * (1.0 + first), "{text}");
    assert!((mean.powi(2) - first * second).abs() < 0.02 * (1.0 + first + second), "{text}");
    desk.fnavk("bench trace --only new-states").fails_with("--workloads");
    desk.fnavk("bench --workloads --only old-states").fails_with("old-states is in none of texture-switches,");
}

#[test]
fn a_library_that_draws_nothing_does_not_win() {
    let desk = Desk::new();
    desk.compile("faulty.c", "faulty.so", &["-shared", "-fPIC"]);
    let arguments = "bench --workloads faulty.so fnavk --only user-primitives --headless --runs 1 --frames 2 --skip 1";
    desk.fnavk(arguments).env("LOSE_ALL", "1").fails_with("faulty.so draws user-primitives unlike every other library");
}

#[test]
fn a_directory_of_traces_is_raced_without_a_library_that_cannot_play_them() {
    let desk = Desk::new();
    desk.stripes("first.trace", 3);
    desk.stripes("second.bin", 3);
    std::os::unix::fs::symlink(own_library(), desk.path("other.so")).unwrap();
    let text = desk.fnavk("bench . fnavk missing.so other.so --headless --runs 1 --skip 1").succeeds();
    assert_has(&text, "second: missing.so could not be timed");
    let leads = text.split_once("lead over the best").unwrap().1;
    assert!(["first", "second", "geometric mean"].iter().all(|name| row(leads, name)[0] > 0.0), "{text}");
}

#[test]
fn each_case_of_the_exports_gets_a_time() {
    let text = Desk::new().fnavk("bench --exports --check --headless --runs 1").succeeds();
    for (name, size) in [("texture-read", 32.0), ("query-count", 1.0), ("qoi-load", 4.0), ("device-create", 64.0)] {
        assert!(matches!(row(&text, name)[..], [given, 1.0, time] if given == size && time > 0.0), "{text}");
    }
}

#[test]
fn a_library_that_crashes_loses_only_that_case() {
    let desk = Desk::new();
    desk.compile("faulty.c", "faulty.so", &["-shared", "-fPIC"]);
    let race = |libraries: &str| {
        let options = "--only effect-apply,getters --check --headless --runs 1";
        desk.fnavk(&format!("bench --exports {libraries} {options}"))
    };
    let text = race("fnavk faulty.so").env("LOSE_ALL", "1").env("CRASH", "1").succeeds();
    assert!(text.lines().any(|line| line.starts_with("effect-apply") && line.ends_with('-')), "{text}");
    assert!(matches!(row(&text, "getters")[..], [_, _, ours, theirs, _] if ours > 0.0 && theirs > 0.0), "{text}");
    race("faulty.so fnavk").env("LOSE_ALL", "1").env("CRASH", "1").fails_with("faulty.so fails effect-apply");
}
