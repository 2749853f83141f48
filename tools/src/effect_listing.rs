//! Prints an effect in the style of its source.

use std::ffi::CStr;
use std::fmt::{self, Display, Formatter};

use FNA3D::effect::{Binding, Class, Effect, Kind, Name, Preshader, Scalar, Source, State, Type, Value};

#[rustfmt::skip]
const KINDS: [&str; 17] = [
    "void", "bool", "int", "float", "string", "texture", "texture1D", "texture2D", "texture3D", "textureCUBE", "sampler",
    "sampler1D", "sampler2D", "sampler3D", "samplerCUBE", "pixelshader", "vertexshader",
];

pub struct Listing<'a> {
    pub effect: &'a Effect,
    pub disassemble: bool,
}

impl Display for Listing<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        for parameter in self.effect.parameters() {
            writeln!(out, "{}", self.declaration(&parameter.value, &parameter.annotations))?;
        }
        for technique in self.effect.techniques() {
            writeln!(out, "\ntechnique {}{}", name(&technique.name), self.annotations(&technique.annotations))?;
            for pass in &technique.passes {
                writeln!(out, "    pass {}{}", name(&pass.name), self.annotations(&pass.annotations))?;
                pass.states.iter().try_for_each(|state| writeln!(out, "        {}", self.state(state)))?;
            }
        }
        if !self.disassemble {
            return Ok(());
        }
        for (index, (shader, program)) in self.effect.shaders().iter().zip(self.effect.programs()).enumerate() {
            let code = shader.to_string();
            let (model, code) = code.split_once('\n').unwrap_or((&code, ""));
            let preshader = program.preshader.as_ref().map(|preshader| block("preshader", &self.preshader(preshader)));
            let parts = [model, "\n", &self.bindings(&program.bindings), &preshader.unwrap_or_default(), code];
            write!(out, "\n{}", block(&format!("shader shader{index}"), &parts.concat()))?;
        }
        for (index, expression) in self.effect.expressions().iter().enumerate() {
            write!(out, "\n{}", block(&format!("expression{index}"), &self.preshader(expression)))?;
        }
        Ok(())
    }
}

impl Listing<'_> {
    fn declaration(&self, value: &Value, annotations: &[Value]) -> String {
        let words = &self.effect.defaults()[value.words.clone()];
        let items: Vec<_> = if value.ty.kind.is_sampler() {
            let states = |states: &[State]| states.iter().map(|state| self.state(state) + " ").collect::<String>();
            value.samplers.iter().map(|sampler| format!("sampler_state {{ {}}}", states(&sampler.states))).collect()
        } else if value.ty.kind.is_texture() || words.iter().all(|&word| word == 0) {
            Vec::new()
        } else {
            self.items(value)
        };
        let initializer = if items.is_empty() { String::new() } else { format!(" = {}", grouped(&items)) };
        format!("{}{}{initializer};", variable(&value.ty), self.annotations(annotations))
    }

    fn annotations(&self, annotations: &[Value]) -> String {
        let each: Vec<_> = annotations.iter().map(|annotation| self.declaration(annotation, &[])).collect();
        if each.is_empty() { String::new() } else { format!(" <{}>", each.join(" ")) }
    }

    /// The numbers or objects of a value, in the order of its source.
    fn items(&self, value: &Value) -> Vec<String> {
        let words = &self.effect.defaults()[value.words.clone()];
        value.ty.components().map(|component| self.item(component.kind, words[component.offset])).collect()
    }

    fn item(&self, kind: Kind, word: u32) -> String {
        let object = || &self.effect.objects()[word as usize];
        match kind.scalar() {
            Some(Scalar::Bool) => (word != 0).to_string(),
            Some(Scalar::Int) => word.cast_signed().to_string(),
            Some(Scalar::Float) => format!("{:?}", f32::from_bits(word)),
            None if kind == Kind::STRING => format!("\"{}\"", name(&object().text)),
            None => object().shader.map_or("NULL".into(), |shader| format!("shader{shader}")),
        }
    }

    fn state(&self, State { number, slot, value, source }: &State) -> String {
        let value = match source {
            Source::Shader(shader) => format!("shader{shader}"),
            Source::Named(parameter) => format!("<{}>", text(parameter)),
            Source::Expression(expression) => format!("expression{expression}"),
            Source::Element { parameter, expression } => {
                format!("{}[expression{expression}]", self.parameter_name(*parameter))
            }
            Source::Constant => {
                let word = self.effect.defaults()[value.words.clone()].first();
                let named = word.and_then(|&word| fnavk_asm::state_value_name(*number, word));
                named.map_or_else(|| grouped(&self.items(value)), str::to_owned)
            }
        };
        // The compiler gives a sampler's states this slot, which means nothing.
        let slot = if [0, 256].contains(slot) { String::new() } else { format!("[{slot}]") };
        format!("{}{slot} = {value};", fnavk_asm::state_name(*number).map_or_else(|| number.to_string(), str::to_owned))
    }

    fn parameter_name(&self, parameter: usize) -> String {
        name(&self.effect.parameters()[parameter].value.ty.name)
    }

    fn bindings(&self, bindings: &[Binding]) -> String {
        let line = |binding: &Binding| {
            format!("bind {binding}, {}, {}\n", self.parameter_name(binding.parameter), binding.count)
        };
        bindings.iter().map(line).collect()
    }

    fn preshader(&self, preshader: &Preshader) -> String {
        format!("{}{preshader}", self.bindings(preshader.bindings()))
    }
}

fn variable(ty: &Type) -> String {
    let kind = KINDS[ty.kind.0 as usize];
    let kind = match ty.class {
        Class::Scalar | Class::Object => kind.to_owned(),
        Class::Vector => format!("{kind}{}", ty.columns),
        Class::MatrixRows | Class::MatrixColumns => format!("{kind}{}x{}", ty.columns, ty.rows),
        Class::Struct => format!("struct {{ {}}}", ty.members.iter().map(|it| variable(it) + "; ").collect::<String>()),
    };
    let elements = if ty.elements > 0 { format!("[{}]", ty.elements) } else { String::new() };
    let semantic = ty.semantic.as_ref().map(|semantic| format!(" : {}", text(semantic))).unwrap_or_default();
    format!("{kind} {}{elements}{semantic}", name(&ty.name))
}

fn grouped(items: &[String]) -> String {
    if let [item] = items { item.clone() } else { format!("{{ {} }}", items.join(", ")) }
}

fn block(heading: &str, body: &str) -> String {
    format!("{heading} {{\n{}}}\n", body.lines().map(|line| format!("    {line}\n")).collect::<String>())
}

/// With control characters escaped, since they come from the file and go to a terminal.
fn text(text: &CStr) -> String {
    text.to_string_lossy().escape_debug().to_string()
}

fn name(name: &Name) -> String {
    name.as_deref().map(text).unwrap_or_default()
}
