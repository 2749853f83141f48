use super::*;

/// The lengths of each mode's shaders, which tell them apart.
fn lengths(source: &str) -> Vec<(Option<usize>, usize)> {
    let effect = load(source);
    let length = |shader: usize| effect.shaders()[shader].length();
    effect.modes().into_iter().map(|mode| (mode.vertex.map(length), length(mode.pixel))).collect()
}

fn shaders(version: &str, lengths: &[usize]) -> String {
    let shader = |&length: &usize| format!("asm {{ {version}\n{} }}", "mov r0, c0\n".repeat(length));
    Vec::from_iter(lengths.iter().map(shader)).join(", ")
}

#[test]
fn the_loaded_choices_come_first_and_then_the_longest() {
    let source = format!(
        "int Index = 2; bool Zero = false; vertexshader V[3] = {{ {} }}; pixelshader P[3] = {{ {} }};
        technique {{
            pass {{ VertexShader = V[Index]; PixelShader = P[Index]; }}
            pass {{ VertexShader = V[Zero]; }}
            pass {{ PixelShader = P[Zero]; }}
        }}",
        shaders("vs_2_0", &[4, 1, 7]),
        shaders("ps_2_0", &[5, 2, 8]),
    );
    assert_eq!(lengths(&source), [(Some(7), 8), (None, 5), (Some(4), 5), (Some(1), 2), (None, 2)]);
}

#[test]
fn each_stage_may_have_a_parameter_of_its_own() {
    let source = format!(
        "bool Skinned = false; float Lights = 0; vertexshader V[2] = {{ {} }}; pixelshader P[2] = {{ {} }};
        technique {{ pass {{ VertexShader = V[Skinned]; PixelShader = P[Lights]; }} }}",
        shaders("vs_2_0", &[1, 9]),
        shaders("ps_2_0", &[2, 3]),
    );
    assert_eq!(lengths(&source), [(Some(1), 2), (Some(9), 2), (Some(1), 3)]);
}
