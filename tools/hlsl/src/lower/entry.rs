//! Connects a shader's function to its inputs and outputs, by their semantics.

use super::*;
use crate::ir::{self, Output, Semantic};

/// A part of a variable that takes one register.
struct Register {
    semantic: Semantic,
    /// The variable's components, in the order of their lanes.
    components: Vec<usize>,
}

pub fn shader(program: &Program, budget: &Budget, shader: &Shader) -> Result<ir::Shader> {
    let mut lowerer = Lowerer::new(program, budget, Target::Shader(shader.profile));
    let (function, is_pixel) = (&program.functions[shader.function], shader.profile.is_pixel());
    let (mut inputs, mut arguments, mut uniforms) = (Vec::new(), Vec::new(), shader.arguments.iter());
    for parameter in &function.parameters {
        let variable = &program.variables[parameter.variable];
        arguments.push(match parameter.is_uniform.then(|| uniforms.next()).flatten() {
            Some(value) => lowerer.evaluate(value)?,
            None if parameter.is_in => lowerer.input(variable, is_pixel, &mut inputs)?,
            None => zeros(&variable.ty),
        });
    }
    let (result, finals) = lowerer.inline(shader.function, arguments, shader.span)?;

    let written = function.parameters.iter().zip(finals).filter(|(parameter, _)| parameter.is_out);
    let mut outputs: Vec<Output> = Vec::new();
    for (variable, values) in
        [(function.result, result)].into_iter().chain(written.map(|(it, values)| (it.variable, values)))
    {
        let variable = &program.variables[variable];
        for Register { semantic, components } in registers(variable, false)? {
            if outputs.iter().any(|output| output.semantic == semantic) {
                return variable.span.error(format!("two outputs are {}{}", semantic.usage, semantic.index));
            }
            outputs.push(Output {
                semantic,
                values: components.iter().map(|&at| values[at]).collect(),
                span: variable.span,
            });
        }
    }
    let Lowerer { mut graph, exits, .. } = lowerer;
    let kill = |exit: &Exit| {
        graph.begin_step();
        graph.negative_if(exit.condition)
    };
    let kills = exits.iter().filter(|exit| exit.condition != Value::ZERO).map(kill).collect();
    Ok(ir::Shader { graph, inputs, outputs, kills })
}

impl Lowerer<'_> {
    fn input(&mut self, variable: &Variable, is_pixel: bool, inputs: &mut Vec<Semantic>) -> Result<Values> {
        let (mut values, scalars) = (zeros(&variable.ty).to_vec(), variable.ty.scalars());
        self.graph.span = variable.span;
        for Register { semantic, components } in registers(variable, is_pixel)? {
            let input = inputs.iter().position(|known| *known == semantic).unwrap_or_else(|| {
                inputs.push(semantic.clone());
                inputs.len() - 1
            });
            for (lane, at) in components.into_iter().enumerate() {
                let is_bool = scalars[at] == Some(Scalar::Bool);
                self.graph.begin_step();
                values[at] = match (semantic.usage.as_str(), self.graph.leaf(Op::Input(input, lane as u8), Range::ANY))
                {
                    ("VPOS", _) if lane >= 2 => Value::ZERO,
                    // Only its sign means anything.
                    ("VFACE", _) => {
                        let (face, back) =
                            (self.graph.leaf(Op::Input(input, 0), Range::ANY), if is_bool { 0.0 } else { -1.0 });
                        let back = self.graph.constant(back);
                        self.graph.select(face, Value::ONE, back)
                    }
                    (_, value) if is_bool => self.graph.differs(value, Value::ZERO),
                    (_, value) => value,
                };
            }
        }
        Ok(values.into())
    }
}

/// Far more than any profile has.
const MAX_REGISTERS: usize = 256;

fn registers(variable: &Variable, is_pixel_input: bool) -> Result<Vec<Register>> {
    let mut walk = Walk { registers: Vec::new(), component: 0, span: variable.span, is_pixel_input };
    let mut semantic = variable.semantic.as_deref().map(|text| walk.semantic(text));
    walk.visit(&variable.name, &variable.ty, variable.by_rows, &mut semantic)?;
    Ok(walk.registers)
}

struct Walk {
    registers: Vec<Register>,
    component: usize,
    span: Span,
    is_pixel_input: bool,
}

impl Walk {
    fn semantic(&self, text: &str) -> Semantic {
        let text = text.to_ascii_uppercase();
        // FNA3D refuses a shader that asks for centroid sampling.
        let text = text.strip_suffix("_CENTROID").unwrap_or(&text);
        let name = text.trim_end_matches(|last: char| last.is_ascii_digit());
        let usage = match name {
            "SV_POSITION" if self.is_pixel_input => "VPOS",
            "SV_POSITION" => "POSITION",
            "SV_TARGET" | "DIFFUSE" => "COLOR",
            "SPECULAR" => return Semantic { usage: "COLOR".into(), index: 1 },
            "SV_DEPTH" => "DEPTH",
            "SV_ISFRONTFACE" => "VFACE",
            other => other,
        };
        Semantic { usage: usage.into(), index: text[name.len()..].parse::<u16>().unwrap_or(0).into() }
    }

    /// Each register takes `semantic`, and leaves it with the next index.
    fn visit(&mut self, name: &str, ty: &Type, by_rows: bool, semantic: &mut Option<Semantic>) -> Result<()> {
        match (ty, semantic) {
            (Type::Void, _) => {}
            (Type::Array(element, count), semantic) => {
                (0..*count).try_for_each(|_| self.visit(name, element, by_rows, semantic))?
            }
            (Type::Struct(structure), outer) => {
                for member in &structure.members {
                    let mut own = member.semantic.as_deref().map(|text| self.semantic(text));
                    self.visit(
                        &member.name,
                        &member.ty,
                        member.by_rows,
                        if outer.is_some() { outer } else { &mut own },
                    )?;
                }
            }
            (Type::Object(_), _) => return self.span.error(format!("`{name}` must be `uniform`")),
            (Type::Numeric(..), None) => {
                return self.span.error(format!("`{name}` needs a semantic, such as `: TEXCOORD0`"));
            }
            (Type::Numeric(..), Some(_)) if self.registers.len() > MAX_REGISTERS => {
                return self.span.error(format!("`{name}` takes too many registers"));
            }
            (Type::Numeric(..), Some(semantic)) => {
                let mut slots: Vec<(u32, usize)> = ty.slots(by_rows).into_iter().zip(self.component..).collect();
                slots.sort_unstable();
                for run in slots.chunk_by(|one, next| one.0 / 4 == next.0 / 4) {
                    self.registers
                        .push(Register { semantic: semantic.clone(), components: run.iter().map(|it| it.1).collect() });
                    semantic.index += 1;
                }
                self.component += ty.size();
            }
        }
        Ok(())
    }
}
