//! Types, variables and functions.

use super::*;
use crate::types::Type;

/// Modifiers that change nothing in an effect.
#[rustfmt::skip]
const IGNORED_MODIFIERS: [&str; 12] = [
    "extern", "volatile", "inline", "column_major", "precise", "linear", "centroid", "nointerpolation", "noperspective",
    "unsigned", "snorm", "unorm",
];

impl Modifiers {
    /// Returns whether `word` is a modifier.
    fn add(&mut self, word: &str) -> bool {
        match word {
            "static" => self.is_static = true,
            "const" => self.is_const = true,
            "uniform" => self.is_uniform = true,
            "shared" => self.is_shared = true,
            "row_major" => self.is_row_major = true,
            "in" => self.is_in = true,
            "out" => self.is_out = true,
            "inout" => (self.is_in, self.is_out) = (true, true),
            _ => return IGNORED_MODIFIERS.contains(&word),
        }
        true
    }
}

impl Parser<'_> {
    pub(super) fn item(&mut self, items: &mut Vec<Item>) -> Result<()> {
        self.attribute()?;
        if self.accept(";") {
            return Ok(());
        }
        if self.accept_in_any_case("technique") {
            items.push(Item::Technique(self.technique()?));
        } else if self.accept("technique10") || self.accept("technique11") {
            // These are for later profiles, so they are left out.
            self.heading()?;
            self.braced()?;
        } else if self.accept("typedef") {
            items.push(Item::Typedef(self.typedef()?));
        } else if self.accept("cbuffer") {
            // Direct3D 9 has no buffers, so the members are ordinary parameters.
            self.declarator()?;
            self.expect("{")?;
            items.extend(self.until("}", Self::declaration)?.into_iter().map(Item::Variables));
        } else {
            let (modifiers, ty) = (self.modifiers(), self.type_name()?);
            items.push(if self.ahead(1).is("(") {
                Item::Function(self.function(ty)?)
            } else {
                Item::Variables(self.declarators(modifiers, ty)?)
            });
        }
        Ok(())
    }

    pub(super) fn starts_declaration(&self) -> bool {
        let (first, second) = (self.peek(), self.ahead(1));
        let is_template = second.is("<") && ["vector", "matrix"].contains(&&*first.text);
        first.kind == Kind::Name && (second.kind == Kind::Name || is_template || first.is("struct"))
    }

    /// Whether the token can only be a type, and not a variable such as `Texture` or `Vector`.
    pub(super) fn is_type(&self, token: &Token) -> bool {
        ["vector", "matrix"].contains(&&*token.text)
            || Type::numeric(&token.text).is_some()
            || self.declared_types.contains(&token.text)
    }

    pub(super) fn modifiers(&mut self) -> Modifiers {
        let mut modifiers = Modifiers::default();
        while self.ahead(1).kind == Kind::Name && modifiers.add(&self.peek().text) {
            self.advance();
        }
        modifiers
    }

    pub(super) fn type_name(&mut self) -> Result<TypeName> {
        let keyword = self.peek().span;
        if self.accept("struct") && (self.peek().is("{") || self.ahead(1).is("{")) {
            let name = if self.peek().is("{") { Name { text: "struct".into(), span: keyword } } else { self.name()? };
            self.declared_types.insert(name.text.clone());
            self.expect("{")?;
            return Ok(TypeName::Struct(name, self.nested(|parser| parser.until("}", Self::declaration))?));
        }
        if self.peek().kind != Kind::Name {
            return self.expected("a type");
        }
        let name = self.name()?;
        if !self.accept("<") {
            return Ok(TypeName::Named(name, None));
        }
        let (element, mut counts) = (self.name()?, Vec::new());
        while self.accept(",") {
            counts.push(self.expression_in_angles()?);
        }
        self.expect(">")?;
        Ok(TypeName::Named(name, Some((element, counts))))
    }

    pub(super) fn typedef(&mut self) -> Result<Declaration> {
        let declaration = self.declaration()?;
        self.declared_types.extend(declaration.declarators.iter().map(|declarator| declarator.name.text.clone()));
        Ok(declaration)
    }

    /// Includes the semicolon.
    pub(super) fn declaration(&mut self) -> Result<Declaration> {
        let (modifiers, ty) = (self.modifiers(), self.type_name()?);
        self.declarators(modifiers, ty)
    }

    fn declarators(&mut self, modifiers: Modifiers, ty: TypeName) -> Result<Declaration> {
        if !matches!(ty, TypeName::Struct(..)) && self.peek().is(";") {
            return self.expected("a name");
        }
        Ok(Declaration { modifiers, ty, declarators: self.separated(";", Self::initialized_declarator)? })
    }

    pub(super) fn dimensions(&mut self) -> Result<Vec<Option<Expr>>> {
        let mut dimensions = Vec::new();
        while self.accept("[") {
            dimensions.push(if self.peek().is("]") { None } else { Some(self.expression()?) });
            self.expect("]")?;
        }
        Ok(dimensions)
    }

    fn declarator(&mut self) -> Result<Declarator> {
        let (name, dimensions) = (self.name()?, self.dimensions()?);
        let (mut semantic, mut registers) = (None, Vec::new());
        while self.accept(":") {
            let word = self.name()?;
            if !self.accept("(") {
                semantic = Some(word.text);
            } else if &*word.text == "register" {
                let first = self.name()?;
                registers.push(if self.accept(",") { (Some(first), self.name()?) } else { (None, first) });
                self.expect(")")?;
            } else {
                // `packoffset` places a member of a buffer.
                self.separated(")", Self::assignment)?;
            }
        }
        Ok(Declarator { name, dimensions, semantic, registers, annotations: self.annotations()?, initializer: None })
    }

    fn initialized_declarator(&mut self) -> Result<Declarator> {
        let mut declarator = self.declarator()?;
        if self.accept("=") || self.accept(">=") {
            declarator.initializer = Some(self.initializer()?);
        } else if self.peek().is("{") {
            declarator.initializer =
                Some(Expr { span: self.peek().span, kind: ExprKind::SamplerState(self.states()?) });
        }
        Ok(declarator)
    }

    pub(super) fn initializer(&mut self) -> Result<Expr> {
        let span = self.peek().span;
        if !self.accept("{") {
            return self.assignment();
        }
        Ok(Expr { kind: ExprKind::List(self.nested(|parser| parser.separated("}", Self::initializer))?), span })
    }

    pub(super) fn annotations(&mut self) -> Result<Vec<Declaration>> {
        if !self.accept("<") {
            return Ok(Vec::new());
        }
        self.nested(|parser| {
            let mut annotations = Vec::new();
            // With no space before an initialiser, the closing bracket is part of `>=`.
            while !parser.peek().is(">=") && !parser.accept(">") {
                annotations.push(parser.declaration()?);
            }
            Ok(annotations)
        })
    }

    fn function(&mut self, result: TypeName) -> Result<Function> {
        let name = self.name()?;
        self.expect("(")?;
        if self.peek().is("void") && self.ahead(1).is(")") {
            self.advance();
        }
        let parameters = self.separated(")", |parser| {
            let (modifiers, ty) = (parser.modifiers(), parser.type_name()?);
            Ok(Declaration { modifiers, ty, declarators: vec![parser.initialized_declarator()?] })
        })?;
        let semantic = if self.accept(":") { Some(self.name()?.text) } else { None };
        self.annotations()?;
        let body = if self.accept(";") { None } else { Some(self.block()?) };
        Ok(Function { result, name, parameters, semantic, body })
    }
}
