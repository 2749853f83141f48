//! Puts the parameters, techniques and compiled shaders into an `fx_2_0` container.
//!
//! As from Microsoft's compiler, every global that is not `static` is a parameter, used or not, in the source's order.

use std::rc::Rc;

use fnavk_asm::write::container::{self, Blob, Container, Owner, Resource, Table};
use fnavk_asm::write::preshader::Use;
use fnavk_asm::write::types::{self as binary, Variable as Description};
use rustc_hash::FxHashMap;

use crate::backend::{self, Descriptions, preshader};
use crate::diagnostic::{Message, Result};
use crate::ir::{Graph, Value};
use crate::lower::{self, Budget};
use crate::program::*;
use crate::source::Span;
use crate::types::{Scalar, Shape, Type};

/// What the back end's work on one node counts for in the budget, beside the making of it.
const NODE_COST: usize = 8;

#[derive(PartialEq, Eq, Hash)]
enum ShaderKey {
    /// A function with no arguments gives the same code wherever it is compiled for one profile.
    Function(FunctionId, &'static str),
    Written(*const Shader),
}

struct Writer<'a> {
    program: &'a Program,
    budget: &'a Budget,
    warnings: &'a mut Vec<Message>,
    descriptions: Descriptions,
    compiled: FxHashMap<ShaderKey, Vec<u32>>,
    file: Container,
}

pub fn write(program: &Program, budget: &Budget, warnings: &mut Vec<Message>) -> Result<Vec<u8>> {
    let descriptions =
        program.parameters.iter().map(|it| (it.variable, describe_variable(&program.variables[it.variable]))).collect();
    let mut writer =
        Writer { program, budget, warnings, descriptions, compiled: FxHashMap::default(), file: Container::new() };
    for parameter in &program.parameters {
        let (annotations, value) = (writer.annotations(&parameter.annotations)?, writer.value(parameter)?);
        writer.file.parameter(value, parameter.is_shared, &annotations);
    }
    program.techniques.iter().try_for_each(|technique| writer.technique(technique))?;
    Ok(writer.file.finish())
}

fn describe_variable(Variable { name, semantic, ty, by_rows, .. }: &Variable) -> Description {
    Description { row_major: *by_rows, ..describe(name, semantic, ty) }
}

fn describe(name: &str, semantic: &Option<Rc<str>>, ty: &Type) -> Description {
    let mut description = match ty.innermost() {
        Type::Numeric(scalar, shape) => {
            let class = match shape {
                Shape::Scalar => binary::SCALAR,
                Shape::Vector(_) => binary::VECTOR,
                Shape::Matrix(..) => binary::MATRIX_ROWS,
            };
            let (rows, columns) = shape.rows_and_columns();
            Description { rows: rows as u32, columns: columns as u32, ..Description::unnamed(class, kind(*scalar)) }
        }
        Type::Object(kind) => Description::unnamed(binary::OBJECT, *kind),
        Type::Struct(structure) => {
            let members = structure.members.iter().map(|member| describe(&member.name, &member.semantic, &member.ty));
            Description {
                members: members.collect(),
                columns: structure.size as u32,
                ..Description::unnamed(binary::STRUCT, 0)
            }
        }
        Type::Void | Type::Array(..) => Description::default(),
    };
    if let Type::Array(..) = ty {
        description.elements = (ty.size() / ty.innermost().size().max(1)) as u32;
    }
    Description { name: name.into(), semantic: semantic.as_deref().unwrap_or_default().into(), ..description }
}

fn kind(scalar: Scalar) -> u32 {
    match scalar {
        Scalar::Bool => binary::BOOL,
        Scalar::Int => binary::INT,
        Scalar::Half | Scalar::Float | Scalar::Double => binary::FLOAT,
    }
}

fn words(numbers: &[f64], ty: &Type) -> Vec<u32> {
    let word =
        |(&number, scalar)| if scalar > Some(Scalar::Int) { (number as f32).to_bits() } else { number as i64 as u32 };
    numbers.iter().zip(ty.scalars()).map(word).collect()
}

impl Writer<'_> {
    fn annotations(&mut self, annotations: &[Parameter]) -> Result<Table> {
        let mut table = Table::default();
        for annotation in annotations {
            table.push(&[&self.value(annotation)?]);
        }
        Ok(table)
    }

    fn value(&mut self, parameter: &Parameter) -> Result<[u32; 2]> {
        let variable = &self.program.variables[parameter.variable];
        let mut contents = match &variable.initializer {
            Some(default) => words(&lower::constants(self.program, self.budget, default)?, &variable.ty),
            None if parameter.objects.is_empty() => vec![0; variable.ty.size()],
            None => Vec::new(),
        };
        for (element, object) in (0..).zip(&parameter.objects) {
            if variable.ty.is_sampler() {
                let owner = Owner::Sampler { parameter: self.file.parameters.count, element };
                let states = self.states(owner, if let Object::Sampler(states) = object { states } else { &[] })?;
                contents.push(states.count);
                contents.extend(states.words);
            } else {
                let blob =
                    if let Object::Text(text) = object { Blob::text(text) } else { Blob::code(&self.code(object)?) };
                contents.push(self.file.object(Some(blob)));
            }
        }
        Ok(self.file.value(&describe_variable(variable), &contents))
    }

    /// It is empty for anything but a shader.
    fn code(&mut self, object: &Object) -> Result<Vec<u32>> {
        let shader = match object {
            Object::Shader(shader) => shader,
            Object::Assembled(code) => return Ok(code.to_vec()),
            Object::Null | Object::Text(_) | Object::Sampler(_) => return Ok(Vec::new()),
        };
        let is_plain = shader.arguments.is_empty();
        let key = if is_plain {
            ShaderKey::Function(shader.function, shader.profile.name)
        } else {
            ShaderKey::Written(Rc::as_ptr(shader))
        };
        if let Some(code) = self.compiled.get(&key) {
            return self.budget.spend(code.len(), shader.span).map(|()| code.clone());
        }
        let lowered = lower::shader(self.program, self.budget, shader)?;
        self.budget.spend(lowered.graph.len() * NODE_COST, shader.span)?;
        let code = backend::compile(self.program, &self.descriptions, shader, &lowered, self.warnings)?;
        self.compiled.insert(key, code.clone());
        Ok(code)
    }

    fn technique(&mut self, technique: &Section<Section<State>>) -> Result<()> {
        let (name, annotations) = (self.file.name(&technique.name), self.annotations(&technique.annotations)?);
        let mut passes = Table::default();
        for pass in &technique.contents {
            let (name, annotations) = (self.file.name(&pass.name), self.annotations(&pass.annotations)?);
            let states =
                self.states(Owner::Pass { technique: self.file.techniques.count, pass: passes.count }, &pass.contents)?;
            passes.push_section(name, &annotations, &states);
        }
        self.file.techniques.push_section(name, &annotations, &passes);
        Ok(())
    }

    fn states(&mut self, owner: Owner, states: &[State]) -> Result<Table> {
        let mut table = Table::default();
        for &State { number, slot, ref value } in states {
            let (kind, resource) = match value {
                StateValue::Numbers(expr) => {
                    let (of, words, resource) = self.numbers(expr)?;
                    self.file.state(owner, &mut table, container::State { number, slot, of, words, resource });
                    continue;
                }
                StateValue::Object(kind, object) => {
                    (kind, Some(self.code(object)?).filter(|code| !code.is_empty()).map(Resource::Code))
                }
                StateValue::Named(kind, name) => (kind, Some(Resource::Parameter(name.clone()))),
                StateValue::Element(kind, array, index) => {
                    let (graph, values) = lower::expression(self.program, self.budget, index)?;
                    let (array, index) =
                        (self.descriptions[array].name.clone(), self.expression(&graph, &values, index.span)?);
                    (kind, Some(Resource::Element { array, index }))
                }
            };
            let (of, words) = self.file.object_placeholder(*kind, resource.is_some());
            self.file.state(owner, &mut table, container::State { number, slot, of, words, resource });
        }
        Ok(table)
    }

    /// A state's type, its value, and its expression if it depends on parameters.
    fn numbers(&mut self, expr: &Expr) -> Result<(Description, Vec<u32>, Option<Resource>)> {
        let (graph, values) = lower::expression(self.program, self.budget, expr)?;
        let numbers: Option<Vec<f64>> = values.iter().map(|&value| graph.as_constant(value)).collect();
        let kind = if expr.ty == Type::INT { binary::INT } else { binary::FLOAT };
        let row = Description { rows: values.len() as u32, ..Description::unnamed(binary::MATRIX_ROWS, kind) };
        // FNA3D overruns its memory on a row of more than four numbers, so those are an array.
        let of = if values.len() > 4 { describe("", &None, &expr.ty) } else { row };
        Ok(match numbers {
            Some(numbers) => (of, words(&numbers, &expr.ty), None),
            None => (of, vec![0; values.len()], Some(Resource::Code(self.expression(&graph, &values, expr.span)?))),
        })
    }

    fn expression(&self, graph: &Graph, values: &[Value], span: Span) -> Result<Vec<u32>> {
        let results: Vec<(u32, Value)> = (0..).zip(values.iter().copied()).collect();
        preshader::write(graph, &self.descriptions, &results, Use::Expression).map_err(|message| span.message(message))
    }
}
