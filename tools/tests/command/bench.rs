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
