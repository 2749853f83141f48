use super::*;
use RegisterSet::{Bool, Float, Int};
use Stage::Vertex;

const READ_EIGHT: &str = "m4x4 r0, r1, c0\n m4x4 oPos, r0, c4";

fn registers<const COUNT: usize>(host: &Host) -> [[f32; 4]; COUNT] {
    std::array::from_fn(|register| {
        std::array::from_fn(|lane| f32::from_bits(host.register(Vertex, Float, register as u32)[lane]))
    })
}

/// Checks `M` as a shader gets it, and as its preshader does.
#[track_caller]
fn assert_registers<const COUNT: usize>(parameters: &str, expected: [[u8; 4]; COUNT]) {
    let moves = String::from_iter((0..COUNT).map(|register| format!("mov oc{register}, c{register}\n")));
    for binding in ["bind c0, M".to_owned(), format!("preshader {{ bind c0, M\n {moves} }}")] {
        let host = vertex_pass(parameters, &format!("{binding}\n {READ_EIGHT}"));
        assert_eq!(registers(&host), expected.map(|register| register.map(f32::from)), "{binding}");
    }
}

#[test]
fn a_default_is_listed_by_rows_and_fills_a_register_with_each_column() {
    assert_registers("float2x2 M = { 1, 2, 3, 4 };", [[1, 3, 0, 0], [2, 4, 0, 0]]);
    assert_registers("column_major float2x3 M = { 1, 2, 3, 4, 5, 6 };", [[1, 4, 0, 0], [2, 5, 0, 0], [3, 6, 0, 0]]);
    assert_registers("float1x2 M = { 1, 2 };", [[1, 0, 0, 0], [2, 0, 0, 0]]);
    assert_registers(
        "int3x2 M[2] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 };",
        [[1, 3, 5, 0], [2, 4, 6, 0], [7, 9, 11, 0], [8, 10, 12, 0]],
    );
}

#[test]
fn row_major_fills_a_register_with_each_row() {
    assert_registers("row_major float2x3 M = { 1, 2, 3, 4, 5, 6 };", [[1, 2, 3, 0], [4, 5, 6, 0], [0; 4]]);
    assert_registers("row_major bool1x4 M = { true, false, true, true };", [[1, 0, 1, 1], [0; 4]]);
    assert_registers(
        "row_major int3x2 M[2] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 };",
        [[1, 2, 0, 0], [3, 4, 0, 0], [5, 6, 0, 0], [7, 8, 0, 0], [9, 10, 0, 0], [11, 12, 0, 0]],
    );
}

#[test]
fn each_matrix_in_a_struct_has_its_own_order() {
    assert_registers(
        "struct Inner { row_major float1x3 A; float2x2 B; }; struct Outer { Inner I; string S; int N; };
        Outer M[2] = { 1, 2, 3, 4, 5, 6, 7, \"a\", 8, 11, 12, 13, 14, 15, 16, 17, \"b\", 18 };",
        [
            [1, 2, 3, 0],
            [4, 6, 0, 0],
            [5, 7, 0, 0],
            [8, 0, 0, 0],
            [11, 12, 13, 0],
            [14, 16, 0, 0],
            [15, 17, 0, 0],
            [18, 0, 0, 0],
        ],
    );
}

#[test]
fn the_host_sees_columns_whatever_the_order_and_in_annotations_too() {
    let effect = load("row_major float2x2 M <float2x2 Note = { 5, 6, 7, 8 };> = { 1, 2, 3, 4 };");
    let words = |value: &Value| effect.defaults()[value.words.clone()].to_vec();
    let parameter = &effect.parameters()[0];
    assert_eq!(words(&parameter.value), floats([1.0, 3.0, 0.0, 0.0, 2.0, 4.0, 0.0, 0.0]));
    assert_eq!(words(&parameter.annotations[0]), floats([5.0, 7.0, 0.0, 0.0, 6.0, 8.0, 0.0, 0.0]));
}

#[test]
fn a_row_major_matrix_follows_what_the_host_writes() {
    let code = format!("bind c0, M, 1\n preshader {{ bind c0, M\n mov oc2, c1 }}\n {READ_EIGHT}");
    let mut host = vertex_pass("row_major float2x3 M;", &code);
    for last in [6.0, 7.0] {
        host.set("M", &floats([1.0, 4.0, 0.0, 0.0, 2.0, 5.0, 0.0, 0.0, 3.0, last]));
        host.apply(0, 0);
        assert_eq!(registers(&host), [[1.0, 2.0, 3.0, 0.0], [0.0; 4], [4.0, 5.0, last, 0.0]]);
    }
}

#[test]
fn the_order_counts_in_integer_and_boolean_registers() {
    for (order, integers, second) in [("column_major", [1, 4, 7, 0], 0), ("row_major", [1, 2, 3, 0], 1)] {
        let host = vertex_pass(
            &format!("{order} int3x3 I = {{ 1, 2, 3, 4, 5, 6, 7, 8, 9 }}; {order} bool2x2 B = {{ 1, 1, 0, 1 }};"),
            "bind i0, I\n bind b0, B\n rep i0\n if b1\n endif\n endrep",
        );
        assert_eq!([host.register(Vertex, Int, 0), host.register(Vertex, Bool, 1)], [&integers[..], &[second]]);
    }
}
