//! The types of parameters, numbered as `D3DXPARAMETER_TYPE` and `D3DXPARAMETER_CLASS` number them.

pub const BOOL: u32 = 1;
pub const INT: u32 = 2;
pub const FLOAT: u32 = 3;
pub const STRING: u32 = 4;
pub const TEXTURE: u32 = 5;
pub const SAMPLER: u32 = 10;
pub const SAMPLER_2D: u32 = 12;
pub const PIXEL_SHADER: u32 = 15;
pub const VERTEX_SHADER: u32 = 16;

pub const SCALAR: u32 = 0;
pub const VECTOR: u32 = 1;
pub const MATRIX_ROWS: u32 = 2;
pub const MATRIX_COLUMNS: u32 = 3;
pub const OBJECT: u32 = 4;
pub const STRUCT: u32 = 5;

/// From `STRING` on.
#[rustfmt::skip]
const OBJECT_NAMES: [&str; 13] = [
    "string", "texture", "texture1D", "texture2D", "texture3D", "textureCUBE", "sampler", "sampler1D", "sampler2D",
    "sampler3D", "samplerCUBE", "pixelshader", "vertexshader",
];

/// The type of the object that `name` stands for, in any case.
pub fn object_kind(name: &str) -> Option<u32> {
    OBJECT_NAMES.iter().position(|object| object.eq_ignore_ascii_case(name)).map(|index| STRING + index as u32)
}

pub fn object_name(kind: u32) -> &'static str {
    OBJECT_NAMES[(kind - STRING) as usize]
}

/// The type of an object, without a texture's or sampler's dimension.
pub fn family(kind: u32) -> u32 {
    match kind {
        TEXTURE..SAMPLER => TEXTURE,
        SAMPLER..PIXEL_SHADER => SAMPLER,
        other => other,
    }
}

#[derive(Clone, Default)]
pub struct Variable {
    pub name: String,
    pub semantic: String,
    pub class: u32,
    pub kind: u32,
    pub rows: u32,
    pub columns: u32,
    /// Zero if it is not an array.
    pub elements: u32,
    pub members: Vec<Variable>,
    /// Whether a matrix takes a register for each row, and not for each column.
    pub row_major: bool,
}

impl Variable {
    pub fn unnamed(class: u32, kind: u32) -> Self {
        Self { class, kind, rows: 1, columns: 1, ..Self::default() }
    }

    /// An unnamed variable of a type such as `float4x3` or `sampler2D`.
    pub fn built_in(name: &str) -> Option<Self> {
        if let Some(kind) = object_kind(name) {
            return Some(Self::unnamed(OBJECT, kind));
        }
        let scalars = [("bool", BOOL), ("int", INT), ("float", FLOAT)];
        let (shape, kind) = scalars.iter().find_map(|&(scalar, kind)| Some((name.strip_prefix(scalar)?, kind)))?;
        let (class, rows, columns) = match *shape.as_bytes() {
            [] => (SCALAR, b'1', b'1'),
            [columns @ b'1'..=b'4'] => (VECTOR, b'1', columns),
            [rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => (MATRIX_ROWS, rows, columns),
            _ => return None,
        };
        Some(Self { rows: (rows - b'0').into(), columns: (columns - b'0').into(), ..Self::unnamed(class, kind) })
    }

    pub fn is_sampler(&self) -> bool {
        (SAMPLER..PIXEL_SHADER).contains(&self.kind)
    }

    pub fn is_column_major(&self) -> bool {
        self.class == MATRIX_ROWS && !self.row_major
    }

    /// The sum of `measure` over the variable's elements and members.
    fn total(&self, measure: fn(&Self) -> u32) -> u32 {
        let members = || self.members.iter().fold(0u32, |sum, member| sum.saturating_add(member.total(measure)));
        self.elements.max(1).saturating_mul(if self.class == STRUCT { members() } else { measure(self) })
    }

    pub fn scalars(&self) -> u32 {
        self.total(|leaf| leaf.rows * leaf.columns)
    }

    /// How many four-component registers hold it.
    pub fn registers(&self) -> u32 {
        self.total(|leaf| if leaf.is_column_major() { leaf.columns } else { leaf.rows })
    }
}

pub fn find<'a>(parameters: &'a [Variable], name: &str) -> Result<&'a Variable, String> {
    let parameter = parameters.iter().find(|parameter| parameter.name == name);
    parameter.ok_or_else(|| format!("no parameter `{name}` is declared above"))
}
