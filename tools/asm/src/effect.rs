//! Reads an effect's declarations in one pass, and adds each to the container.

use std::collections::HashMap;

use crate::scanner::{Scanner, boolean, integer, real};
use crate::write::container::{Blob, Container, Owner, Resource, State, Table};
use crate::write::preshader::Use;
use crate::write::states::{self, Takes};
use crate::write::tokens::is_pixel_shader;
use crate::write::types::{self, Variable};
use crate::{Result, preshader, shader};

const MAX_SCALARS: u32 = 1 << 20;

struct Assembler<'a> {
    source: Scanner<'a>,
    file: Container,
    parameters: Vec<Variable>,
    structs: HashMap<&'a str, Variable>,
    shaders: HashMap<&'a str, Vec<u32>>,
}

pub fn assemble(source: Scanner) -> Result<Vec<u8>> {
    let (parameters, structs, shaders) = Default::default();
    let mut assembler = Assembler { source, file: Container::new(), parameters, structs, shaders };
    loop {
        match assembler.source.peek() {
            "" if assembler.file.parameters.count + assembler.file.techniques.count == 0 => {
                return Err(assembler.source.error("the source has no parameter and no technique"));
            }
            "" => return Ok(assembler.file.finish()),
            ";" => assembler.source.expect(";")?,
            "struct" => assembler.structure()?,
            "shader" => assembler.named_shader()?,
            "technique" => assembler.technique()?,
            _ => assembler.parameter()?,
        }
    }
}

impl Assembler<'_> {
    fn structure(&mut self) -> Result<()> {
        self.source.expect("struct")?;
        let name = self.source.name()?;
        let mut structure = Variable::unnamed(types::STRUCT, 0);
        self.source.expect("{")?;
        while structure.members.is_empty() || !self.source.accept("}") {
            structure.members.push(self.variable()?);
            self.source.expect(";")?;
        }
        self.check_size(&structure)?;
        self.structs.insert(name, structure);
        Ok(())
    }

    fn named_shader(&mut self) -> Result<()> {
        self.source.expect("shader")?;
        let name = self.source.name()?;
        if self.shaders.contains_key(name) {
            return Err(self.source.error(format!("the shader `{name}` is declared twice")));
        }
        self.shaders.insert(name, shader::assemble(&self.source.block()?, &self.parameters)?);
        Ok(())
    }

    /// `row_major type name[elements] : SEMANTIC`
    fn variable(&mut self) -> Result<Variable> {
        let row_major = self.source.accept("row_major");
        let has_order = row_major || self.source.accept("column_major");
        let type_name = self.source.name()?;
        let variable = self.structs.get(type_name).cloned().or_else(|| Variable::built_in(type_name));
        let mut variable = variable.ok_or_else(|| self.source.error(format!("`{type_name}` is not a type")))?;
        if has_order && variable.class != types::MATRIX_ROWS {
            return Err(self.source.error(format!("`{type_name}` is not a matrix, so it has no packing order")));
        }
        variable.row_major = row_major;
        variable.name = self.source.name()?.into();
        variable.elements = self.source.subscript()?.unwrap_or(0);
        if self.source.accept(":") {
            variable.semantic = self.source.name()?.into();
        }
        self.check_size(&variable)?;
        Ok(variable)
    }

    fn check_size(&self, variable: &Variable) -> Result<()> {
        if variable.scalars() > MAX_SCALARS {
            return Err(self.source.error(format!("a variable holds at most {MAX_SCALARS} values")));
        }
        Ok(())
    }

    fn parameter(&mut self) -> Result<()> {
        let variable = self.variable()?;
        if types::find(&self.parameters, &variable.name).is_ok() {
            return Err(self.source.error(format!("the parameter `{}` is declared twice", variable.name)));
        }
        let annotations = self.annotations()?;
        let value = self.initializer(&variable)?;
        self.file.parameter(value, false, &annotations);
        self.parameters.push(variable);
        Ok(())
    }

    fn annotations(&mut self) -> Result<Table> {
        let mut annotations = Table::default();
        if self.source.accept("<") {
            while !self.source.accept(">") {
                let variable = self.variable()?;
                annotations.push(&[&self.initializer(&variable)?]);
            }
        }
        Ok(annotations)
    }

    /// `;` or `= values;`
    fn initializer(&mut self, variable: &Variable) -> Result<[u32; 2]> {
        let given = self.source.accept("=");
        let mut words = Vec::new();
        self.values(variable, given, &mut words)?;
        while given && (self.source.accept("}") || self.source.accept(",")) {}
        self.source.expect(";")?;
        Ok(self.file.value(variable, &words))
    }

    fn values(&mut self, variable: &Variable, given: bool, words: &mut Vec<u32>) -> Result<()> {
        for element in 0..variable.elements.max(1) {
            for member in &variable.members {
                self.values(member, given, words)?;
            }
            for _ in 0..if variable.class == types::STRUCT { 0 } else { variable.rows * variable.columns } {
                // As in HLSL, braces only group values for the reader.
                while given && ["{", "}", ","].iter().any(|mark| self.source.accept(mark)) {}
                if given && self.source.peek() == ";" {
                    return Err(self.source.error(format!("`{}` needs {} values", variable.name, variable.scalars())));
                }
                if variable.is_sampler() {
                    let owner = Owner::Sampler { parameter: self.file.parameters.count, element };
                    let states = if given { self.sampler_states(owner)? } else { Table::default() };
                    words.push(states.count);
                    words.extend(states.words);
                } else {
                    words.push(self.value(variable, given)?);
                }
            }
        }
        Ok(())
    }

    fn value(&mut self, variable: &Variable, given: bool) -> Result<u32> {
        let contents = match variable.kind {
            _ if !given && variable.class != types::OBJECT => return Ok(0),
            _ if !given => Blob::code(&[]),
            types::BOOL => return self.source.parsed(boolean),
            types::INT => return self.source.parsed(integer),
            types::FLOAT => return self.source.parsed(real).map(f32::to_bits),
            types::STRING => Blob::text(self.source.string()?),
            types::PIXEL_SHADER | types::VERTEX_SHADER if self.source.accept("null") => Blob::code(&[]),
            types::PIXEL_SHADER | types::VERTEX_SHADER => {
                let name = self.source.name()?;
                Blob::code(&self.shader(name, variable.kind)?)
            }
            _ => return Err(self.source.error("a texture has no default value")),
        };
        Ok(self.file.object(Some(contents)))
    }

    /// The shader called `name`, or the block that follows `asm`.
    fn shader(&mut self, name: &str, kind: u32) -> Result<Vec<u32>> {
        let code = match self.shaders.get(name) {
            Some(code) => code.clone(),
            None if name == "asm" => shader::assemble(&self.source.block()?, &self.parameters)?,
            None => return Err(self.source.error(format!("no shader `{name}` is declared above"))),
        };
        if is_pixel_shader(&code) != (kind == types::PIXEL_SHADER) {
            return Err(self.source.error(format!("`{name}` is a shader of the other stage")));
        }
        Ok(code)
    }

    fn technique(&mut self) -> Result<()> {
        let (name, annotations) = self.heading("technique")?;
        let mut passes = Table::default();
        self.source.expect("{")?;
        while !self.source.accept("}") {
            let (name, annotations) = self.heading("pass")?;
            let states = self.states(Owner::Pass { technique: self.file.techniques.count, pass: passes.count })?;
            passes.push_section(name, &annotations, &states);
        }
        self.file.techniques.push_section(name, &annotations, &passes);
        Ok(())
    }

    fn heading(&mut self, keyword: &str) -> Result<(u32, Table)> {
        self.source.expect(keyword)?;
        Ok((self.file.string(self.source.optional_name().unwrap_or_default()), self.annotations()?))
    }

    fn sampler_states(&mut self, owner: Owner) -> Result<Table> {
        self.source.expect("sampler_state")?;
        self.states(owner)
    }

    fn states(&mut self, owner: Owner) -> Result<Table> {
        let mut states = Table::default();
        self.source.expect("{")?;
        while !self.source.accept("}") {
            let (number, takes) = self.source.parsed(states::find)?;
            let slot = self.source.subscript()?.unwrap_or(0);
            self.source.expect("=")?;
            let stated_type = self.expression_type(takes);
            let resource = self.resource(takes)?;
            let (variable, words) = match (stated_type, &resource) {
                (Some(variable), Some(_)) => (variable.clone(), vec![0; variable.scalars() as usize]),
                (Some(_), None) => return Err(self.source.unexpected("an expression")),
                (None, resource) => self.state_value(takes, resource.is_some())?,
            };
            self.source.expect(";")?;
            self.file.state(owner, &mut states, State { number, slot, of: variable, words, resource });
        }
        Ok(states)
    }

    /// The type in front of an expression, as in `float4 preshader { ... }`.
    fn expression_type(&mut self, takes: Takes) -> Option<Variable> {
        let is_number = |variable: &Variable| variable.class != types::OBJECT && !matches!(takes, Takes::Object(_));
        let variable = Variable::built_in(self.source.peek()).filter(is_number)?;
        self.source.token();
        Some(variable)
    }

    /// The type and words that the file holds for a state. They are only a placeholder if it has a resource.
    fn state_value(&mut self, takes: Takes, has_resource: bool) -> Result<(Variable, Vec<u32>)> {
        let number_of = |kind| Variable::unnamed(types::MATRIX_ROWS, kind);
        let number = number_of(if takes == Takes::Float { types::FLOAT } else { types::INT });
        let (variable, word) = match takes {
            Takes::Object(kind) => return Ok(self.file.object_placeholder(kind, has_resource)),
            _ if has_resource => (number, 0),
            _ if self.source.accept("{") => {
                let mut words = Vec::new();
                while words.is_empty() || !self.source.accept("}") {
                    words.push(self.source.parsed(real).map(f32::to_bits)?);
                    self.source.accept(",");
                }
                return Ok((Variable { rows: words.len() as u32, ..number_of(types::FLOAT) }, words));
            }
            _ => (number, self.source.parsed(|text| takes.constant(text))?),
        };
        Ok((variable, vec![word]))
    }

    /// The right side of a state, unless it is a constant.
    fn resource(&mut self, takes: Takes) -> Result<Option<Resource>> {
        if self.source.accept("<") {
            let path = self.path()?;
            self.source.expect(">")?;
            return Ok(Some(Resource::Parameter(path)));
        }
        let Takes::Object(kind) = takes else {
            let next = self.source.peek();
            if takes.constant(next).is_err() && types::find(&self.parameters, next).is_ok() {
                return self.element().map(Some);
            }
            return ["(", "preshader"].contains(&next).then(|| self.expression().map(Resource::Code)).transpose();
        };
        if self.source.accept("null") {
            return Ok(None);
        }
        let name = self.source.peek();
        if kind >= types::PIXEL_SHADER && types::find(&self.parameters, name).is_err() {
            self.source.name()?;
            return Ok(Some(Resource::Code(self.shader(name, kind)?)));
        }
        self.element().map(Some)
    }

    /// `Array[expression]`
    fn element(&mut self) -> Result<Resource> {
        let array = self.parameter_name()?;
        self.source.expect("[")?;
        let index = self.expression()?;
        self.source.expect("]")?;
        Ok(Resource::Element { array, index })
    }

    /// `Name`, `Name[2]` or `Name[2].Member`. Only the parameter is checked.
    fn path(&mut self) -> Result<String> {
        let mut path = self.source.name()?.to_owned();
        let parameter = path.split('.').next().unwrap_or_default();
        types::find(&self.parameters, parameter).map_err(|message| self.source.error(message))?;
        while let Some(index) = self.source.subscript()? {
            path += &format!("[{index}]");
            if self.source.peek().starts_with('.') {
                path += self.source.token();
            }
        }
        Ok(path)
    }

    fn parameter_name(&mut self) -> Result<String> {
        self.source.parsed(|name| types::find(&self.parameters, name).map(|parameter| parameter.name.clone()))
    }

    /// `preshader { ... }`, or a parameter's name with or without parentheses.
    fn expression(&mut self) -> Result<Vec<u32>> {
        if self.source.accept("preshader") {
            return preshader::assemble(&self.source.block()?, &self.parameters, Use::Expression);
        }
        let parenthesised = self.source.accept("(");
        let name = self.parameter_name()?;
        if parenthesised {
            self.source.expect(")")?;
        }
        preshader::value_of(&name, self.source.line(), &self.parameters)
    }
}
